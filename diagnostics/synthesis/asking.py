"""Synthesis as `diagnose` is asked for it."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from diagnostics.errors import Refused
from diagnostics.recipe import Recipe
from diagnostics.synthesis.plan import synthesis_from
from diagnostics.synthesis.reading import read_pool


class PoolWarning(UserWarning):
    """Some files in the zip of backgrounds were left out."""


def with_synthesis(recipe: Recipe, settings: object, backgrounds: object) -> Recipe:
    if settings is None and backgrounds is None:
        return recipe
    if not isinstance(settings, Mapping) or "pool" in settings:
        raise Refused(
            "synthesis must be a dict of alterations and their strengths, such as blur=0.03. "
            "With backgrounds, it sets paste or blend.",
            field="synthesis",
        )
    recipe = replace(recipe, synthesis=synthesis_from(settings))
    if backgrounds is None:
        return recipe
    if not isinstance(backgrounds, str | os.PathLike):
        raise Refused("backgrounds must be the path of a zip of images.", field="backgrounds")
    try:
        pool, notes = read_pool(Path(backgrounds).expanduser())
    except Refused as refusal:
        raise Refused(refusal.message, field="backgrounds") from refusal
    for note in notes:
        warnings.warn(f"Backgrounds: {note}", PoolWarning, stacklevel=3)
    return replace(recipe, backgrounds=pool)
