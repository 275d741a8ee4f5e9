"""Where notes and errors go: to standard error as text, and with --log to a file as JSON."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bouton.files import expanded
from bouton.progress import log

STDERR = Path("-")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from bouton.text import to_json

        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "pid": record.process,
            "level": record.levelname.lower(),
            **getattr(record, "fields", {"event": "message", "message": _discreet(record)}),
        }
        return to_json(line)


def _discreet(record: logging.LogRecord) -> str:
    """The message and any traceback, without the password, or a URL's user and query."""
    text = logging.Formatter().format(record)
    if password := os.environ.get("NEO4J_PASSWORD"):
        text = text.replace(password, "***")
    return re.sub(r"(://)(?:\S*@)?([^\s?]*)(?:\?(?![0-9a-f]{8}[:.,]?(?!\S))\S*)?", r"\1\2", text)


def event(name: str, **fields: Any) -> None:
    """Write a line that only the JSON log has."""
    log.info(name, extra={"fields": {"event": name, **fields}})


@contextmanager
def to_stderr() -> Iterator[None]:
    """Begin with text alone, and at the end close whatever `to_file` opened."""
    before, level = log.handlers[:], log.level
    text = logging.StreamHandler()
    text.name = "text"
    text.addFilter(lambda record: not hasattr(record, "fields"))
    log.addHandler(text)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        for handler in set(log.handlers) - set(before):
            log.removeHandler(handler)
            handler.close()
        log.setLevel(level)


def to_file(file: Path) -> None:
    """Append JSON to a file. With `-`, it takes the place of the text."""
    handler: logging.Handler
    if file == STDERR:
        log.handlers = [each for each in log.handlers if each.name != "text"]
        handler = logging.StreamHandler()
    else:
        handler = logging.FileHandler(expanded(file), encoding="utf-8")
    handler.setFormatter(JsonLines())
    log.addHandler(handler)
