from diagnostics.inside.looking import look_inside
from projects.datasets.seal import seal_on
from projects.files import store
from projects.jobs.work import Work
from projects.runs.inside.models import Inspection


def inspect(inspection_id: int, work: Work) -> None:
    inspection = Inspection.objects.select_related("run__split__dataset").get(pk=inspection_id)
    run, dataset = inspection.run, inspection.run.split.dataset
    work.progress(0, "Loading the model")
    inside = look_inside(
        dataset.load(),
        run.split.load(),
        run.load_predictor(),
        run.load_outputs().predictions,
        sealed=seal_on(dataset).ids,
        row=inspection.row,
        progress=work.progress,
    )
    inspection.file = store.keep(inside.save, ".inside")
    with work.committing():
        inspection.save(update_fields=["file"])
