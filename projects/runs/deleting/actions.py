from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.jobs.actions import discard, enqueue
from projects.jobs.models import Status
from projects.jobs.work import Work
from projects.runs.deleting.models import PastDevUse
from projects.runs.models import Run
from projects.runs.onnx.models import OnnxModel
from projects.runs.standings import rerank
from projects.runs.synthesis.models import Pool
from projects.teams.access import require

# What keeps a run, by the name of the relation.
_KEPT_BY = {
    "test_look": "your look at the test set was spent on it",
    "versions": "it is a version of a deployment",
    "tallies": "it has a tally. Delete that first",
}


@transaction.atomic
def delete_run(run: Run, *, by: User) -> None:
    """With its analyses and label reviews, and its copies on later splits."""
    project = run.project
    require(by, project, "edit")
    project.lock()
    for relation, why in _KEPT_BY.items():
        if Run.objects.filter(pk=run.pk, **{f"{relation}__isnull": False}).exists():
            raise Refused(f"{run} cannot be deleted, because {why}.")
    for copy in run.carried.all():
        if not Run.objects.spare().filter(pk=copy.pk).exists():
            raise Refused(
                f"{run} cannot be deleted, because {str(copy).lower()} is its model on a later "
                "split, and has been worked on. Delete that first."
            )
        delete_run(copy, by=by)

    uses = list(run.analyses.filter(dev_uses__gt=0).values_list("created", "dev_uses"))
    uses += [(run.created, 1)] if run.evaluation_id else []
    PastDevUse.objects.bulk_create(
        PastDevUse(split_id=run.split_id, created=created, dev_uses=count)
        for created, count in uses
    )
    OnnxModel.objects.filter(run=run).delete()
    discard(run, by=by)
    rerank(run.split_id, project.goal)
    if not project.jobs.filter(status=Status.QUEUED).exists():
        enqueue(f"{__name__}.renew", project, project=project, by=by)


def renew(project_id: int, work: Work) -> None:
    """What is cached about a team's scores is renewed after any job, so this has nothing to do."""


@transaction.atomic
def delete_pool(pool: Pool, *, by: User) -> None:
    pool.project.lock()
    if run := pool.project.runs.filter(stored_recipe__synthesis__pool=pool.pk).first():
        raise Refused(f"{pool} cannot be deleted, because {str(run).lower()} was trained with it.")
    discard(pool, by=by)
