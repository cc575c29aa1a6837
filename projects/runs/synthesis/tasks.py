from functools import partial

from diagnostics.synthesis.pool import save_pool
from diagnostics.synthesis.reading import read_pool
from projects.files import store
from projects.jobs.work import Work
from projects.runs.synthesis.models import Pool


def read(pool_id: int, work: Work) -> None:
    pool = Pool.objects.get(pk=pool_id)
    with store.local_path(pool.upload) as path:
        images, notes = read_pool(path, work.progress)
    file = store.keep(partial(save_pool, images), ".pool")
    with work.committing():
        Pool.objects.filter(pk=pool_id).update(
            file=file, upload="", images=len(images), notes=notes
        )
