"""Finding the rows that come from the distribution the system will meet."""

from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.splitting.cells import Mask
from diagnostics.splitting.dealing import Deal
from diagnostics.table import Table


def target_rows(deal: Deal, table: Table, name: str, value: str) -> Mask:
    """The rows that dev and test may take: those whose whole unit is from the target source."""
    labels = table.labels(name)
    marked = (labels == value).to_numpy() & deal.labelled
    if not marked.any():
        present = list(labels[deal.labelled].dropna().unique())
        others = f" It holds {quoted(*present)}." if present else ""
        raise Refused(f"No labelled row has “{value}” in “{name}”.{others}", field="source")
    pool: Mask = marked & ~deal.with_units(deal.labelled & ~marked)
    if not pool.any():
        raise Refused(
            f"Every “{value}” row has a copy or a group in another source, "
            "so none can be held out on its own.",
            field="source",
        )
    return pool
