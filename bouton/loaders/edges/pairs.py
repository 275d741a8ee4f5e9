"""The second pass over an edge list: one row for each pair of cells."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.columns.groups import Groups
from bouton.loaders.edges import kinds, regions, repeats
from bouton.loaders.edges.rows import Rows
from bouton.loaders.output import Output
from bouton.loaders.tidy import COLUMNS, Kind
from bouton.loaders.vocabulary import transmitters


class Merger:
    """Merges the spooled rows of one kind, and counts what that took."""

    def __init__(self, rows: Rows, kind: Kind, out: Output) -> None:
        self._rows, self._layout, self._kind, self._out = rows, rows.layout, kind, out
        self._whole = kind not in rows.fractional
        self._counts: Counter[str] = Counter()

    def write(self) -> None:
        """Write the tidy tables and the notes."""
        rows, layout = self._rows, self._layout
        keys = ["pre", "post", *["region"] * bool(layout.region)]
        if layout.synapse_id:
            keys += [*["forward"] * (self._kind == "gap_junctions"), "synapse"]
        keys.append("line")
        spool, pairs = rows.spools[self._kind], 0
        for chunk in spool.sorted(partial(rows.finish, self._kind), keys):
            pairs += self._merge(self._checked(self._without_repeats(chunk)))

        what = self._kind.replace("_", " ")
        if pairs < spool.rows or not (layout.weight or self._kind == "signs"):
            unit = "rows" if layout.weight or self._kind == "signs" else "rows, a synapse each,"
            kept = ", with each region's share in roiInfo" if self._has("region") else ""
            self._out.notes.append(f"{spool.rows:,} {unit} gave {pairs:,} {what}{kept}.")
        self._out.notes += [note.replace("#", f"{n:,}", 1) for note, n in self._counts.items() if n]

    def _has(self, column: str) -> bool:
        return (self._kind, column) in self._rows.filled

    def _count(self, note: str, flags: np.ndarray) -> None:
        self._counts[note] += int(np.count_nonzero(flags))

    def _without_repeats(self, chunk: pa.RecordBatch) -> pa.RecordBatch:
        """Drop rows that give the same synapse again, or the same whole connection."""
        layout = self._layout
        if not (layout.synapse_id or layout.roi_info):
            return chunk
        pre, post = chunk["pre"].to_numpy(), chunk["post"].to_numpy()
        if layout.synapse_id:
            # A gap junction that is listed both ways keeps both rows, which `_weights` compares.
            ways = [values.mask(chunk["forward"])] if self._kind == "gap_junctions" else []
            first = Groups(pre, post, *ways, chunk["synapse"].fill_null(-1).to_numpy()).is_first
            first |= values.mask(chunk["synapse"].is_null())
        else:
            pairs = Groups(pre, post)
            for name, column in (("weight", layout.weight), ("roiInfo", layout.roi_info)):
                if column:
                    self._agreed(chunk, pairs, name, column)
            first = pairs.is_first | values.mask(chunk["roiInfo"].is_null())
        self._count("Left out # rows repeating an earlier one.", ~first)
        return chunk if first.all() else chunk.filter(first)

    def _checked(self, chunk: pa.RecordBatch) -> pa.RecordBatch:
        """The rows that are to be added up."""
        if self._kind == "signs" or not len(repeated := repeats.examine(chunk, self._rows)):
            return chunk
        keep = np.ones(len(chunk), bool)
        keep[repeated] = False
        if self._layout.options.repeats == "once":
            self._count("Left out # rows repeating an earlier one.", ~keep)
            return chunk.filter(keep)
        self._count("Added up # rows repeating another exactly; --repeats once would not.", ~keep)
        return chunk

    def _agreed(self, chunk: pa.RecordBatch, pairs: Groups, name: str, column: str) -> pa.Array:
        """A value on which the rows of a pair must agree."""
        merged, differs = pairs.agreed(chunk[name])
        if differs.any():
            later = int(differs.argmax())
            earlier = pairs.first(values.mask(chunk[name].is_valid()))[pairs.of_row[later]].as_py()
            ends = np.array([chunk[end][later].as_py() for end in ("pre", "post")])
            pre, post = self._out.names.decode(ends).to_pylist()
            table = self._rows.table
            cause = f"{pre} to {post} has another {name} in {table.unit} {chunk['line'][earlier]}."
            raise table.error(chunk["line"][later].as_py(), column, f"{cause} Keep one of them.")
        return merged

    def _merge(self, chunk: pa.RecordBatch) -> int:
        layout, out = self._layout, self._out
        pre, post = chunk["pre"].to_numpy(), chunk["post"].to_numpy()
        pairs = Groups(pre, post)
        weight = chunk["weight"].to_numpy() if layout.weight else np.ones(len(chunk))
        ends = {
            "pre": out.names.decode(pre[pairs.starts]),
            "post": out.names.decode(post[pairs.starts]),
        }
        others = self._properties(chunk, pairs, weight)

        if self._kind == "gap_junctions":
            a, b = (end.dictionary_decode() for end in ends.values())
            ends = {"pre": pc.min_element_wise(a, b), "post": pc.max_element_wise(a, b)}
        elif self._has("sign"):
            column = layout.sign or layout.weight or "sign"
            sign = self._agreed(chunk, pairs, "sign", column).cast(pa.int64())
            self._write_signs(ends, sign, others)
        if self._kind != "signs":
            total = self._weights(chunk, pairs, weight)
            whole = len(chunk) == self._rows.spools[self._kind].rows
            if layout.ask_about_symmetry and self._kind == "connections" and whole:
                _refuse_symmetric(
                    self._rows.table.where, pre[pairs.starts], post[pairs.starts], total
                )
            out.write(
                self._kind,
                {**ends, "weight": total, **self._regions(chunk, pairs, weight), **others},
            )
        if self._kind == "connections" and layout.positions:
            out.write("synapses", self._synapses(chunk))
        return len(pairs)

    def _write_signs(self, ends: dict[str, Any], sign: pa.Array, others: dict[str, Any]) -> None:
        """Write measured signs as a table. Predicted ones are added to the pairs' properties."""
        given, layout = values.mask(sign.is_valid()), self._layout
        if not self._rows.predicted_signs:
            signs = pa.table({**ends, "sign": sign, **(others if self._kind == "signs" else {})})
            self._out.write("signs", signs.filter(given))
            if self._kind != "signs" and not layout.sign_basis:
                self._count(
                    "Took # signs as measured. If they are not, give --signs predicted.", given
                )
        elif self._kind == "signs":
            raise InputError(
                f"{self._rows.table.where} seems to hold predicted signs, and no weights. Give "
                "--signs measured if they were measured. `bouton polarity` predicts signs itself."
            )
        else:
            others["predictedSign"] = sign
            self._count(
                "Kept # signs as predictedSign, since they are predictions. "
                "If they were measured, give --signs measured.",
                given,
            )

    def _weights(self, chunk: pa.RecordBatch, pairs: Groups, weight: np.ndarray) -> np.ndarray:
        if self._kind == "gap_junctions":
            forward = values.mask(chunk["forward"])
            one, other = pairs.sum(weight * forward), pairs.sum(weight * ~forward)
            both = (one > 0) & (other > 0)
            self._count("Counted once # gap junctions listed both ways.", both)
            self._count(
                "The two ways differ for # of them, and the larger weight is kept.",
                both & (one != other),
            )
            total = np.maximum(one, other)
        else:
            total = pairs.sum(weight)
            if self._layout.weight and not self._layout.region:
                self._count("Added up the weights of # rows repeating a pair.", ~pairs.is_first)
        return total.astype(np.int64) if self._whole else total

    def _regions(self, chunk: pa.RecordBatch, pairs: Groups, weight: np.ndarray) -> dict[str, Any]:
        if self._has("roiInfo"):
            return {"roiInfo": pairs.agreed(chunk["roiInfo"])[0]}
        if not self._has("region"):
            return {}
        region, names = chunk["region"].to_numpy(), self._rows.regions.words
        self._count("Counted # rows with no region in the weight alone.", region < 0)
        if self._kind == "gap_junctions":
            # Only the way that gave the weight counts, as in `_weights`.
            forward = values.mask(chunk["forward"])
            use_forward = pairs.sum(weight * forward) >= pairs.sum(weight * ~forward)
            weight = weight * (forward == use_forward[pairs.of_row])
        return {"roiInfo": regions.added_up(pairs, region, weight, names, self._whole)}

    def _properties(
        self, chunk: pa.RecordBatch, pairs: Groups, weight: np.ndarray
    ) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self._has("transmitter"):
            words = self._rows.transmitters.words
            found["nt_type"] = self._majority(chunk["transmitter"].to_numpy(), pairs, weight, words)
        for name, slot in self._rows.of_pairs.items():
            if not self._has(slot):
                continue
            found[name], differs = pairs.agreed(column := chunk[slot])
            if not differs.any():
                continue
            split = pairs.sum(differs) > 0
            if transmitters.of_probability(name) and pa.types.is_floating(column.type):
                given = weight * values.mask(column.is_valid())
                total = pairs.sum(given * column.fill_null(0).to_numpy())
                mean = total / np.where(split, pairs.sum(given), 1)
                found[name] = pc.if_else(split, mean, found[name])
                self._count(
                    f"{name} is the mean over synapses for # pairs with several rows.", split
                )
            else:
                self._count(f"Left out the {name} of # pairs whose rows disagree.", split)
        return found

    def _majority(
        self, code: np.ndarray, pairs: Groups, weight: np.ndarray, words: list[str]
    ) -> pa.Array:
        """The transmitter of most of each pair's synapses, or none in a tie."""
        best = code[pairs.starts]
        split = pairs.sum(code != best[pairs.of_row]) > 0
        if split.any():
            voting = split[pairs.of_row] & (code >= 0)
            place = (np.cumsum(split) - 1)[pairs.of_row[voting]] * len(words) + code[voting]
            votes = np.bincount(place, weight[voting], split.sum() * len(words)).reshape(
                -1, len(words)
            )
            tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
            best[split] = np.where(tied, -1, votes.argmax(axis=1))
            self._count(
                "nt_type is that of most synapses for # pairs whose rows disagree.",
                split,
            )
        return pa.DictionaryArray.from_arrays(pa.array(best, mask=best < 0), words)

    def _synapses(self, chunk: pa.RecordBatch) -> dict[str, Any]:
        rows = self._rows
        found = {end: self._out.names.decode(chunk[end].to_numpy()) for end in ("pre", "post")}
        found |= {name: chunk[name] for name in COLUMNS["synapses"][2:]}
        if self._layout.confidence:
            found["confidence"] = chunk["confidence"]
        if words := rows.regions.words:
            region = chunk["region"].to_numpy()
            found["region"] = pa.DictionaryArray.from_arrays(
                pa.array(region, mask=region < 0), words
            )
        return found | {name: chunk[slot] for name, slot in rows.of_synapses.items()}


def _refuse_symmetric(where: str, pre: np.ndarray, post: np.ndarray, weight: np.ndarray) -> None:
    """Ask about connections of various weights that each have an equal one the other way."""
    if np.count_nonzero(pre != post) < 10 or pre.sum() != post.sum() or not np.ptp(weight):
        return
    one, other = np.lexsort((post, pre)), np.lexsort((pre, post))
    if all(
        np.array_equal(a[one], b[other]) for a, b in ((pre, post), (post, pre), (weight, weight))
    ):
        raise kinds.symmetric(where)
