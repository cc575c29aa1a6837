from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from diagnostics import limits
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.jobs.actions import enqueue
from projects.runs.models import Run
from projects.teams.access import require
from serving import fitness, keys
from serving.models import Deployment, Key, Version
from serving.origins import as_origin

FIRST_KEY = "First key"


def deploy(
    run: Run,
    *,
    by: User,
    rate_limit: int | None = None,
    allowed_origins: Sequence[str] = (),
    anyway: bool = False,
) -> tuple[Deployment, str]:
    """Returns the key too, which is not stored and cannot be had again.

    No app depends on a new address yet, so it answers while its replay is still to come.
    """
    require(by, run.project, "edit")
    version = _version_of(run, None, anyway, by)
    with transaction.atomic():
        number = Deployment.next_number(run.project)
        deployment = Deployment.objects.create(project=run.project, number=number, by=by, run=run)
        configure(deployment, by=by, rate_limit=rate_limit, allowed_origins=allowed_origins)
        _add(version, deployment)
        _, key = add_key(deployment, FIRST_KEY, by=by)
    return deployment, key


def promote(deployment: Deployment, run: Run, *, by: User, anyway: bool = False) -> Version:
    """Adds the next version, which takes over once its replay has passed."""
    require(by, deployment.project, "edit")
    if run.project_id != deployment.project_id:
        raise Refused("Choose a run of this deployment's own project.", field="run")
    if run.pk == deployment.run_id:
        raise Refused(f"{run} is the one that answers already.", field="run")
    version = _version_of(run, deployment.run, anyway, by)
    with transaction.atomic():
        _add(version, deployment)
    return version


def switch(deployment: Deployment, number: int, *, by: User) -> None:
    """Rolls back, or forward again. It needs no job, so training cannot hold it up."""
    require(by, deployment.project, "edit")
    with transaction.atomic():
        deployment.project.lock()
        version = deployment.versions.filter(number=number).first()
        if version is None:
            raise Refused(f"{deployment} has no version {number}.", field="version")
        if not version.passed:
            raise Refused(f"{version} has not passed its replay of dev rows.", field="version")
        deployment.versions.update(wanted=False)
        deployment.switch_to(version)


def configure(
    deployment: Deployment, *, by: User, rate_limit: int | None, allowed_origins: Sequence[str]
) -> None:
    require(by, deployment.project, "edit")
    cap = settings.PREDICT_RATE_CAP
    if cap and rate_limit and rate_limit > cap and rate_limit != deployment.rate_limit:
        raise Refused(f"This site allows at most {cap:,} requests a minute.", field="rate_limit")
    origins = dict.fromkeys(map(as_origin, allowed_origins))
    if len(origins) > limits.DEPLOYMENT_ORIGINS:
        raise Refused(
            f"A deployment may allow {limits.DEPLOYMENT_ORIGINS} origins.", field="allowed_origins"
        )
    deployment.rate_limit, deployment.origins = rate_limit, "\n".join(origins)
    deployment.save(update_fields=["rate_limit", "origins"])


def add_key(deployment: Deployment, name: str, *, by: User) -> tuple[Key, str]:
    require(by, deployment.project, "edit")
    secret = keys.new_key()
    with transaction.atomic():
        deployment.project.lock()
        names = list(deployment.keys.values_list("name", flat=True))
        if name in names:
            raise Refused(f"There is already a key called “{name}”.", field="name")
        if len(names) >= limits.DEPLOYMENT_KEYS:
            raise Refused(
                f"A deployment may have {limits.DEPLOYMENT_KEYS} keys. Revoke one first.",
                field="name",
            )
        key = deployment.keys.create(
            project=deployment.project,
            by=by,
            name=name,
            digest=keys.digest(secret),
            ending=secret[-4:],
        )
    return key, secret


def revoke_key(key: Key, *, by: User) -> None:
    require(by, key.project, "edit")
    key.delete()


def set_stopped(deployment: Deployment, stopped: bool, *, by: User) -> None:
    """A stopped deployment keeps its address and keys, so apps work again once it restarts."""
    require(by, deployment.project, "edit")
    if not stopped and deployment.current.faulty:
        raise Refused(
            f"Version {deployment.version} failed its replay of dev rows. "
            "Promote another run before restarting."
        )
    deployment.stopped = stopped
    deployment.save(update_fields=["stopped"])


def _version_of(run: Run, replaced: Run | None, anyway: bool, by: User) -> Version:
    memory_bytes = fitness.require_servable(run)
    objections = fitness.objections(run, replaced)
    if objections and not anyway:
        raise fitness.Objected(objections)
    return Version(
        project=run.project,
        by=by,
        run=run,
        predictor=run.predictor.name,
        memory_bytes=memory_bytes,
        objections=objections,
    )


def _add(version: Version, deployment: Deployment) -> None:
    deployment.project.lock()
    deployment.versions.update(wanted=False)
    last = deployment.versions.aggregate(last=Max("number"))["last"] or 0
    version.deployment, version.number = deployment, last + 1
    version.save()
    enqueue("serving.tasks.replay", version, project=version.project, by=version.by)
