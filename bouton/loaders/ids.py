"""Long integer ids: whether they have lost digits, and which dataset they are from."""

import re
import unicodedata
from decimal import Decimal

import numpy as np

_DATASETS = {720575940: "FlyWire", 720575941: "BANC"}


def lost(cell: object) -> str:
    """The cause to give for an id that has lost digits."""
    return (
        f"{cell} has lost digits, as happens when a spreadsheet or a floating-point column holds "
        "a long id. Export the data again with this column as text."
    )


def exact(cell: str) -> str:
    """An id written as a decimal, `29.0` or `1e+05`, as its digits. Other text stays as it is."""
    if not cell.isascii() and cell.isdecimal():
        return unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"[1-9]\d{0,2}([.,'\s]\d{3})+([.,]0+)?", cell):
        raise ValueError(f"{cell} has thousands separators. Write an id as digits alone.")
    if not re.fullmatch(r"[1-9]\d*[.,]0+|0[.,]0+|\d([.,]\d+[eE]\+?|[eE]\+)\d\d?", cell, re.ASCII):
        return cell
    number = Decimal(cell.replace(",", "."))
    # Spreadsheets write 12 digits or more with an exponent, and round them as they do.
    rounded_off = number >= 10**11 and int(number.as_tuple().exponent) > 0
    if number >= 2**53 or rounded_off:
        raise ValueError(lost(cell))
    return str(int(number)) if number == int(number) else cell


def rounded(ids: np.ndarray) -> int | None:
    """The place of an id that was rounded and then written in full, if the column shows that.

    Any one id may end in zeros, or be exact as a double, by chance. This answers only when so
    many are that chance would give them less than once in 100,000 columns.
    """
    long = np.unique(ids[:2000][ids[:2000] >= 10**15])
    digits = np.searchsorted(10 ** np.arange(19), long, side="right")
    steps = (
        10 ** (digits - 15),  # a spreadsheet keeps 15 digits
        10 ** np.maximum(digits - 16, 0),  # JavaScript prints about 16
        np.maximum(np.spacing(long.astype(float)), 1).astype(np.int64),  # a double keeps 53 bits
    )
    for step in steps:
        suspect = long % step == 0
        ways_to_choose = 0 if suspect.all() else len(long) * np.log(2)
        if np.log(step[suspect]).sum() - ways_to_choose > np.log(1e5):
            return int(np.isin(ids[:2000], long[suspect]).argmax())
    return None


def dataset(ids: np.ndarray) -> str | None:
    """The fly dataset that most of these ids are from, told by their first nine digits."""
    prefixes = ids[ids != 0] // 10**9
    return next(
        (n for p, n in _DATASETS.items() if 2 * (prefixes == p).sum() > len(prefixes)), None
    )
