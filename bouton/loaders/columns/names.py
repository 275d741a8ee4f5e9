"""The names of cells, held as integers while rows are sorted and merged."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders import limits
from bouton.loaders.columns import ids, values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.tidy import Reading
from bouton.loaders.vocabulary import worm

LONGEST = 500


class Names:
    """The names of one source. An integer id stands for itself, and other names are negative.

    `encode` the columns, `respell` the names once all are seen, and from then on use the
    `respelled` codes, which are in the order of their names, and `decode` them.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._codes: dict[str, int] = {}
        self._integers = False
        self._samples: dict[str, tuple[Table, list[np.ndarray]]] = {}
        self._respelled = np.empty(0, np.int64)
        self.texts: list[str] = []

    def encode(self, batch: Batch, column: str) -> np.ndarray:
        """A column of names as codes."""
        codes = _integers(batch, column)
        if codes is None:
            codes = values.codes(batch, column, lambda cell: self._code(cell, column), np.int64)
            limits.check(batch.table.where, "names that are not integers", len(self._codes))
            self._refuse_strays(batch, column, codes)
        some = slice(None, None, len(codes) // 1000 + 1)
        _, sampled = self._samples.setdefault(column, (batch.table, []))
        sampled.append(np.stack([codes[some], batch.rows[some]]))
        self._integers |= bool(codes.max() >= 0)
        self.identify(codes)
        return codes

    def identify(self, codes: np.ndarray) -> None:
        """Record the dataset, if these ids tell it."""
        if not self._reading.dataset and (dataset := ids.dataset(codes[:2000])):
            self._reading.dataset = dataset
            self._reading.species = self._reading.species or "fly"

    def respell(self) -> None:
        """Give each name its usual spelling, which may make one cell of two names."""
        self._refuse_rounded()
        reading, written = self._reading, list(self._codes)
        if reading.species is None and not self._integers and worm.recognised(written):
            reading.species = "worm"
        if reading.species == "worm":
            usual = [worm.neuron(name) or name for name in written]
        else:
            usual = written if reading.species else [worm.spelling(name) for name in written]
        if changed := [(a, b) for a, b in zip(written, usual, strict=True) if a != b]:
            self._note("Names were given their usual spelling", "{1} for {0}".format(*min(changed)))
        self.texts = sorted(set(usual))
        folded = {name.casefold(): name for name in self.texts}
        if twin := next((name for name in self.texts if folded[name.casefold()] != name), None):
            example = f"{twin} and {folded[twin.casefold()]}"
            self._note("Names that differ only in case are different cells", example)
        rank = {name: index - len(self.texts) for index, name in enumerate(self.texts)}
        self._respelled = np.array([rank[name] for name in usual], np.int64)

    def respelled(self, codes: np.ndarray) -> np.ndarray:
        """The final codes for those that `encode` gave."""
        if not self.texts:
            return codes
        return np.where(codes < 0, self._respelled[np.maximum(-1 - codes, 0)], codes)

    def decode(self, codes: np.ndarray) -> pa.DictionaryArray:
        """Respelled codes as text."""
        coded = pa.array(codes).dictionary_encode()
        distinct = coded.dictionary.to_numpy()
        names = coded.dictionary.cast(pa.string())
        if (is_text := distinct < 0).any():
            texts = pa.array([self.texts[code] for code in distinct[is_text].tolist()], pa.string())
            names = pc.replace_with_mask(names, is_text, texts)
        return pa.DictionaryArray.from_arrays(coded.indices, names)

    def read(self, batch: Batch, column: str) -> pa.Array:
        """A column of names as text, in one step."""
        codes = self.encode(batch, column)
        self.respell()
        return self.decode(self.respelled(codes)).dictionary_decode()

    def _refuse_rounded(self) -> None:
        """Judge each column by ids from all along it, since sorted neighbours are alike."""
        samples, self._samples = self._samples, {}
        for column, (table, sampled) in samples.items():
            codes, rows = np.concatenate(sampled, axis=1)
            if (index := ids.rounded(codes)) is not None:
                raise table.error(rows[index], column, ids.lost(codes[index]))

    def _note(self, note: str, example: str) -> None:
        if not any(earlier.startswith(note) for earlier in self._reading.notes):
            self._reading.notes.append(f"{note}, such as {example}.")

    def _code(self, cell: str, column: str) -> int:
        if cell in self._codes:
            return self._codes[cell]
        name = ids.exact(checked(cell))
        if name == column and not name.isdigit() and len(name) > 1 and not worm.neuron(name):
            raise ValueError("the header is repeated here. Remove this row.")
        if re.fullmatch(r"0|[1-9]\d{0,18}", name, re.ASCII) and int(name) < 2**63:
            return int(name)
        return self._codes.setdefault(name, -1 - len(self._codes))

    def _refuse_strays(self, batch: Batch, column: str, codes: np.ndarray) -> None:
        """Among integer ids, NA is a missing id, and among long ones no word is an id."""
        if not (self._integers or codes.max() >= 0):
            return
        cells = values.text(batch, column)
        words = (codes < 0) & ~values.matches(cells, r"-?\d+")
        missing = values.mask(pc.is_in(cells, pa.array(values.MISSING)))
        if missing.any() and not (words & ~missing).any():
            index = missing.argmax()
            raise batch.error(index, column, f"the id is missing ({cells[index]}).")
        if words.any() and np.mean(codes >= 10**5) >= 0.9:
            index = words.argmax()
            raise batch.error(index, column, f"'{cells[index]}' is not an id, as the others are.")


def checked(cell: str) -> str:
    """A name, unless it shows that the cell holds something else."""
    if not cell:
        raise ValueError("the name is missing.")
    if len(cell) > LONGEST:
        raise ValueError(f"a name has at most {LONGEST} characters, and this has {len(cell):,}.")
    if re.search(r"[\x00-\x1f]", cell):
        raise ValueError(f"{cell[:40]!r} holds a line break or another control character.")
    if re.fullmatch(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|N/A)", cell):
        raise ValueError(f"{cell} is a spreadsheet's error, not a name.")
    if re.fullmatch(r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?-(Mar|Apr|Sep|Oct|Nov|Dec)", cell):
        raise ValueError(f"{cell} is a name that a spreadsheet has made a date. Store it as text.")
    if re.fullmatch(r"(grand )?totals?:?|sum", cell, re.IGNORECASE):
        raise ValueError(f"{cell!r} starts a row of totals. Remove this row.")
    if re.fullmatch(r"""\[\s*['"\d].*\]""", cell):
        raise ValueError(f"{cell[:40]} is a list, and not one name. Give each cell a row.")
    if cell.startswith("```"):
        raise ValueError("this is a code fence. Remove this row.")
    return cell


def _integers(batch: Batch, column: str) -> np.ndarray | None:
    """The column as ids, if all its cells are plain integers from 0 up."""
    cells = batch[column]
    if pa.types.is_floating(cells.type):
        found = cells.to_numpy(zero_copy_only=False)
        if (inexact := found >= 2.0 ** (np.finfo(found.dtype).nmant + 1)).any():
            raise batch.error(inexact.argmax(), column, ids.lost(found[inexact.argmax()]))
        if np.isnan(found).any():
            raise batch.error(np.isnan(found).argmax(), column, "the id is missing.")
    elif not pa.types.is_integer(cells.type):
        cells = values.as_text(cells)
        padded = pc.starts_with(cells, "0")
        if pc.any(padded).as_py() and pc.any(pc.not_equal(cells.filter(padded), "0")).as_py():
            return None
        if not pc.all(pc.ascii_is_decimal(cells[:20])).as_py():
            return None
    if not cells.null_count:
        with suppress(pa.ArrowInvalid):
            found = cells.cast(pa.int64()).to_numpy()
            return found if found.min() > 0 or _no_minus(cells) else None
    return None


def _no_minus(cells: pa.Array) -> bool:
    return not pc.any(pc.starts_with(cells.cast(pa.string()), "-")).as_py()
