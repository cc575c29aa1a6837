"""Compares what the site holds after the drill with what it acknowledged during it."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.drill.setups import OneCommand, SetUp
from benchmarks.drill.students import Client, Student

# The failures that a fault excuses, by words in their messages.
CLEAR_FAILURES = ("disk is full", "memory limit", "interrupted 5 times")


def wrongs(site: SetUp, students: list[Student], hoarder: Client) -> Iterator[str]:
    for client in *students, hoarder:
        yield from client.ledger.wrongs
        yield from _lost(site, client)
    for student in students:
        yield from _changed(student)
    yield from _jobs(site, hoarder)
    if isinstance(site, OneCommand) and (said := site.sql("PRAGMA integrity_check")) != [("ok",)]:
        yield f"The database is damaged: {said}"


def _lost(site: SetUp, client: Client) -> Iterator[str]:
    files = dict(site.sql("SELECT dataset_id, file FROM datasets_upload"))
    for dataset, sent in client.ledger.uploads.items():
        path = site.data_dir / "files" / files.get(dataset, "none")
        if not path.is_file() or path.read_bytes() != sent:
            yield f"The upload of dataset {dataset} is lost or changed"
    marks = Counter(site.sql("SELECT item_id, note, version FROM tallies_mark"))
    for item, (note, version) in client.ledger.marks.items():
        if marks[item, note, version] != 1:
            yield f"The mark on item {item} was not saved exactly once"
    submitted = Counter(site.sql("SELECT reasoning FROM reviews_submission"))
    for reasoning in client.ledger.submissions:
        if (times := submitted[reasoning,]) != 1:
            yield f"Submission {reasoning} was saved {times} times"


def _changed(student: Student) -> Iterator[str]:
    for route in student.ledger.made:
        done = student.ask(route)["status"] == "done"
        if done and student.result(route) not in student.references:
            yield f"{route} differs from the undisturbed result"


def _jobs(site: SetUp, hoarder: Client) -> Iterator[str]:
    endings = Counter(job for (job,) in site.sql("SELECT job FROM drill_ending"))
    jobs = site.sql("SELECT id, kind, subject_id, status, error FROM jobs_job")
    for job, kind, subject, status, error in jobs:
        if endings[job] != 1 or status not in ("done", "failed"):
            yield f"Job {job} ended {endings[job]} times, and is {status}"
        elif status == "failed" and not any(words in error for words in CLEAR_FAILURES):
            yield f"Job {job} ({kind}) failed with: {error}"
        elif "memory limit" in error and subject not in hoarder.ledger.uploads:
            yield f"Job {job} ({kind}) was small, and was stopped for its memory"
    for run, times in site.sql("SELECT run_id, count(*) FROM runs_evaluation GROUP BY run_id"):
        if times != 1:
            yield f"Run {run} was scored {times} times"
