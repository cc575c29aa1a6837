"""Deciding which part each row belongs to."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from diagnostics.splitting.making import make_split

__all__ = ["make_split"]


def __getattr__(name: str) -> object:
    # Pages import `sizes` from this package and should not pay for SciPy.
    if name == "make_split":
        from diagnostics.splitting.making import make_split

        return make_split
    raise AttributeError(name)
