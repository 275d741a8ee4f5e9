"""Where a Neo4j is, and how to sign in."""

import os
from dataclasses import dataclass, field
from urllib.parse import unquote

from bouton.server.process import Server
from bouton.server.settings import USERNAME

MANAGED = "managed"
"""In place of a URI: the workspace's own server, whatever NEO4J_URI says."""


@dataclass(frozen=True)
class Address:
    """A Neo4j server, an account on it, and one of its databases: by default, its default one."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    server: Server | None = field(default=None, repr=False, compare=False)
    """The managed server, if that is what this address leads to."""

    @classmethod
    def chosen(cls, server: "str | Address | None" = None) -> "Address | None":
        """The user's own server, or None for the managed one.

        `server` is an `Address`, a URI such as `neo4j://user:password@host:7687/database`, or
        "managed". By default it is NEO4J_URI. What a URI leaves out comes from NEO4J_USERNAME,
        NEO4J_PASSWORD and NEO4J_DATABASE, unless NEO4J_URI shows that they are another server's.

        >>> Address.chosen("neo4j://ann:secret@localhost:7687/fly")
        Address(uri='neo4j://localhost:7687', username='ann', database='fly')
        """
        if isinstance(server, Address):
            return server
        named = os.environ.get("NEO4J_URI")
        if not (given := server or named) or given == MANAGED:
            return None
        scheme, separator, rest = given.partition("://") if "://" in given else ("", "", given)
        sign_in, _, rest = rest.rpartition("@")
        place, question, routing = rest.partition("?")
        host, _, database = place.partition("/")
        username, _, password = map(unquote, sign_in.partition(":"))
        variables = os.environ if not named or named == given else {}
        return cls(
            f"{scheme}{separator}{host}{question}{routing}",
            username or variables.get("NEO4J_USERNAME") or "neo4j",
            password or variables.get("NEO4J_PASSWORD") or None,
            database or variables.get("NEO4J_DATABASE") or None,
        )

    @classmethod
    def of(cls, server: Server) -> "Address":
        access = server.access
        return cls(access.uri, USERNAME, access.password, "neo4j", server)
