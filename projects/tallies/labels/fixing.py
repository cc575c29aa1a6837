"""From reviewers' replies to fixes, and from accepted fixes to a new version of the data."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import multimode

from django.db import transaction
from django.db.models import QuerySet

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.datasets.fixing import fix_labels, newest_version
from projects.datasets.models import Dataset, LabelFix
from projects.tallies.labels.models import Kind, Labelling, Question, Reply
from projects.teams.access import require


@dataclass(frozen=True)
class Opinion:
    """What the team has said of one row."""

    question: Question
    replies: list[Reply]
    # The label in the newest version of the data.
    current: str

    @property
    def leading(self) -> list[str]:
        return multimode(reply.label for reply in self.replies if reply.label)

    @property
    def label(self) -> str:
        """Blank if nobody can tell, or if reviewers are evenly divided."""
        return self.leading[0] if len(self.leading) == 1 else ""

    @property
    def disputed(self) -> bool:
        return len(self.leading) > 1

    @property
    def proposed(self) -> bool:
        return self.label not in ("", self.current)


def opinions_in(labelling: Labelling) -> list[Opinion]:
    """For every row that has a reply, in the order shown."""
    split = labelling.run.split
    since = newest_version(split.dataset).fixes.filter(version__gt=split.dataset.version)
    fixed = dict(since.filter(column=split.target.column).values_list("row", "label"))
    answered = labelling.questions.exclude(replies=None).prefetch_related("replies__by")
    return [Opinion(it, list(it.replies.all()), fixed.get(it.row, it.label)) for it in answered]


def unreviewed_sample(labelling: Labelling) -> QuerySet[Question]:
    return labelling.questions.filter(at_random=True, replies=None)


@transaction.atomic
def accept_fixes(labelling: Labelling, numbers: Collection[int], *, by: User) -> Dataset:
    """`numbers` name the examples whose proposed label is accepted."""
    require(by, labelling.project, "edit")
    if labelling.kind == Kind.HUMANS:
        raise Refused("A study measures people against the labels, so it fixes none of them.")
    labelling.project.lock()
    proposed = {it.question.number: it for it in opinions_in(labelling) if it.proposed}
    if not numbers:
        raise Refused("Choose at least one fix to accept.", field="examples")
    if unknown := sorted(set(numbers) - set(proposed)):
        raise Refused(
            f"Example {unknown[0]} has no fix waiting. It may have been accepted already.",
            field="examples",
        )
    fixes = [
        LabelFix(
            row=opinion.question.row,
            label=opinion.label,
            proposed_by=next(it.by for it in opinion.replies if it.label == opinion.label),
        )
        for number, opinion in proposed.items()
        if number in numbers
    ]
    split = labelling.run.split
    return fix_labels(newest_version(split.dataset), split.target, fixes, by=by)
