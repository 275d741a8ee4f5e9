"""Telling whether anyone else has committed, while bouton commits too."""

import base64
import re

from bouton.errors import ServerError
from bouton.graph.connection import Connection

BOOKMARK = re.compile(rb"\x91\xcc\x10.{16}(?:([\x00-\x7f])|[\xc9-\xcb](.+))\x90", re.DOTALL)
"""A database's id and the number of its last transaction, in PackStream."""
TOKENS = "CALL db.stats.retrieve('TOKENS') YIELD data RETURN [key IN keys(data) | size(data[key])]"


def by_others(graph: Connection) -> object:
    """A value that stays equal only for as long as each new transaction is this connection's.

    Neo4j gives each new label, type and property key a transaction of its own, except that the
    new keys of one map share one, so bouton makes those beforehand. A server that
    does not tell these things gives a value that equals no other.
    """
    last = BOOKMARK.fullmatch(base64.b64decode(graph.revision().partition("FB:")[2]))
    try:
        tokens = sum(graph.rows(TOKENS)[0][0])
    except ServerError:
        return object()
    return int.from_bytes(last[1] or last[2]) - tokens - graph.commits if last else object()
