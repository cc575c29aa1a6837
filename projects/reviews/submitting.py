from dataclasses import dataclass

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.reviews.approach import Approach
from projects.reviews.freezing import freeze
from projects.reviews.models import Aim, Milestone, State, Submission
from projects.reviews.snapshot import Snapshot
from projects.runs.models import Run
from projects.tallies.models import Tally
from projects.teams.access import require, verdicts_withheld
from projects.teams.models import Project
from projects.teams.notifications import notify, staff_of


@dataclass(frozen=True)
class Work:
    """What a team hands in. The texts are Markdown."""

    reasoning: str
    next_step: str
    run: Run | None = None
    tally: Tally | None = None
    diagnosis: str = ""
    aim: str = ""
    approach: Approach | None = None


def runs_to_submit(project: Project) -> QuerySet[Run]:
    return Run.objects.filter(project=project, evaluation__isnull=False).listed()


def tallies_to_submit(project: Project) -> QuerySet[Tally]:
    return project.tallies.select_related("run")


def likely_choice(project: Project) -> tuple[Run | None, Tally | None]:
    """The run whose test score was looked at, or else the newest; and the newest tally."""
    runs = runs_to_submit(project)
    run = runs.filter(test_look__isnull=False).first() or runs.first()
    return run, tallies_to_submit(project).first()


def submit(project: Project, milestone: Milestone, work: Work, *, by: User) -> Submission:
    require(by, project, "edit")
    _check(project, milestone, work)
    snapshot = freeze(project, milestone, work.run, work.tally, work.approach)
    said = {
        "diagnosis": work.diagnosis,
        "aim": work.aim,
        "reasoning": work.reasoning,
        "next_step": work.next_step,
        "stored_snapshot": msgspec.json.decode(msgspec.json.encode(snapshot)),
    }
    with transaction.atomic():
        project.lock()
        project.refresh_from_db(fields=["has_diagnosed"])
        versions, now = project.submissions.filter(milestone=milestone), timezone.now()
        last = versions.last()
        sent_back = last is not None and last.state == State.CHANGES
        if last and not sent_back and all(getattr(last, name) == it for name, it in said.items()):
            return last  # A second click, which must not make the work late or undo an approval.
        versions.update(latest=False)
        submission = versions.create(
            project=project,
            milestone=milestone,
            version=last.version + 1 if last else 1,
            by=by,
            created=now,
            handed_in=last.handed_in if last and sent_back else now,
            blind=verdicts_withheld(project),
            contradicts=work.diagnosis not in ("", "unclear")
            and _rules_out(snapshot, work.diagnosis),
            wrong_gap=work.aim not in ("", Aim.OTHER) and _rules_out(snapshot, work.aim),
            **said,
        )
        submission.students.set(project.enrolments.filter(dropped=False))
        notify(
            project,
            staff_of(project),
            f"submitted {submission}",
            submission.get_absolute_url(),
            by=by,
        )
        if work.diagnosis:
            project.has_diagnosed = True
            project.save(update_fields=["has_diagnosed"])
    return submission


def _check(project: Project, milestone: Milestone, work: Work) -> None:
    if milestone.course_id != project.course_id:
        raise Refused("That milestone belongs to another course.", field="milestone")
    for field, chosen in (("run", work.run), ("tally", work.tally)):
        if chosen and chosen.project_id != project.pk:
            raise Refused(f"Choose one of your own team's for the {field}.", field=field)
    wanted = {
        "approach": milestone.asks_approach and not work.approach,
        "run": (milestone.asks_run or work.diagnosis) and not work.run,
        "diagnosis": milestone.asks_diagnosis and not work.diagnosis,
        "aim": milestone.asks_diagnosis and not work.aim,
    }
    for field, missing in wanted.items():
        if missing:
            raise Refused(f"“{milestone}” asks for your {field}.", field=field)
    # Otherwise a team could uncover the verdict with a guess that nobody is going to read.
    if work.diagnosis and not milestone.asks_diagnosis:
        raise Refused(f"“{milestone}” does not ask for a diagnosis.", field="diagnosis")


def _rules_out(snapshot: Snapshot, claim: str) -> bool:
    """Whether the verdict is clear, and the claim is none of those that it names."""
    if snapshot.run is None or (report := snapshot.run.report).verdict == "unclear":
        return False
    return claim not in (report.verdict, *report.also)
