"""What a team asks of an analysis, and the checks that refuse it before any fitting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.knobs import Knob, check_recipe, knobs_for, settings_of
from diagnostics.recipe import Param, Recipe
from diagnostics.target import Task


@dataclass(frozen=True)
class Group:
    """Columns that are removed together."""

    name: str
    columns: tuple[str, ...]


class SweepPlan(msgspec.Struct, frozen=True, tag="sweep", tag_field="kind"):
    knob: str
    # With none, the usual ones for that knob.
    values: tuple[Param, ...] = ()


class AblationPlan(msgspec.Struct, frozen=True, tag="ablation", tag_field="kind"):
    # In the order of removal. With none, each column is its own group.
    groups: tuple[Group, ...] = ()


class ImportancePlan(msgspec.Struct, frozen=True, tag="importance", tag_field="kind"):
    pass


Plan = SweepPlan | AblationPlan | ImportancePlan


def check_plan(plan: Plan, recipe: Recipe, task: Task, inputs: Sequence[str]) -> Plan:
    """The plan with its defaults written out. `inputs` are the columns that the model reads."""
    match plan:
        case SweepPlan():
            return _check_sweep(plan, recipe, task)
        case AblationPlan(groups):
            return AblationPlan(_check_groups(groups or each_alone(inputs), inputs))
    return plan


def each_alone(columns: Sequence[str]) -> tuple[Group, ...]:
    return tuple(Group(name, (name,)) for name in columns)


def turned(recipe: Recipe, knob: str, value: Param) -> Recipe:
    return replace(recipe, params=recipe.params | {knob: value})


def usual_values(knob: Knob, current: Param) -> tuple[Param, ...]:
    """A range wide enough to show underfitting at one end and overfitting at the other."""
    if knob.kind == "choice":
        return knob.choices
    if knob.kind == "layers":
        return ((4,), (16,), (64,), (256,), (64, 64))
    if knob.kind == "share":
        return (0.1, 0.25, 0.5, 0.75, 1.0)
    centre = float(current) if isinstance(current, int | float) else 0.0
    values: Sequence[float]
    if knob.kind == "int" and centre < 50:
        values = (1, 2, 4, 8, 16, 32, 64)
    elif knob.kind == "int":
        values = [round(centre * step) for step in (0.05, 0.1, 0.25, 0.5, 2, 4)]
    elif knob.high <= 1:
        values = (0.001, 0.01, 0.03, 0.1, 0.3, 0.5, 1.0)
    else:
        values = [float(f"{(centre or 1) * 10.0**power:.3g}") for power in range(-3, 3)]
    return tuple(value for value in values if knob.low <= value <= knob.high)


def _check_sweep(plan: SweepPlan, recipe: Recipe, task: Task) -> SweepPlan:
    knobs = {knob.name: knob for knob in knobs_for(recipe.model, task)}
    if plan.knob not in knobs:
        raise Refused(
            f"This model has no “{plan.knob}”. Choose from {', '.join(knobs)}.", field="knob"
        )
    if len(plan.values) > limits.SWEEP_VALUES:
        raise Refused(f"The limit is {limits.SWEEP_VALUES} values in one sweep.", field="values")
    current = settings_of(recipe, task)[plan.knob]
    try:
        values = [
            check_recipe(turned(recipe, plan.knob, value), task).params[plan.knob]
            for value in (*(plan.values or usual_values(knobs[plan.knob], current)), current)
        ]
    except Refused as refusal:
        raise Refused(refusal.message, field="values") from refusal
    # By repr, because max_features=1 is one column and 1.0 is all of them.
    distinct = {repr(value): value for value in values}
    if len(distinct) < 2:
        raise Refused("Give at least one value besides the run's own.", field="values")
    return SweepPlan(plan.knob, tuple(sorted(distinct.values(), key=_magnitude)))


def _magnitude(value: Param) -> float:
    """Words, such as "none" for no limit, come after the numbers."""
    if isinstance(value, tuple):
        return sum(value)
    return value if isinstance(value, int | float) else float("inf")


def _check_groups(groups: tuple[Group, ...], inputs: Sequence[str]) -> tuple[Group, ...]:
    if len(groups) > limits.ABLATION_GROUPS:
        raise Refused(
            f"That is {len(groups):,} things to remove, and the limit is "
            f"{limits.ABLATION_GROUPS}. Choose fewer columns, or put them in groups.",
            field="groups",
        )
    if not all(group.name.strip() and group.columns for group in groups):
        raise Refused("A group needs a name and at least one column.", field="groups")
    if len({group.name for group in groups}) < len(groups):
        raise Refused("Two groups have the same name.", field="groups")
    for name, count in Counter(name for group in groups for name in group.columns).items():
        if name not in inputs:
            raise Refused(f"This run's model does not read “{name}”.", field="groups")
        if count > 1:
            raise Refused(f"“{name}” is listed more than once.", field="groups")
    return groups
