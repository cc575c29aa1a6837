from diagnostics.errors import Refused
from projects.jobs.work import Work
from projects.runs.rows import predicted_rows
from serving import replaying
from serving.models import Deployment, Version


def replay(version_id: int, work: Work) -> None:
    """Lets a version take over if it answers dev rows as they were scored."""
    version = Version.objects.select_related("project", "run__split__dataset").get(pk=version_id)
    scored = predicted_rows(version.run, "dev")
    try:
        replayed = replaying.replay(version.run.load_predictor(), scored, work.progress)
    except replaying.Disagreement:
        Version.objects.filter(pk=version_id).update(faulty=True)
        answering = Deployment.objects.filter(pk=version.deployment_id, version=version.number)
        answering.update(stopped=True)
        raise
    except Refused as refusal:
        raise Refused(
            "The replay of dev rows found no difference, but did not finish. If the server was "
            f"busy, try again. It ended with: {refusal.message}"
        ) from refusal
    with work.committing():
        version.project.lock()
        Version.objects.filter(pk=version_id).update(replayed=replayed, faulty=False)
        if Version.objects.filter(pk=version_id, wanted=True).exists():
            version.deployment.switch_to(version)
