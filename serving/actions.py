from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.runs.models import Run
from projects.teams.access import require
from serving import keys
from serving.models import Deployment


def deploy(run: Run, *, by: User) -> tuple[Deployment, str]:
    """Returns the key too, which is not stored and cannot be had again."""
    require(by, run.project, "edit")
    if run.recipe.claims:
        raise Refused(f"{run} was trained elsewhere, so there is no model to serve.", field="run")
    if not run.done or not run.predictor:
        raise Refused("Only a run that has finished training a model can be deployed.", field="run")
    with transaction.atomic():
        number = Deployment.next_number(run.project)
        deployment = Deployment(
            project=run.project, number=number, by=by, run=run, predictor=run.predictor.name
        )
        key = _give_key(deployment)
        deployment.save()
    return deployment, key


def replace_key(deployment: Deployment, *, by: User) -> str:
    require(by, deployment.project, "edit")
    key = _give_key(deployment)
    deployment.save(update_fields=["key_digest", "key_ending"])
    return key


def set_stopped(deployment: Deployment, stopped: bool, *, by: User) -> None:
    """A stopped deployment keeps its address and key, so apps work again once it restarts."""
    require(by, deployment.project, "edit")
    deployment.stopped = stopped
    deployment.save(update_fields=["stopped"])


def _give_key(deployment: Deployment) -> str:
    key = keys.new_key()
    deployment.key_digest, deployment.key_ending = keys.digest(key), key[-4:]
    return key
