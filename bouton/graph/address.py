"""Where a Neo4j is, and how to sign in."""

import os
from dataclasses import dataclass, field

from bouton.server.process import Server
from bouton.server.settings import USERNAME


@dataclass(frozen=True)
class Address:
    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None

    @classmethod
    def from_environment(cls) -> "Address | None":
        """The user's own server, if NEO4J_URI names one."""
        if not (uri := os.environ.get("NEO4J_URI")):
            return None
        return cls(
            uri,
            os.environ.get("NEO4J_USERNAME") or "neo4j",
            os.environ.get("NEO4J_PASSWORD") or None,
            os.environ.get("NEO4J_DATABASE") or None,
        )

    @classmethod
    def of(cls, server: Server) -> "Address":
        access = server.access
        return cls(access.uri, USERNAME, access.password, "neo4j")
