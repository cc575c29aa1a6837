"""A date as the parts that a model can learn from."""

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats

# For each part, how many codes it has, counting one for a gap. Zero for a number.
LEVELS = (0, 0, 0, 0, 13, 8, 25)


def date_parts(moments: NDArray[np.datetime64]) -> Floats:
    """Days since 1970, day of the year and of the month, time of day; month, weekday, hour."""
    days, months = moments.astype("datetime64[D]"), moments.astype("datetime64[M]")
    day = np.timedelta64(1, "D")
    hours = (moments - days) / np.timedelta64(1, "h")
    parts: Floats = np.column_stack(
        [
            (moments - np.datetime64(0, "D")) / day,
            (days - moments.astype("datetime64[Y]")) / day,
            (days - months) / day,
            hours,
            months.astype(np.int64) % 12,
            (days.astype(np.int64) + 3) % 7,  # 1970 began on a Thursday.
            np.floor(hours),
        ]
    )
    parts[np.isnat(moments)] = [levels - 1 if levels else np.nan for levels in LEVELS]
    return parts
