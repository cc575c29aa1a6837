"""The models a team may choose and the parameters it may set. Light: forms are built from it."""

from diagnostics.knobs.checking import check_recipe, knobs_for, parse_knob, settings_of
from diagnostics.knobs.families import MODELS
from diagnostics.knobs.knob import Family, Knob, spell

__all__ = [
    "MODELS",
    "Family",
    "Knob",
    "check_recipe",
    "knobs_for",
    "parse_knob",
    "settings_of",
    "spell",
]
