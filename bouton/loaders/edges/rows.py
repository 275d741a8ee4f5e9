"""The first pass over an edge list: check every row, and put it aside as numbers."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders import neurons
from bouton.loaders.columns import conditions, properties, values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.loaders.edges import regions
from bouton.loaders.edges.layout import RESULTS, Layout
from bouton.loaders.edges.spool import Spool
from bouton.loaders.output import Output
from bouton.loaders.tidy import COLUMNS, Kind
from bouton.loaders.vocabulary import transmitters
from bouton.progress import track
from bouton.text import listing, quoted


class Codebook:
    """The few distinct words of a column, numbered as they come. -1 is none."""

    def __init__(self, named: Callable[[str], str | None]) -> None:
        self._named = named
        self._codes: dict[str, int] = {}

    def encode(self, batch: Batch, column: str) -> np.ndarray:
        """A column as numbers."""
        return values.codes(batch, column, self._code, np.int32)

    @property
    def words(self) -> list[str]:
        """The words in alphabetical order."""
        return sorted(self._codes)

    def ranks(self, codes: np.ndarray) -> np.ndarray:
        """The places in `words` for what `encode` gave."""
        rank = {word: index for index, word in enumerate(self.words)}
        return np.array([*map(rank.get, self._codes), -1], np.int32)[codes]

    def _code(self, cell: str) -> int:
        word = self._named(cell)
        return -1 if word is None else self._codes.setdefault(word, len(self._codes))


class Rows:
    """The rows of one table, spooled by kind, and what the second pass must know of them."""

    def __init__(self, table: Table, layout: Layout, out: Output) -> None:
        self.table, self.layout = table, layout
        self.spools: dict[Kind, Spool] = {}
        self.fractional: set[Kind] = set()
        self.filled: set[tuple[Kind, str]] = set()
        """The spools' columns that hold any value."""
        self.regions = Codebook(regions.named)
        self.transmitters = Codebook(transmitters.named)
        self.of_pairs: dict[str, str] = {}
        self.of_synapses: dict[str, str] = {}
        """Each property's name, and its column in the spool."""
        self.predicted_signs = layout.options.signs == "predicted"
        self._out = out
        self._left_out: Counter[str] = Counter()
        self._described: dict[str, list[pa.Table]] = defaultdict(list)
        others = dict.fromkeys([*layout.of_pairs, *layout.of_synapses])
        self._properties = {f"p{i}": properties.Property(table, c) for i, c in enumerate(others)}
        self.property_columns = {slot: found.column for slot, found in self._properties.items()}
        """For each property's column in the spool, its column in the table."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for spool in self.spools.values():
            spool.close()

    def read(self) -> None:
        """Go through the table."""
        layout, out = self.layout, self._out
        wanted = [c for c in self.table.header if c not in layout.unread or c == layout.synapse_id]
        for batch in track(self.table.batches(wanted), f"Reading {self.table.where}"):
            self._add(batch)
        self._ask()
        out.names.respell()
        for name, [described] in self._described.items():
            cells = out.names.decode(out.names.respelled(described["cell"].to_numpy()))
            out.describe({"name": cells.dictionary_decode(), name: described["value"]})

        out.notes += layout.notes
        taken = [*COLUMNS["connections"], "roiInfo", *RESULTS]
        taken += ["predictedSign"] * self.predicted_signs
        if layout.positions:
            taken += [*COLUMNS["synapses"], "confidence", "region", "type", "location"]
        slots = {found: slot for slot, found in self._properties.items()}
        for name, found in properties.named(list(slots), taken, out.notes).items():
            if found.column in layout.of_pairs:
                self.of_pairs[name] = slots[found]
            if found.column in layout.of_synapses:
                self.of_synapses[name] = slots[found]
        out.notes += [f"Left out {n:,} {why}." for why, n in self._left_out.items() if n]
        if layout.unread:
            out.notes.append(f"Left out columns of single synapses: {listing(layout.unread, 6)}.")

    def _ask(self) -> None:
        """Raise the questions that only all the rows together can settle."""
        layout, where, words = self.layout, self.table.where, self.regions.words
        if layout.region and words[1:] and (total := next(filter(regions.is_total, words), None)):
            raise InputError(
                f"{where} has rows whose {layout.region} is {total}, which would count each "
                f"synapse twice. Give {conditions.written('only', layout.region, total)} to read "
                "those alone, or remove them to keep the regions."
            )

    def finish(self, kind: Kind, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Spooled rows with their final codes and types, ready to be sorted."""
        columns: dict[str, Any] = dict(zip(batch.column_names, batch.columns, strict=True))
        pre, post = (self._out.names.respelled(batch[end].to_numpy()) for end in ("pre", "post"))
        if kind == "gap_junctions":
            columns["forward"] = pre <= post
            pre, post = np.minimum(pre, post), np.maximum(pre, post)
        columns |= {"pre": pre, "post": post}
        for name, book in (("region", self.regions), ("transmitter", self.transmitters)):
            if name in columns:
                columns[name] = book.ranks(batch[name].to_numpy())
        columns |= {slot: found.typed(batch[slot]) for slot, found in self._properties.items()}
        return pa.record_batch(columns)

    def _add(self, batch: Batch) -> None:
        layout = self.layout
        columns: dict[str, Any] = {"pre": self._ids(batch, layout.pre)}
        columns |= {"post": self._ids(batch, layout.post), "line": batch.rows}
        keep = np.ones(len(batch), bool)
        if layout.background:
            keep = (columns["pre"] != 0) & (columns["post"] != 0)
            self._left_out["rows with the id 0, which is background"] += int((~keep).sum())
        if layout.weight:
            signed = bool(layout.options.signs and not layout.sign)
            weight = values.amounts(batch, layout.weight, signed=signed)
            if signed:
                columns["sign"] = pa.array(np.sign(weight).astype(np.int8))
                weight = np.abs(weight)
            columns["weight"] = weight
            self._left_out["rows with a weight of 0"] += int((keep & (weight == 0)).sum())
            keep &= weight > 0
        columns |= self._details(batch)
        if layout.roi_info and layout.weight:
            regions.check(batch, layout.roi_info, columns["roiInfo"], columns["weight"])
        for column, (end, name) in layout.of_cells.items():
            said = pa.table(
                {"cell": columns[end], "value": neurons.PROPERTIES[name][0](batch, column)}
            )
            said = pa.concat_tables([*self._described[name], said.filter(keep).drop_null()])
            self._described[name] = [said.group_by(["cell", "value"]).aggregate([])]

        electrical = np.zeros(len(batch), bool)
        if layout.junction:
            electrical = _are_electrical(batch, layout.junction, layout.electrical)
        encoded = pa.record_batch(columns)
        self._spool(layout.kind, encoded, keep & ~electrical)
        self._spool("gap_junctions", encoded, keep & electrical)

    def _spool(self, kind: Kind, rows: pa.RecordBatch, keep: np.ndarray) -> None:
        if not keep.any():
            return
        rows = rows if keep.all() else rows.filter(keep)
        if (
            self.layout.weight
            and pc.any(pc.not_equal(rows["weight"], pc.floor(rows["weight"]))).as_py()
        ):
            self.fractional.add(kind)
        if kind not in self.spools:
            self.spools[kind] = Spool(self._out.scratch / f"{kind}.rows")
        self.spools[kind].add(rows)
        for name, cells in zip(rows.column_names, rows.columns, strict=True):
            is_code = name in ("region", "transmitter")
            if pc.max(cells).as_py() >= 0 if is_code else cells.null_count < len(cells):
                self.filled.add((kind, name))

    def _ids(self, batch: Batch, column: str) -> np.ndarray:
        codes = self._out.names.encode(batch, column)
        if not self.layout.id_offset:
            return codes
        if (bad := codes < 0).any():
            ends = values.numbers(batch, column)  # Digits with leading zeros are still digits.
            if (wrong := bad & ~((ends >= 0) & (ends < 10**9) & (ends % 1 == 0))).any():
                raise batch.error(wrong.argmax(), column, "this is not the end of an id.")
            codes = np.where(bad, ends.astype(np.int64), codes)
        codes = np.where((codes > 0) & (codes < 10**9), codes + self.layout.id_offset, codes)
        self._out.names.identify(codes)
        return codes

    def _details(self, batch: Batch) -> dict[str, Any]:
        """The columns besides the two cells and the weight."""
        layout = self.layout
        columns: dict[str, Any] = {}
        if layout.region:
            columns["region"] = self.regions.encode(batch, layout.region)
        if layout.transmitter:
            columns["transmitter"] = self.transmitters.encode(batch, layout.transmitter)
        if layout.roi_info:
            columns["roiInfo"] = regions.given(batch, layout.roi_info)
        if layout.sign:
            columns["sign"] = self._signs(batch, layout.sign)
        if layout.synapse_id:
            columns["synapse"] = _synapse_ids(batch, layout.synapse_id)
        if layout.confidence:
            columns["confidence"] = pa.array(
                values.numbers(batch, layout.confidence), from_pandas=True
            )
        for end, source in layout.positions.items():
            columns |= zip(
                (f"{end}{axis}" for axis in "XYZ"), _position(batch, source), strict=True
            )
        return columns | {slot: found.read(batch) for slot, found in self._properties.items()}

    def _signs(self, batch: Batch, column: str) -> pa.Array:
        sign = values.signs(batch, column)
        if not (self.layout.options.signs or self.layout.sign_basis):
            # Only a method of prediction, that of Fenyves et al. 2020, gives these answers.
            marks = values.codes(batch, column, lambda c: key(c) in ("nopred", "complex"), bool)
            self.predicted_signs |= bool(marks.any())
        if self.layout.sign_basis:
            inferred = values.codes(
                batch, self.layout.sign_basis, lambda c: key(c) != "measured", bool
            )
            why = "signs that were inferred and not measured; `bouton polarity` infers them again"
            self._left_out[why] += int(np.count_nonzero(sign[inferred]))
            sign[inferred] = 0
        return pa.array(sign, mask=sign == 0)


def _are_electrical(batch: Batch, column: str, words: dict[str, bool]) -> np.ndarray:
    def parse(cell: str) -> bool:
        if (electrical := words.get(cell, words.get(key(cell)))) is not None:
            return electrical
        found = conditions.counts(batch.table, column)
        known = [value for value in found if key(value) in words]
        only = quoted(",".join(f"{column}={value}" for value in known))
        advice = f"Give --only {only} to leave out such rows"
        if gaps := ",".join(f"{column}={value}" for value in known if words[key(value)]):
            advice += f", or --electrical {quoted(gaps)} to read them as chemical"
        else:
            advice += f", or {conditions.written('electrical', column, cell)} for gap junctions"
        raise ValueError(f"{cell!r} is neither chemical nor electrical. {advice}.")

    return values.codes(batch, column, parse, bool)


def _synapse_ids(batch: Batch, column: str) -> pa.Array:
    """The ids by which a synapse that is listed twice is known. Only integers serve."""
    try:
        return batch[column].cast(pa.int64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cells = values.text(batch, column)
        return values.blanked(cells, ~values.matches(cells, r"\d{1,18}")).cast(pa.int64())


def _position(batch: Batch, columns: list[str]) -> list[np.ndarray]:
    """x, y and z, from three columns or from one such as `[120 85 3]`."""
    if len(columns) == 3:
        axes = [values.numbers(batch, column) for column in columns]
    else:
        number = r"-?\d+\.?\d*(?:[eE][+-]?\d+)?"
        three = r"[\s,;]+".join(f"(?P<{axis}>{number})" for axis in "xyz")
        found = pc.extract_regex(values.text(batch, columns[0]), rf"^[\[(]?\s*{three}\s*[\])]?$")
        axes = [axis.cast(pa.float64()).to_numpy(zero_copy_only=False) for axis in found.flatten()]
    for axis, column in zip(axes, columns * 3, strict=False):
        if (bad := ~np.isfinite(axis)).any():
            raise batch.error(bad.argmax(), column, "the position is missing or not three numbers.")
    return axes
