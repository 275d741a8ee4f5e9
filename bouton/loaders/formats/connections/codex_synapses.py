"""Codex's synapse table, whose column names hold the first nine digits of every id."""

from bouton.errors import InputError
from bouton.loaders import edges
from bouton.loaders.containers.table import Table, key
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def _ends(table: Table) -> list[str]:
    return [*table.matching(r"prerootid\d{9}"), *table.matching(r"postrootid\d{9}")]


def claims(table: Table, options: Options) -> bool:
    return len(_ends(table)) == 2


def read(table: Table, options: Options, out: Output) -> None:
    pre, post = _ends(table)
    if key(pre)[-9:] != key(post)[-9:]:
        raise InputError(f"{table.where}: the columns {pre} and {post} are of different datasets.")
    layout = edges.layout(table, options, pre, post, published=True)
    layout.id_offset = int(key(pre)[-9:]) * 10**9
    out.identify("Codex synapse table")
    edges.read(table, layout, out)
