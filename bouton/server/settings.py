"""A server's password, ports and configuration."""

import hashlib
import json
import secrets
import socket
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from bouton.files import write_atomically
from bouton.memory import megabytes
from bouton.server import browser

HOST = "127.0.0.1"
USERNAME = "neo4j"


@dataclass(frozen=True)
class Access:
    password: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)
    bolt: int = 0
    http: int = 0
    home: str = ""
    """The folder of the server that got these ports."""

    @classmethod
    def read(cls, home: Path) -> "Access":
        file = home / "access.json"
        return cls(**json.loads(file.read_bytes())) if file.exists() else cls()

    def write(self, home: Path) -> None:
        write_atomically(home / "access.json", json.dumps(asdict(self) | {"home": str(home)}))

    def apart_from_original(self, home: Path) -> "Access":
        """A copy gives up its ports, lest it answer the clients of the folder that it came from."""
        with suppress(OSError):
            if self.home and not home.samefile(self.home):
                original = Access.read(Path(self.home))
                if (original.password, original.bolt) == (self.password, self.bolt):
                    return replace(self, bolt=0, http=0)
        return self

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.bolt}"

    @property
    def browser(self) -> str:
        return f"http://{HOST}:{self.http}/browser/"

    def on_free_ports(self) -> "Access":
        """Keep the last ports if they are free, so that saved addresses go on working."""
        with ExitStack() as held:

            def free(port: int) -> int:
                try:
                    return held.enter_context(socket.create_server((HOST, port))).getsockname()[1]
                except OSError:
                    return held.enter_context(socket.create_server((HOST, 0))).getsockname()[1]

            return replace(self, bolt=free(self.bolt), http=free(self.http))


def configure(home: Path, access: Access) -> None:
    """Write everything that Neo4j reads as it starts. Lines of conf/local.conf override ours."""
    settings = {
        "server.default_listen_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"{HOST}:{access.bolt}",
        "server.bolt.advertised_address": f"{HOST}:{access.bolt}",
        "server.http.enabled": "true",
        "server.http.listen_address": f"{HOST}:{access.http}",
        "server.http.advertised_address": f"{HOST}:{access.http}",
        "server.directories.import": "import",
        "server.memory.pagecache.size": f"{megabytes(1 / 9, 256)}m",
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "db.transaction.monitor.check.interval": "250ms",  # how late a time limit can be
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.size": "64m",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        **browser.settings(HOST, access.bolt, access.http),
    }
    local = home / "conf/local.conf"
    for line in local.read_text(encoding="utf-8-sig").splitlines() if local.exists() else []:
        if "=" in line and not line.lstrip().startswith("#"):
            key, _, value = line.partition("=")
            settings[key.strip()] = value.strip()
    access.write(home)
    write_atomically(home / "conf/neo4j.conf", "".join(f"{k}={v}\n" for k, v in settings.items()))
    write_atomically(home / "data/dbms/auth.ini", _initial_user(access.password))


def _initial_user(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes, with no password among arguments."""
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{rounds}:\n"
