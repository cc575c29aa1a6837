import numpy as np

from diagnostics.splitting.cells import Ints, numbered


def linked(count: int, one: Ints, other: Ints) -> Ints:
    """Numbers `count` things so that those joined by any chain of pairs share a number."""
    # Imported late: the site loads this package but never splits, and these hold 9 MiB.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return numbered(connected_components(pairs, directed=False)[1])
