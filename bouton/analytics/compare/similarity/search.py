"""The nearest cells of very many cells, without holding all their similarities."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from bouton.analytics.compiled import kernel
from bouton.progress import track

PIECE = 2048
"""The sources that one call takes. Between calls Ctrl-C is heard."""


def search(
    sources: csr_array, targets: csr_array, top: int, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `similarity.nearest`.

    Cells that are wired alike use the same columns, so both sources and targets are sorted by
    their strongest partners. What one source reads is then still in the cache for the next.
    """
    order, target_order = _by_partners(sources), _by_partners(targets)
    sources, own, columns = sources[order], own[order], targets[target_order].tocsc()
    rows = np.zeros((len(order), top), np.int64)
    cosines = np.zeros((len(order), top), np.float32)

    def piece(start: int) -> None:
        _search(
            (sources.indptr, sources.indices.view(f"u{sources.indices.itemsize}"), sources.data),
            (columns.indptr, columns.indices.view(f"u{columns.indices.itemsize}"), columns.data),
            target_order,
            own,
            start,
            min(start + PIECE, len(order)),
            rows,
            cosines,
        )

    starts = range(0, len(order), PIECE)
    pool = ThreadPoolExecutor(8)
    try:
        list(track(pool.map(piece, starts), "Comparing cells", len(starts)))
    finally:
        pool.shutdown(cancel_futures=True)
    back = np.argsort(order)
    return rows[back], cosines[back]


def _by_partners(rows: csr_array) -> np.ndarray:
    """An order in which cells with the same strong partners lie together."""
    owner = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    popular = np.bincount(rows.indices, minlength=rows.shape[1])[rows.indices]
    ranked = rows.indices[np.argsort(owner - rows.data * popular / (popular.max(initial=0) + 1.0))]
    ranked, starts, last = np.append(ranked, -1), rows.indptr[:-1], rows.indptr[1:] - 1
    return np.lexsort([ranked[np.minimum(starts + rank, last)] for rank in (2, 1, 0)])


@kernel
def _search(
    sources: tuple[np.ndarray, np.ndarray, np.ndarray],
    columns: tuple[np.ndarray, np.ndarray, np.ndarray],
    target_rows: np.ndarray,
    own: np.ndarray,
    first: int,
    last: int,
    rows: np.ndarray,
    cosines: np.ndarray,
) -> None:
    """Fill `rows` and `cosines` for the sources from `first` up to `last`."""
    source_starts, source_columns, source_values = sources
    column_starts, column_targets, column_values = columns
    sums = np.zeros(len(target_rows), np.float32)
    top = rows.shape[1]
    for source in range(first, last):
        for entry in range(source_starts[source], source_starts[source + 1]):
            column, value = source_columns[entry], source_values[entry]
            begin, end = np.uint64(column_starts[column]), np.uint64(column_starts[column + 1])
            for place in range(begin, end):
                sums[column_targets[place]] += value * column_values[place]
        best, best_rows = cosines[source], rows[source]
        for block in range(0, len(sums), 256):
            part = sums[block : block + 256]
            least, any_better = max(best[top - 1], np.float32(1e-30)), False
            for offset in range(len(part)):  # no branch, so that it runs in vector instructions
                any_better |= part[offset] >= least
            if any_better:
                for offset in range(len(part)):
                    cosine, row = part[offset], target_rows[block + offset]
                    if cosine < least or row == own[source]:
                        continue
                    rank = top
                    while rank and (
                        cosine > best[rank - 1]
                        or (cosine == best[rank - 1] and row < best_rows[rank - 1])
                    ):
                        rank -= 1
                        if rank + 1 < top:
                            best[rank + 1], best_rows[rank + 1] = best[rank], best_rows[rank]
                    if rank < top:
                        best[rank], best_rows[rank] = cosine, row
            part[:] = 0
