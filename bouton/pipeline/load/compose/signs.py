"""Measured signs, which may be given by cell, type or class, on the connections they are for."""

from bouton.graph.element_types import CONNECTS_TO, SEGMENT, ElementType
from bouton.loaders.vocabulary import classes
from bouton.pipeline.load.compose.chemistry import names_and_types
from bouton.pipeline.load.tidy import Tidy


def tables(tidy: Tidy, files: dict[ElementType, str]) -> dict[ElementType, str]:
    """The connections again, with `measuredSign`."""
    given = tidy.union("signs", "pre, post, sign")
    if not given:
        return {}
    signs, result = f"(SELECT DISTINCT pre, post, sign::BIGINT AS sign FROM {given})", {}
    unmatched = f"SELECT count(*) FROM {signs}"
    if CONNECTS_TO in files:
        wiring = tidy.scan(files[CONNECTS_TO])
        classes.match_pairs(tidy.db, signs, wiring, names_and_types(tidy, files[SEGMENT]))
        measured = f"(SELECT pre, post, sign AS measuredSign FROM ({classes.PAIR_SIGNS}))"
        result[CONNECTS_TO] = tidy.save(f"FROM {wiring} LEFT JOIN {measured} USING (pre, post)", 2)
        unmatched = classes.UNMATCHED.format(signs=signs)
        opposed, example = tidy.one(
            f"SELECT count(*), min(pre || ' → ' || post) FROM {measured} WHERE measuredSign IS NULL"
        )
        if opposed:
            tidy.notes.append(
                f"{opposed:,} connections, such as {example}, get opposite measured signs from "
                "equally specific rows, and so none."
            )
    if count := tidy.one(unmatched)[0]:
        tidy.notes.append(f"{count:,} measured signs match no connection. They are kept.")
    return result
