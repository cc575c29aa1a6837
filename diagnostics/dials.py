"""For each family of models, which knob to turn against bias or variance, and how far."""

import math
from dataclasses import dataclass
from typing import Literal

from diagnostics.knobs import Knob, knobs_for, settings_of
from diagnostics.recipe import Param, Recipe
from diagnostics.target import Task

Fit = Literal["bias", "variance"]

# A knob at least this many times from its usual value is taken for the cause of the trouble.
FAR = 2.0
# Pruning takes time that grows with the square of a tree's size.
PRUNABLE_ROWS = 100_000
SIZES_OF_A_TREE = ("max_depth", "min_samples_leaf", "max_leaf_nodes", "min_samples_split")


@dataclass(frozen=True)
class Dial:
    """A numeric knob. Multiplied by `step` it lets the model fit more; divided, less."""

    name: str
    usual: float
    step: float
    # What "none", "scale" and the like amount to as a number.
    unset: float | None = None
    # Turning it down only starves the training, which is no cure for variance.
    bias_only: bool = False
    # Knobs that are worth a try even from their usual value.
    explore: bool = True


@dataclass(frozen=True)
class Turn:
    knob: Knob
    old: Param
    new: Param
    # How many times the old value is from the usual one, on the side that does the harm.
    blame: float

    @property
    def is_to_blame(self) -> bool:
        return self.blame >= FAR


def turns(recipe: Recipe, task: Task, fault: Fit, rows: int, *, gently: bool = False) -> list[Turn]:
    """The likeliest cure first. `gently` goes only halfway, so as not to overshoot a small gap."""
    knobs = {knob.name: knob for knob in knobs_for(recipe.model, task)}
    settings = settings_of(recipe, task)
    found = [
        turn
        for dial in _dials(recipe.model, rows)
        if dial.name in knobs
        and (turn := _turn(dial, knobs[dial.name], settings[dial.name], fault, gently))
    ]
    found += [
        Turn(knobs[name], settings[name], new, blame)
        for name, new, blame in _switches(recipe.model, settings, fault)
        if name in knobs and settings[name] != new
    ]
    if (recipe.model, fault) == ("tree", "variance") and task != "regression":
        found += _pruning(knobs["ccp_alpha"], settings["ccp_alpha"], rows)
    return sorted(found, key=lambda turn: -turn.blame if turn.is_to_blame else 0)


def _dials(model: str, rows: int) -> tuple[Dial, ...]:
    """In order of how often they help. One tree wants leaves that grow slowly with the data."""
    leaf = rows ** (1 / 3) / 2
    depth, full_depth = math.log2(rows / leaf), 2 * math.log2(rows)
    splitting = Dial("min_samples_split", 2 * leaf, 1 / 4, bias_only=True, explore=False)
    return {
        "linear": (
            Dial("C", 1, 10),
            Dial("alpha", 1, 1 / 30),
            Dial("max_iter", 100, 5, bias_only=True, explore=False),
        ),
        "tree": (
            Dial("min_samples_leaf", leaf, 1 / 3),
            Dial("max_depth", depth, 1.5, unset=full_depth),
            Dial("max_leaf_nodes", rows / leaf / 8, 4, unset=rows / 4, explore=False),
            splitting,
        ),
        "forest": (
            Dial("n_estimators", 100, 3),
            Dial("min_samples_leaf", 1, 1 / 3),
            Dial("max_depth", full_depth, 1.5, unset=full_depth),
            Dial("max_leaf_nodes", rows / 4, 4, unset=rows / 4, explore=False),
            splitting,
        ),
        "boosting": (
            Dial("max_iter", 100, 3),
            Dial("max_leaf_nodes", 31, 3, unset=rows / 20),
            Dial("learning_rate", 0.1, 2.5),
            Dial("min_samples_leaf", 20, 1 / 3),
            Dial("max_depth", 8, 2, unset=8, explore=False),
            Dial("l2_regularization", 1, 1 / 10, explore=False),
            Dial("max_bins", 255, 4, bias_only=True, explore=False),
        ),
        "mlp": (
            Dial("hidden_layer_sizes", 100, 3),
            Dial("alpha", 0.1, 1 / 10),
            Dial("max_iter", 200, 3, bias_only=True),
            Dial("learning_rate_init", 1e-3, 3, bias_only=True),
        ),
        "knn": (Dial("n_neighbors", 10, 1 / 3),),
        "naive_bayes": (
            Dial("alpha", 1, 1 / 5),
            Dial("var_smoothing", 1e-3, 1 / 100, explore=False),
        ),
        "kernel": (Dial("C", 1, 10),),
    }.get(model, ())


def _turn(dial: Dial, knob: Knob, old: Param, fault: Fit, gently: bool) -> Turn | None:
    if (dial.bias_only and fault == "variance") or (old is None and fault == "bias"):
        return None
    now = (
        min(old) if isinstance(old, tuple) else old if isinstance(old, int | float) else dial.unset
    )
    if now is None:
        return None
    step = dial.step if fault == "bias" else 1 / dial.step
    if knob.name == "n_estimators":
        # Averaging more trees never costs fit, but it buys some only while they are few.
        if fault == "bias" and now * FAR > dial.usual:
            return None
        step = dial.step
    now = now or dial.usual / 1_000
    blame = dial.usual / now if step > 1 else now / dial.usual
    if not dial.explore and (blame < FAR or old == knob.default):
        return None
    usual = math.sqrt(now * dial.usual) if gently and dial.name in SIZES_OF_A_TREE else dial.usual
    aim = max(now * step, usual) if step > 1 else min(now * step, usual)
    aim = min(max(aim, knob.low), knob.high)
    new: Param = float(f"{aim:.2g}") if knob.kind == "float" else round(aim)
    if isinstance(old, tuple):
        new = tuple(min(max(round(width * aim / now), 1), int(knob.high)) for width in old)
    return None if new == old or (old == 0 and step < 1) else Turn(knob, old, new, blame)


def _pruning(knob: Knob, old: Param, rows: int) -> list[Turn]:
    """Unlike a larger leaf, it spares the small branches that a rare class needs."""
    if rows > PRUNABLE_ROWS or not isinstance(old, float):
        return []
    # At this price a branch must put about two rows right to be kept.
    price = 2 / rows
    new = min(float(f"{max(price, 2 * old):.2g}"), knob.high)
    return [Turn(knob, old, new, math.inf if old * FAR < price else 0)] if new > old else []


def _switches(model: str, settings: dict[str, Param], fault: Fit) -> list[tuple[str, Param, float]]:
    """Cures that are no step along a scale: a name, its new value and its blame."""
    found: list[tuple[str, Param, float]] = []
    if model == "kernel" and isinstance(settings["gamma"], float):
        found.append(("gamma", "scale", 20))
    share = settings.get("max_features")
    if isinstance(share, int | float) and (share < 0.2 or (share == 1 and isinstance(share, int))):
        found.append(("max_features", 0.5, 3))
    if fault == "variance":
        if model == "forest":
            found.append(("bootstrap", True, 3))
        return [*found, ("early_stopping", True, 3 if model == "mlp" else 0)]
    if settings.get("activation") == "identity":
        found.append(("activation", "relu", 10))
    if isinstance(tolerance := settings.get("tol"), float) and tolerance >= 0.01:
        found.append(("tol", 1e-4, tolerance / 1e-4))
    if settings.get("kernel") == "linear":
        found.append(("kernel", "rbf", 10))
    if settings.get("early_stopping") is True:
        found.append(("early_stopping", False, 0))
    if isinstance(pruning := settings.get("ccp_alpha"), float) and pruning > 0:
        found.append(("ccp_alpha", float(f"{pruning / 20:.2g}"), 5))
    # Steps too long never settle, which looks just like a model that is too small.
    for name, usual in (("learning_rate", 0.1), ("learning_rate_init", 1e-3)):
        if isinstance(rate := settings.get(name), float) and rate >= 8 * usual:
            found.append((name, usual, rate / usual))
    return found
