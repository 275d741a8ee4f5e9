"""How large an input may be. The largest public tables hold some 300 million synapses."""

from bouton.errors import TooLargeError

LIMITS = {
    "bytes": 500 * 2**30,
    "rows": 4_000_000_000,
    "columns": 50_000,
    "bytes in one line": 2**22,
    "names that are not integers": 20_000_000,
    "rows in a table that is not of connections": 50_000_000,
    "bytes in a workbook or graph file": 2**32,
}


def check(where: str, what: str, count: int) -> None:
    """Refuse an input that has more of `what` than its limit."""
    if count > LIMITS[what]:
        raise TooLargeError(f"{where} is past bouton's limit of {LIMITS[what]:,} {what}.")
