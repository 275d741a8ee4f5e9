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
    """The place of an id that was rounded and then written in full, if a column's ids show that."""
    long = np.unique(ids[ids >= 10**15])
    digits = np.searchsorted(10 ** np.arange(19), long, side="right")
    # A spreadsheet keeps 15 digits, and JavaScript prints about 16. Any one id may end in zeros,
    # so this takes more of them than chance gives once in 100,000 columns.
    for step in (10 ** (digits - 15), 10 ** (digits - 16)):
        suspect = long % step == 0
        ways_to_choose = 0 if suspect.all() else len(long) * np.log(2)
        if np.log(step[suspect]).sum() - ways_to_choose > np.log(1e5):
            return int(np.isin(ids, long[suspect]).argmax())
    # A double keeps 53 bits. Real ids are dealt out in strides of a power of two, so neighbours
    # often share their last bits. Rounding shows in all ids, and leaves the next bit varying.
    step = np.maximum(np.spacing(long.astype(float)), 1).astype(np.int64)
    odd = np.count_nonzero(long // step % 2)
    if not (long % step).any() and np.log2(step).sum() >= 56 and 0 < odd < len(long):
        return int((ids >= 10**15).argmax())
    return None


def dataset(ids: np.ndarray) -> str | None:
    """The fly dataset that most of these ids are from, told by their first nine digits."""
    prefixes = ids[ids != 0] // 10**9
    return next(
        (n for p, n in _DATASETS.items() if 2 * (prefixes == p).sum() > len(prefixes)), None
    )
