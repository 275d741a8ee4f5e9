"""Neo4j's jars: downloaded once into the user's cache, each checked against its SHA-256."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bouton.errors import ServerError
from bouton.files import user_cache
from bouton.progress import log, track

PINS = Path(__file__).with_name("jars.txt")


def cache() -> Path:
    """The folder for this exact set of jars."""
    return user_cache() / f"neo4j-5.26-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:8]}"


def install() -> list[Path]:
    """Download the jars that are missing, and return them all."""
    from filelock import FileLock

    pins = dict(line.split() for line in PINS.read_text(encoding="utf-8").splitlines())
    folder = cache()
    jars = {path: folder / "lib" / Path(path).name for path in pins}
    if not all(jar.exists() for jar in jars.values()):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            _download([(path, pins[path], jar) for path, jar in jars.items() if not jar.exists()])
    return list(jars.values())


def _download(missing: list[tuple[str, str, Path]]) -> None:
    """A jar gets its name only once its checksum is right, so an interruption spoils nothing."""
    import pooch
    from jgo.constants import MAVEN_CENTRAL_URL

    repository = (os.environ.get("BOUTON_MAVEN_MIRROR") or MAVEN_CENTRAL_URL).rstrip("/")
    pooch.get_logger().setLevel("WARNING")

    def fetch(path: str, checksum: str, jar: Path) -> None:
        jar.parent.mkdir(exist_ok=True)
        try:
            pooch.retrieve(f"{repository}/{path}", checksum, jar.name, jar.parent)
        except (OSError, ValueError) as error:
            raise ServerError(
                f"Could not download Neo4j's {jar.name} into {jar.parent}: {error}\n"
                "Check the network and the free disk space, or set BOUTON_MAVEN_MIRROR to a Maven "
                "repository that this machine can reach. What was downloaded is kept."
            ) from error

    if missing:
        log.info("Downloading Neo4j 5.26 Community (138 MB, once) into %s", cache())
    with ThreadPoolExecutor(8) as pool:
        fetched = pool.map(lambda pin: fetch(*pin), missing)
        list(track(fetched, "Downloading Neo4j", len(missing)))
