"""What can be said about serving a run without loading its model, which the site never does."""

from collections.abc import Sequence

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.profiles import class_balance
from projects.datasets.seal import visible_table
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from serving.models import Deployment
from serving.openapi import Json, document
from serving.predict.shelf import largest_model

CATEGORIES_LISTED = 200


class Objected(Refused):
    """A refusal that the team may overrule."""

    def __init__(self, objections: list[str]) -> None:
        advice = 'To go ahead, send "anyway": true.'
        super().__init__(" ".join([*objections, advice]), field="run")
        self.objections = objections


def require_servable(run: Run) -> int:
    """Returns the bytes that its model takes in a prediction server."""
    if not run.predictor and run.done and run.recipe.claims:
        raise Refused(f"{run} was trained elsewhere, so there is no model to serve.", field="run")
    if not run.done or not run.predictor:
        raise Refused("Only a run that has finished training a model can be deployed.", field="run")
    footprint = run.load_outputs().footprint
    memory = max(footprint.memory_bytes, footprint.size_bytes) if footprint else run.predictor.size
    if run.recipe.claims:
        memory += limits.ONNX_PROCESS_BYTES  # An uploaded graph has a process of its own.
    if memory > largest_model():
        raise Refused(
            f"{run} needs {memory / limits.MB:,.1f} MB of memory, and this site serves models of "
            f"up to {largest_model() / limits.MB:,g} MB. Train a smaller one.",
            field="run",
        )
    return memory - (footprint.shared_bytes if footprint else 0)


def objections(run: Run, replaced: Run | None) -> list[str]:
    return _against_the_goal(run) + (_against_apps(run, replaced) if replaced else [])


def input_columns(run: Run) -> list[Column]:
    columns = {column.name: column for column in run.split.dataset.columns}
    return [columns[name] for name in run.load_outputs().inputs]


def known_categories(run: Run, inputs: Sequence[Column]) -> dict[str, list[str]]:
    """The words of each category and boolean in the rows that it learnt from, commonest first."""
    names = [column.name for column in inputs if column.type in ("category", "boolean")]
    if not names:
        return {}
    split = (run.origin or run).split
    table = visible_table(split.dataset, names, split.load().ids_in("train"))
    return {
        name: [count.value for count in class_balance(table, name, most=CATEGORIES_LISTED)]
        for name in names
    }


def document_of(deployment: Deployment) -> Json:
    run = deployment.run
    url, version, pretrained = deployment.predict_url, deployment.version, bool(run.recipe.features)
    return document(url, version, input_columns(run), run.split.target, pretrained=pretrained)


def _against_the_goal(run: Run) -> list[str]:
    evaluation, goal = evaluation_of(run), run.project.goal
    if goal and goal.pk != evaluation.goal_id:
        unchecked = f"{run} has not been scored under the newest goal, so its limits are unchecked."
        return [unchecked] if goal.value.limits else []
    return [
        f"{run} could not be measured against the goal's limit “{check.title}”."
        if check.met is None
        else f"{run} breaks the goal's limit “{check.title}”, with {check.shown}."
        for check in evaluation.unmet
    ]


def _against_apps(run: Run, replaced: Run) -> list[str]:
    """Requests that are answered today must still be, and mean the same."""
    found = []
    old, new = replaced.split.target, run.split.target
    if old.column != new.column or bool(old.classes) != bool(new.classes):
        found.append(f"{run} predicts something other than what apps get from this address now.")
    sent = {(column.name, column.type) for column in input_columns(replaced)}
    if more := [it.name for it in input_columns(run) if (it.name, it.type) not in sent]:
        found.append(
            f"{run} needs {quoted(*more)}, which the present version does not take in that form. "
            "Requests that do not fit would be refused."
        )
    return found
