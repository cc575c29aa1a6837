"""The dataset, split and goal that a team's results belong to, found or made."""

from dataclasses import dataclass, replace

import msgspec

from diagnostics import goal as science
from diagnostics.errors import Refused
from diagnostics.goal_setting import check_goal, propose_goal
from diagnostics.predictions import Baselines
from diagnostics.private.register import Register, kind_of, register_of
from diagnostics.private.results import Kind, Results
from projects.datasets.current import current_split
from projects.datasets.models import Dataset, Split
from projects.datasets.tasks import keep_table
from projects.files import store
from projects.runs.goal_rows import from_typed
from projects.runs.goals import set_goal
from projects.runs.private.actions import PrivateDetails
from projects.runs.private.models import Parcel
from projects.teams.models import Goal, Project

_START_ANOTHER = (
    "If these are meant to be other rows or labels, send them again with “Start a new split” "
    "ticked (new_split in the client and the API)."
)
_NOTES: dict[Kind, str] = {
    "classes": "The labels were taken as classes.",
    "quantity": "The labels were taken as a quantity.",
    "loss": "There are no labels: each run has its own loss for each example.",
}


def usual_kind(project: Project, details: PrivateDetails) -> Kind | None:
    """A later run's predictions, however they look, are of the kind that its split has."""
    split = None if details.new_split else current_split(project)
    return kind_of(split.target) if split and split.dataset.private else None


@dataclass(frozen=True)
class Place:
    """`split`, its dataset and `goal` may not be saved yet."""

    parcel: Parcel
    register: Register
    split: Split
    goal: Goal

    @classmethod
    def for_results(cls, parcel: Parcel, results: Results, details: PrivateDetails) -> "Place":
        project, current = parcel.project, current_split(parcel.project)
        why = "Its data is held here, and predictions for that go on its own page."
        splits = project.splits.filter(dataset__private=True).select_related("dataset")
        for split in splits:
            if current is None or not split.predicts(current.target):
                continue
            earlier = Register(split.dataset.load(), split.target, split.load())
            if (conflict := earlier.conflict_with(results)) is None:
                register = register_of(results, earlier)
                return cls(parcel, register, split, _goal(project, register, details))
            why = conflict if split == current else why
        if current and not details.new_split:
            raise Refused(f"These rows do not match {str(current).lower()}. {why} {_START_ANOTHER}")
        register = register_of(results)
        dataset = Dataset(
            project=project,
            name="Private data",
            private=True,
            notes=["The examples themselves stay with the team.", _NOTES[results.kind]],
            by=parcel.by,
        )
        split = Split(
            project=project,
            dataset=dataset,
            notes=["These count the rows that were sent, which may be only a sample of train."],
            by=parcel.by,
        )
        return cls(parcel, register, split, _goal(project, register, details))

    def keep_files(self) -> None:
        register, split = self.register, self.split
        keep_table(split.dataset, register.table)
        split.target, split.stored_target = register.target, msgspec.to_builtins(register.target)
        split.stored_plan = msgspec.to_builtins(register.split.plan)
        split.stored_sizes = register.split.sizes
        split.parts_file = store.keep(register.split.save, ".split")
        split.baselines_file = store.keep(Baselines(register.target.classes, {}).save, ".baselines")

    def save(self) -> Goal:
        """Call it in the job's transaction. It gives the goal to file the evaluation under."""
        project, split = self.parcel.project, self.split
        if split.pk is None:
            split.dataset.number = Dataset.next_number(project)
            split.number = Split.next_number(project)
        split.dataset.save()
        split.save()
        if self.goal.pk:
            return self.goal
        if self.parcel.by is None:
            raise Refused("Whoever sent this no longer has an account. Send it again.")
        reason = "It came with a run on private data."
        return set_goal(project, self.goal.value, reason=reason, by=self.parcel.by)


def _goal(project: Project, register: Register, details: PrivateDetails) -> Goal:
    table, target, held = register.table, register.target, project.goal
    if (
        held
        and held.value.target.column == target.column
        and kind_of(held.value.target) == kind_of(target)
        and (not target.classes or set(held.value.target.classes) & set(target.classes))
    ):
        aim = check_goal(table, replace(held.value, target=target))
        if details.metric not in (None, aim.metric.name):
            raise Refused(
                f"The goal's metric is {aim.metric.name}, not {details.metric}. Change it on the "
                "goal's page, which scores every run again."
            )
    else:
        aim = propose_goal(table, target.column, task=target.task, metric=details.metric)
        held = Goal(stored=msgspec.to_builtins(aim))
    typed = details.typed_reference
    level = details.reference if typed is None else from_typed(typed, aim.metric)
    if level is None or level in [it.error for it in aim.references]:
        return held
    if aim.references:
        raise Refused("The goal has another human level already. Change it on the goal's page.")
    levelled = replace(aim, references=(science.Reference(level),))
    return Goal(stored=msgspec.to_builtins(check_goal(table, levelled)))
