"""One knob turned through several values: the points of a validation curve."""

from diagnostics.analyses.plans import SweepPlan, turned
from diagnostics.analyses.refitting import Variant, refit
from diagnostics.analyses.results import Sweep, SweepPoint
from diagnostics.comparison import compare_on
from diagnostics.errors import Refused
from diagnostics.goal import Goal
from diagnostics.knobs import settings_of, spell
from diagnostics.metrics.digits import format_error
from diagnostics.progress import Progress, silent
from diagnostics.recipe import Recipe
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table


def sweep(
    table: Table,
    goal: Goal,
    split: Split,
    recipe: Recipe,
    plan: SweepPlan,
    progress: Progress = silent,
) -> Sweep:
    """`plan` has passed `check_plan`, so the run's own value is among its values."""
    variants = [Variant(turned(recipe, plan.knob, value)) for value in plan.values]
    fits = refit(table, goal, split, variants, ("train", "dev"), progress)
    scorer = Scorer.of(table, goal, split)
    train, dev = scorer.on("train"), scorer.on("dev")
    points = []
    for value, fit in zip(plan.values, fits, strict=True):
        measured = (part.measure(fit.predictions, fit.classes) for part in (train, dev))
        points.append(SweepPoint(value, *(it.error if it else None for it in measured)))
    errors = {at: point.dev for at, point in enumerate(points) if point.dev}
    if not errors:
        raise Refused(f"{goal.metric.title} is undefined on dev at every value.")
    own = [*map(repr, plan.values)].index(repr(settings_of(recipe, goal.target.task)[plan.knob]))
    best = min(errors, key=lambda at: (errors[at].value, at != own))
    lowest = (
        f"Dev error is lowest, {format_error(goal.metric.name, errors[best])}, "
        f"with {plan.knob} = {spell(plan.values[best])}"
    )
    if best == own:
        sentence = f"{lowest}, which this run already has."
    else:
        against = compare_on(dev, fits[own], fits[best]).sentence
        sentence = f"{lowest}. Is that better than this run's setting? {against}"
    return Sweep(sentence, plan.knob, tuple(points), own, best)
