"""Whether the features that a recipe asks for suit a table."""

from collections.abc import Collection, Iterable

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.pretrained.backbones import BACKBONES

PRETRAINED = "pretrained"
# The column types that each choice reads. The first two only name what happens by default.
FEATURES = {"pixels": ("image",), "tfidf": ("text",), PRETRAINED: ("image", "text")}


def embeddable(columns: Iterable[Column], unread: Collection[str]) -> list[Column]:
    return [it for it in columns if it.type in BACKBONES and it.name not in unread]


def check_features(
    features: object, columns: Iterable[Column], unread: Collection[str], rows: int
) -> str | None:
    """What a recipe stores: "pretrained", or None for the defaults."""
    if features is None:
        return None
    if not isinstance(features, str) or features not in FEATURES:
        raise Refused(
            f"features must be pixels, tfidf or pretrained, not {features!r:.60}.", field="features"
        )
    read = [it for it in embeddable(columns, unread) if it.type in FEATURES[features]]
    if not read:
        kinds = " or ".join(f"{kind}s" for kind in FEATURES[features])
        raise Refused(f"features={features} needs a column of {kinds} to read.", field="features")
    if features != PRETRAINED:
        return None
    if rows * len(read) > limits.EMBEDDED_VALUES:
        raise Refused(
            f"Pretrained features are limited to {limits.EMBEDDED_VALUES:,} images and texts in "
            f"a run, and here are {rows * len(read):,}. Use fewer rows, or leave a column out.",
            field="features",
        )
    return PRETRAINED
