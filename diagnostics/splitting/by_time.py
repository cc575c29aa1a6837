"""Holding out the latest rows."""

import numpy as np
import pandas as pd

from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.splitting.cells import Floats, Mask, quantities
from diagnostics.splitting.dealing import Deal
from diagnostics.splitting.quotas import Quotas
from diagnostics.table import Table


def hold_out_latest(deal: Deal, table: Table, name: str, quotas: Quotas) -> list[str]:
    """Dev and test share the last stretch at random, so that they come from one distribution."""
    times = _times(table, name)
    # A unit counts from its first row, so that nothing held out is earlier than the boundary.
    starts = np.full(deal.units.max() + 1, np.nan)
    np.fmin.at(starts, deal.units, times)
    starts = starts[deal.units]
    if deal.rows_in("dev").any():
        # The boundary of a grown table stays put: a model must not train on what follows dev.
        held = starts[deal.rows_in("dev")]
        latest: Mask = starts >= np.fmin.reduce(held)
    else:
        latest = starts >= _boundary(starts[deal.labelled], quotas.dev + quotas.test, name)
    latest &= deal.labelled
    dev = latest.sum() * quotas.dev / (quotas.dev + quotas.test) - deal.rows_in("dev").sum()
    if quotas.test:
        deal.draw("dev", dev, latest, spare_classes=False)
    deal.place(latest, "test" if quotas.test else "dev")

    notes = [f"Only the latest rows by “{name}” are held out. Training uses the earlier ones."]
    if undated := (np.isnan(starts) & deal.free).sum():
        notes.append(f"“{name}” is blank in {counted(undated)}, which went to training.")
    if late := (deal.free & (times > np.fmin.reduce(starts[latest], initial=np.inf))).sum():
        notes.append(
            f"Groups stay whole and count from their first row, so training has {counted(late)} "
            "from after the start of dev."
        )
    return notes


def _times(table: Table, name: str) -> Floats:
    column, cells = table.column(name), table.frame[name]
    if column.type in ("number", "date"):
        return quantities(cells)
    # A serial number is typed as an identifier, yet it gives an order.
    if column.type == "id":
        serial = pd.to_numeric(cells, errors="coerce")
        if serial.count() == cells.count():
            return serial.to_numpy(np.float64, na_value=np.nan)
    raise Refused(f"“{name}” holds neither dates nor numbers, so it has no order.", field="time")


def _boundary(starts: Floats, wanted: float, name: str) -> float:
    """Rows of one moment stay on one side, so take the moment that comes closest to `wanted`."""
    moments, counts = np.unique(starts[~np.isnan(starts)], return_counts=True)
    if len(moments) < 2:
        raise Refused(
            f"Every row or group starts at the same “{name}”, so none is later than another.",
            field="time",
        )
    from_here = counts[::-1].cumsum()[::-1]
    return float(moments[1 + np.abs(from_here[1:] - wanted).argmin()])
