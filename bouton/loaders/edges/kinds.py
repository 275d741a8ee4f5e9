"""Columns that sort rows into kinds: chemical and electrical, or one animal and another.

Rows of different kinds are never added up unless the user says so.
"""

import re
from collections.abc import Collection

from bouton.errors import InputError
from bouton.loaders.columns import conditions
from bouton.loaders.containers.table import Table, key
from bouton.loaders.tidy import Options
from bouton.text import listing, quoted

CHEMICAL = ("chemical", "chem", "chemicalsynapse", "connectsto", "send")
ELECTRICAL = (
    *("electrical", "elec", "electric", "electricalsynapse", "gap", "gapjunction", "gj", "ej"),
    *("gapjunctions", "gapjn"),
)
MOST_KINDS = 12
"""A column with more values than this describes its rows, and does not sort them."""

_LETTERS = {"c": False, "e": True, "g": True}
_SHORT = {"gap", "gj", "ej", "send"}
_CONTACT = (
    "(edge|syn|synapse|synaptic|conn|connection|junction|relationship|link|contact)?(type?|kind)"
    "|(edge|syn|synapse|connection)(class|category)|modality|relation(ship)?|interaction"
)
_ANIMAL = "(animal|dataset|specimen|individual|worm|sex|stage|reconstruction|series)(id|name)?"
_ALL_CHEMICAL = {"excitatory", "inhibitory", "exc", "inh", "monadic", "dyadic", "polyadic"}


def junction(
    table: Table, options: Options, columns: list[str]
) -> tuple[str, dict[str, bool]] | None:
    """The column that tells chemical from electrical, and whether each word means the latter."""
    if options.electrical:
        [(column, chosen), *more] = conditions.parse(
            table, "electrical", options.electrical
        ).items()
        if more:
            raise InputError(f"--electrical {options.electrical} must name a single column.")
        return column, {value: value in chosen for value in conditions.counts(table, column)}
    named = [column for column in table.matching(_CONTACT) if column in columns]
    for column in (*named, *columns):
        words, meanings = set(map(key, table.sample(column))), _meanings(column)
        told = words & meanings.keys()
        # Among other words, a short one may be the name of a region or a type.
        if told and (told == words or column in named or told - _SHORT):
            return column, meanings
    for column in named:
        words = set(map(key, conditions.counts(table, column, MOST_KINDS)))
        if "c" in words and words <= _LETTERS.keys():  # Without a c, e may be excitatory.
            return column, _LETTERS
        if words & _meanings(column).keys() - _SHORT:
            return column, _meanings(column)
    return None


def _meanings(column: str) -> dict[str, bool]:
    words = dict.fromkeys(CHEMICAL, False) | dict.fromkeys(ELECTRICAL, True)
    if (flag := words.get(key(column).removeprefix("is"))) is None:
        return words
    flags = {"true": flag, "yes": flag, "false": not flag, "no": not flag}
    # Under a plain `electrical`, numbers are weights.
    return flags | ({"1": flag, "0": not flag} if key(column).startswith("is") else {})


def summed_over(table: Table, options: Options) -> list[str]:
    """The columns whose values the user has said to add across."""
    if options.sum_over == "*":
        return table.header
    return [table.need(name) for name in options.sum_over.split(",")] if options.sum_over else []


def answered(table: Table, options: Options) -> list[str]:
    """The columns for which --only or --sum-over says what to do."""
    chosen = re.findall(r"(?:^|,)([^,=]+)=", options.only or "")
    return [*summed_over(table, options), *map(table.need, chosen)]


def counted(column: str) -> str | None:
    """chemical or electrical, if a column is named as the weight of that kind of contact."""
    name = re.sub("^(n|num|weight)(?=chem|elec|gap|gj)|(weight|count)?s?$", "", key(column))
    return "chemical" if name in CHEMICAL else "electrical" if name in ELECTRICAL else None


def is_signal(column: str) -> bool:
    """Whether a column names a molecule or an animal, so that rows are no single synapses."""
    return (
        re.fullmatch(rf"receptor|ligand|(neuro)?peptide|column\d+|{_ANIMAL}", key(column))
        is not None
    )


def is_id(column: str) -> bool:
    """Whether a column tells single synapses apart, by their id, place or size."""
    pattern = "(synapse|syn|edge|connector|contin|link)?(id|num|number)|.*position.*|size"
    return re.fullmatch(f"{pattern}|(pre|post|ctr)?[xyz](pre|post)?", key(column)) is not None


def refuse_mixed(table: Table, options: Options, columns: list[str]) -> None:
    """Ask about a column that is named as a kind of contact or of animal, and has a few values."""
    for column in table.matching(f"{_CONTACT}|{_ANIMAL}"):
        if column not in columns or column in answered(table, options):
            continue
        found = [value for value in conditions.counts(table, column, MOST_KINDS) if value]
        if set(map(key, found)) == {"undirected"} and not (options.kind or options.pre):
            raise InputError(
                f"{table.where} marks its edges as undirected. Give --as gap_junctions, or "
                "--as connections if the source of each is presynaptic."
            )
        if 1 < len(found) <= MOST_KINDS and not set(map(key, found)) <= _ALL_CHEMICAL:
            raise question(table, options, column, found)


def question(table: Table, options: Options, column: str, found: Collection[str]) -> InputError:
    """The error that asks what to do with the kinds of row in a column."""
    kinds = sorted(found)
    earlier = f"{options.only}," if options.only else ""
    one = " or ".join(conditions.written("only", earlier + column, kind) for kind in kinds[:3])
    summed = quoted(f"{options.sum_over},{column}" if options.sum_over else column)
    advice = f"Give {one} to read one kind, or --sum-over {summed} to add them up."
    if len(kinds) < 6 and not (
        options.kind or options.electrical or re.fullmatch(_ANIMAL, key(column))
    ):
        example = conditions.written("electrical", column, kinds[-1])
        advice += f" If one marks gap junctions, name it, as in {example}."
    return InputError(f"{table.where}: {column} sorts the rows into {listing(kinds)}. {advice}")


def symmetric(where: str) -> InputError:
    """The error that asks whether a symmetric table or matrix holds gap junctions."""
    return InputError(
        f"{where} is symmetric, as chemical synapses seldom are. Give --as gap_junctions, "
        "or --as connections to make each entry a connection."
    )


def all_electrical(where: str, name: str, options: Options) -> bool:
    """Whether a table or matrix with no column to say so holds gap junctions."""
    if options.kind not in (None, "matrix"):
        return options.kind == "gap_junctions"
    if key(name) in ("gapjunctions", "gapjunction", "electrical"):
        return True
    if counted(options.weight or "") == "electrical":
        return True
    if re.search(r"(?<![a-z])(gaps?|gj|elec|electrical)(?![a-z])|gapj", name.lower()):
        raise InputError(
            f"{where} is named as if it held gap junctions, and no column says so. "
            "Give --as gap_junctions or --as connections."
        )
    if found := re.search("neuropeptide|monoamine|extrasynaptic|contactome", name.lower()):
        raise InputError(
            f"{where} is named as if it held no synapses ({found[0]}). "
            "Give --as connections to load its entries as connections all the same."
        )
    return False
