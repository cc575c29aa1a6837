import os

import pytest

from diagnostics.errors import Refused
from diagnostics.progress import silent
from projects.jobs import actions
from projects.jobs.claims import claim_next
from projects.jobs.models import Job
from projects.jobs.supervision import clear_old_scratch
from projects.jobs.work import perform


@pytest.fixture
def run(queue, django_capture_on_commit_callbacks):
    def run(kind):
        with django_capture_on_commit_callbacks(execute=True):
            job = queue(kind)
            assert Job.objects.get(pk=job.pk).status == "queued"
        return Job.objects.get(pk=job.pk)

    return run


def test_a_job_runs_after_the_commit(run):
    job = run("succeed")
    assert (job.status, job.progress, job.project.about) == ("done", 1, "x")


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("refuse", "The column has one value."),
        ("lose_row", "was deleted"),
        ("lose_database", "interrupted 5 times"),
        ("fill_disk", "disk is full"),
        ("fill_sqlite", "disk is full"),
        ("no_such_kind", "a fault in ML Rounds"),
    ],
)
def test_a_failure_says_why_and_leaves_no_result(run, kind, reason):
    job = run(kind)
    assert (job.status, job.project.about) == ("failed", "")
    assert reason in job.error


def test_a_bugs_details_go_to_the_log_and_not_to_the_user(run, caplog):
    job = run("crash")
    assert "an inner detail" in caplog.text
    assert "an inner detail" not in job.error
    assert f"job {job.pk}" in job.error


def test_a_job_cancelled_while_it_runs_commits_nothing(queue, team):
    job = queue()
    claim = claim_next()
    actions.cancel(job, by=team.member.user)
    perform(claim, silent)
    job = Job.objects.get(pk=job.pk)
    assert (job.status, job.project.about) == ("cancelled", "")


def test_a_retry_gets_five_new_tries(run, team, django_capture_on_commit_callbacks):
    job = run("lose_database")
    with django_capture_on_commit_callbacks(execute=True):
        actions.retry(job, by=team.member.user)
    assert Job.objects.get(pk=job.pk).attempt == 10


def test_the_cap_counts_waiting_jobs_and_holds_for_retries(queue, team, settings):
    settings.JOB_QUEUE_LIMIT = 2
    first, _ = queue(), queue()
    with pytest.raises(Refused, match="the limit is 2"):
        queue()
    actions.cancel(first, by=team.owner.user)
    queue()
    with pytest.raises(Refused, match="the limit is 2"):
        actions.retry(first, by=team.owner.user)


def test_a_follow_up_that_fails_spoils_neither_the_job_nor_the_next(run, settings, monkeypatch):
    followed = []
    monkeypatch.setattr("tests.projects.jobs.kinds.fit", followed.append)
    settings.JOB_FOLLOW_UPS = [f"tests.projects.jobs.kinds.{it}" for it in ("fill_disk", "fit")]
    job = run("succeed")
    assert (job.status, job.project.about, followed) == ("done", "x", [job.pk])


def test_the_temporary_files_of_a_job_killed_long_ago_are_cleared(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    old, running, other = (tmp_path / it for it in ("mlrounds-job-a", "mlrounds-job-b", "other"))
    for folder in old, running, other:
        folder.mkdir()
        (folder / "rows").touch()
    for folder in old, other:
        os.utime(folder, (0, 0))
    clear_old_scratch()
    assert set(tmp_path.iterdir()) == {running, other}
