"""Starting a review or a study, and answering in it."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.labels.spelling import spell, value_of
from diagnostics.scoring import UNSEALED
from projects.accounts.models import User
from projects.jobs.actions import enqueue
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.tallies.examples import require_unsealed
from projects.tallies.labels.models import Kind, Labelling, Question, Reply
from projects.teams.access import require

DEFAULT_SIZES: dict[str, int] = {Kind.QUEUE: 60, Kind.TEST: 100, Kind.HUMANS: 100}


@transaction.atomic
def start_labelling(run: Run, kind: str, size: int | None = None, *, by: User) -> Labelling:
    require(by, run.project, "edit")
    evaluation_of(run)
    if run.split.target.labels:
        raise Refused(
            "Label reviews and studies of human level ask for one answer a row, so they do not "
            "apply to several labels. Set a goal of one label to use them."
        )
    if run.split.target.task == "loss":
        raise Refused(f"{run} has a loss for each example and no labels, so none can be reviewed.")
    if run.split.dataset.private and kind == Kind.TEST:
        raise Refused("Your team keeps the test examples, so their labels cannot be checked here.")
    size = DEFAULT_SIZES[kind] if size is None else size
    if not 1 <= size <= limits.LABELLING_EXAMPLES:
        raise Refused(f"Ask for 1 to {limits.LABELLING_EXAMPLES:,} examples.", field="size")
    if kind == Kind.TEST and run.split.dataset.shared:
        raise PermissionDenied("A shared task's test rows stay sealed, so they cannot be reviewed.")
    part = "test" if kind == Kind.TEST else "dev"
    if part not in run.split.sizes:
        raise Refused(f"This split has no {part} part.", field="kind")
    if kind != Kind.TEST:
        require_unsealed(run, *UNSEALED)
    number = Labelling.next_number(run.project)
    labelling = run.labellings.create(
        project=run.project, number=number, kind=kind, size=size, by=by
    )
    enqueue("projects.tallies.labels.tasks.draw", labelling, project=run.project, by=by)
    return labelling


@transaction.atomic
def save_reply(question: Question, label: str, *, version: int | None = None, by: User) -> Reply:
    """`version` is that of their reply when the page was made, 0 for none. None overwrites."""
    labelling = question.labelling
    require(by, labelling.project, "review")
    labelling.project.lock()
    if Labelling.objects.filter(pk=labelling.pk, closed=True).exists():
        raise Refused("This study is closed, so it takes no more answers.")
    if label:
        label = spell(value_of(label, labelling.classes), labelling.classes)
    elif labelling.kind == Kind.HUMANS:
        raise Refused("Give your best guess. The model cannot skip hard rows.", field="label")
    reply = question.replies.filter(by=by).first()
    if reply is None:
        return question.replies.create(by=by, label=label)
    if reply.label != label:
        if version not in (None, reply.version):
            raise Refused(
                f"You have answered “{reply.label or 'cannot tell'}” since this page was opened. "
                f"Answer “{label or 'cannot tell'}” again to replace that.",
                field="version",
            )
        reply.label, reply.version, reply.saved = label, reply.version + 1, timezone.now()
        reply.save()
    return reply


def left_for(labelling: Labelling, user: User) -> QuerySet[Question]:
    """In a study everyone labels every row. In a review one opinion is enough."""
    questions = labelling.questions.defer("stored_example")
    if labelling.kind == Kind.HUMANS:
        return questions.exclude(replies__by=user)
    return questions.filter(replies=None)
