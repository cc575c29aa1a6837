"""Which alterations a run asks for. The site's models import this, so it stays light."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from diagnostics import limits
from diagnostics.columns import Column, ColumnType
from diagnostics.errors import Refused


@dataclass(frozen=True)
class Synthesis:
    """A strength of zero turns an alteration off."""

    copies: int = 3
    flip: bool = False
    crop: float = 0.0
    blur: float = 0.0
    brightness: float = 0.0
    typos: float = 0.0
    dropped_words: float = 0.0
    noise: float = 0.0
    # Both need a pool of backgrounds.
    blend: float = 0.0
    paste: float = 0.0
    # On the site, that pool's id.
    pool: int | None = None

    @property
    def chosen(self) -> list["Alteration"]:
        return [it for it in ALTERATIONS if getattr(self, it.name)]

    @property
    def mixes(self) -> bool:
        return bool(self.blend or self.paste)

    def alters(self, column: Column) -> bool:
        return any(it.suits == column.type for it in self.chosen)

    def __str__(self) -> str:
        named = [
            it.name.replace("_", " ") + (f" {getattr(self, it.name):g}" if it.most else "")
            for it in self.chosen
        ]
        return f"{self.copies} {'copy' if self.copies == 1 else 'copies'} with {', '.join(named)}"


@dataclass(frozen=True)
class Alteration:
    name: str
    suits: ColumnType
    # The greatest strength. None for one that is only on or off.
    most: float | None
    label: str
    help: str


ALTERATIONS = (
    Alteration(
        "blur", "image", 0.2, "Blur",
        "The widest blur, as a share of the longer side. 0.01 is soft, and 0.05 hides all detail.",
    ),
    Alteration(
        "brightness", "image", 0.9, "Brightness", "0.3 makes a copy up to 30% darker or lighter."
    ),
    Alteration("crop", "image", 0.9, "Crop", "0.2 cuts away up to 20% of the width and height."),
    Alteration(
        "flip", "image", None, "Flip left to right",
        "Half the copies are mirrored. Not for writing, or where left and right matter.",
    ),
    Alteration(
        "paste", "image", 0.9, "Paste onto a background",
        "0.3 shrinks the image by 30% and puts it somewhere on a background.",
    ),
    Alteration(
        "blend", "image", 0.9, "Blend with a background",
        "0.3 lets a background show through by 30%, like a reflection in glass.",
    ),
    Alteration("typos", "text", 0.9, "Typos", "0.1 mistypes one word in ten."),
    Alteration("dropped_words", "text", 0.9, "Dropped words", "0.1 leaves out one word in ten."),
    Alteration(
        "noise", "number", 5.0, "Noise",
        "0.2 moves each number by about 20% of its column's standard deviation.",
    ),
)  # fmt: skip


def synthesis_from(given: Mapping[str, Any]) -> Synthesis:
    """From names and values as someone wrote them, or a refusal that names the fault."""
    known = [it.name for it in fields(Synthesis)]
    for name in given:
        if name not in known:
            offered = ", ".join(it for it in known if it != "pool")
            raise _refusal(f"Synthesis has no setting “{name!s:.40}”. It takes {offered}.")
    asked, most = Synthesis(**given), limits.SYNTHETIC_COPIES
    if not (isinstance(asked.copies, Integral) and _within(asked.copies, 1, most)):
        raise _refusal(f"copies must be a whole number from 1 to {most}.")
    for it in ALTERATIONS:
        value = getattr(asked, it.name)
        if not (_within(value, 0, it.most) if it.most else isinstance(value, bool)):
            allowed = f"a number from 0 to {it.most:g}" if it.most else "true or false"
            raise _refusal(f"{it.name} must be {allowed}, not “{value!s:.40}”.")
    if not asked.chosen:
        raise _refusal("Choose at least one alteration, or the copies would equal their originals.")
    strengths: dict[str, Any] = {
        it.name: float(getattr(asked, it.name)) for it in ALTERATIONS if it.most
    }
    return Synthesis(int(asked.copies), asked.flip, pool=asked.pool, **strengths)


def check_suits(plan: Synthesis, inputs: Iterable[Column], rows: int, *, has_pool: bool) -> None:
    """`inputs` are the columns that the model reads, and `rows` how many it trains on."""
    types = {column.type for column in inputs}
    for it in plan.chosen:
        if it.suits not in types:
            raise _refusal(f"{it.name} alters {it.suits} columns, and the model reads none.")
    if plan.mixes and not has_pool:
        raise _refusal("To paste or blend, give a pool of backgrounds.")
    if has_pool and not plan.mixes:
        raise _refusal("The backgrounds would go unused. Set paste or blend, or leave them out.")
    most, what = limits.SYNTHETIC_ROWS, "rows"
    if "image" in types:
        most, what = limits.SYNTHETIC_IMAGES, "images"
    if plan.copies * rows > most:
        raise _refusal(
            f"That would make {plan.copies * rows:,} synthetic {what}; the limit is {most:,}."
        )


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high


def _refusal(message: str) -> Refused:
    return Refused(message, field="synthesis")
