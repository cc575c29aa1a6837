"""Turns what a team typed or sent into parameters that are safe to fit with."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from diagnostics.errors import Refused
from diagnostics.knobs.families import MODELS
from diagnostics.knobs.knob import MAX_LAYERS, Knob, spell
from diagnostics.recipe import Param, Recipe
from diagnostics.target import Task

MAX_SEED = 2**32 - 1


def knobs_for(model: str, task: Task) -> tuple[Knob, ...]:
    if model not in MODELS:
        raise Refused(
            f"There is no model called “{model}”. Choose from {', '.join(MODELS)}.", field="model"
        )
    family = MODELS[model]
    if task not in family.tasks:
        raise Refused(f"{family.title} predicts classes, not quantities.", field="model")
    return tuple(knob for knob in family.knobs if task in knob.tasks)


def check_recipe(recipe: Recipe, task: Task) -> Recipe:
    """The same recipe with every value in its proper type, or a refusal that names the fault."""
    knobs = {knob.name: knob for knob in knobs_for(recipe.model, task)}
    for name in recipe.params:
        if name not in knobs:
            aim = "a quantity" if task == "regression" else "classes"
            raise Refused(
                f"“{name}” is not a parameter of the {recipe.model} model for {aim}. "
                f"It takes {', '.join(knobs)}.",
                field="params",
            )
    if not 0 <= recipe.seed <= MAX_SEED:
        raise Refused(f"The seed must be from 0 to {MAX_SEED:,}.", field="seed")
    if recipe.tune_threshold and task != "binary":
        raise Refused("A decision threshold needs exactly two classes.", field="tune_threshold")
    params = {name: _checked(knobs[name], value) for name, value in recipe.params.items()}
    return replace(recipe, params=params, drop=tuple(dict.fromkeys(recipe.drop)))


def settings_of(recipe: Recipe, task: Task) -> dict[str, Param]:
    """The value of every knob: the recipe's own, or else the default."""
    return {knob.name: knob.default for knob in knobs_for(recipe.model, task)} | recipe.params


def parse_knob(knob: Knob, text: str) -> Param:
    """Reads a form field. An empty one means the default."""
    text = text.strip().lower()
    if not text:
        return knob.default
    for choice in knob.choices:
        if text == spell(choice):
            return choice
    try:
        if knob.kind == "layers":
            return _checked(knob, [int(w) for w in text.strip("()[]").replace(",", " ").split()])
        return _checked(knob, int(text) if text.isdecimal() else float(text))
    except ValueError:
        raise _refusal(knob, text) from None


def _checked(knob: Knob, value: object) -> Param:
    for choice in knob.choices:
        # By type too, since 1 == True.
        if isinstance(value, type(choice)) and value == choice:
            return choice
    if knob.kind == "layers":
        widths: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
        if 0 < len(widths) <= MAX_LAYERS and all(_within(knob, w) and w % 1 == 0 for w in widths):
            return tuple(int(width) for width in widths)
    elif knob.kind != "choice" and isinstance(value, Real) and _within(knob, value):
        number = float(value)
        fraction = knob.kind == "share" and number <= 1 and not isinstance(value, Integral)
        if knob.kind == "float" or fraction:
            return number
        if number.is_integer():
            return int(number)
    raise _refusal(knob, value)


def _within(knob: Knob, value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return value <= knob.high and not value < knob.low


def _refusal(knob: Knob, value: object) -> Refused:
    return Refused(f"{knob.name} must be {knob.allowed}, not “{value!s:.40}”.", field="params")
