"""One call of the Python interface, and the command that gives the same."""

import json
import logging
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from bouton import jobs
from bouton.connectome import Connectome
from bouton.cypher import browser, library
from bouton.graph.read import advice
from bouton.graph.read.values import frame
from bouton.progress import log

MOST_ROWS = 200_000
"""The most rows that Cypher from the box may give."""
NO_LIMIT = 10**9

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@dataclass(frozen=True)
class Answer:
    result: Any
    """A DataFrame, or what an analysis or `status` returns."""
    warnings: tuple[str, ...]
    cut: bool
    """Whether a query's default `limit` left rows out."""

    @property
    def table(self) -> pd.DataFrame:
        return self.result if isinstance(self.result, pd.DataFrame) else self.result.table

    @property
    def rows(self) -> list[dict[str, Any]]:
        return plain_rows(self.table)

    @property
    def prose(self) -> str:
        """What an analysis's command prints beside its tables."""
        first, *rest = str(self.result).split("\n\n")
        remarks = [text for text in rest if "\n-" not in text and not text.endswith(":")]
        return " ".join([re.sub(":$", ".", first), *remarks]).replace("\n", " ")


def plain_rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows as Python's own values, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


@dataclass(frozen=True)
class Call:
    kind: Literal["query", "cypher", "analysis", "search", "status"]
    text: str = ""
    """The query's or analysis's name, the Cypher, or what to search for."""
    options: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def query(cls, name: str, /, **parameters: Any) -> Self:
        """A query of the library. A parameter that is None or empty is left at its default."""
        return cls("query", name, _given(parameters))

    @classmethod
    def analysis(cls, name: str, /, **options: Any) -> Self:
        return cls("analysis", name, _given(options))

    def whole(self) -> Self:
        """The same without a query's default `limit`. One that was asked for stays."""
        if self.kind != "query" or "limit" in dict(self.options):
            return self
        if "limit" not in [each.name for each in library.find(self.text).parameters]:
            return self
        return replace(self, options=(*self.options, ("limit", NO_LIMIT)))

    def drawing(self) -> Self:
        """The same with the option that saves its figures, if it has one."""
        if self.kind != "analysis" or not jobs.is_question(jobs.find(self.text)):
            return self
        return replace(self, options=(*self.options, ("out", f"{self.text}.svg")))

    def answer(self, connectome: Connectome) -> Answer:
        with _noting() as notes:
            result = self._result(connectome)
        warnings = [note for note in notes if not note.startswith(advice.CUT)]
        return Answer(result, tuple(warnings), cut=len(warnings) < len(notes))

    def _result(self, connectome: Connectome) -> Any:
        match self.kind:
            case "analysis":
                return connectome.analyse(self.text, write=False, **self._keywords)
            case "search":
                return connectome.search(self.text)
            case "status":
                return connectome.status(**self._keywords)
        return frame(*connectome.records(self.text, self._keywords, most_rows=MOST_ROWS))

    def spellings(self, workspace: Path) -> dict[str, str]:
        """The same as a command, in Python and in Cypher, as far as each exists."""
        spellings = {}
        if words := self._command():
            spellings["Command"] = shlex.join(["bouton", "-C", str(workspace), *words])
        spellings["Python"] = f"bouton.open({str(workspace)!r}, read_only=True).{self._python()}"
        if self.kind == "query":
            spellings["Cypher"] = self._cypher()
        return spellings

    @property
    def _keywords(self) -> dict[str, Any]:
        return {key: list(v) if isinstance(v, tuple) else v for key, v in self.options}

    def _command(self) -> list[str]:
        flags = [word for key, value in self.options for word in _as_flags(key, value)]
        match self.kind:
            case "query" | "cypher":
                pairs = [f"{key}={_as_parameter(value)}" for key, value in self.options]
                return ["query", self.text, *pairs]
            case "analysis":
                return [self.text, *flags, *["--no-write"] * (self.text == "strengths")]
        return ["status", *flags] if self.kind == "status" else []

    def _python(self) -> str:
        keywords = [f"{key}={value!r}" for key, value in self._keywords.items()]
        if self.kind == "analysis":
            return (
                f"{self.text}({', '.join(keywords + ['write=False'] * (self.text == 'strengths'))})"
            )
        method = "query" if self.kind == "cypher" else self.kind
        return f"{method}({', '.join([repr(self.text), *keywords] if self.text else keywords)})"

    def _cypher(self) -> str:
        query = library.find(self.text)
        return browser.filled(query.cypher, query.bind(self._keywords))


def _given(options: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple(
        (key, tuple(value) if isinstance(value, list) else value)
        for key, value in options.items()
        if value not in (None, "", [], ())
    )


def _as_parameter(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    plain = not any("," in word or word.startswith("[") for word in value)
    return ",".join(value) if plain else json.dumps(value, ensure_ascii=False)


def _as_flags(key: str, value: Any) -> list[str]:
    flag = key.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    words = [str(word) for word in (value if isinstance(value, tuple) else [value])]
    if any(word.startswith("-") for word in words):
        return [f"--{flag}={word}" for word in words]
    return [f"--{flag}", *words]


@contextmanager
def _noting() -> Iterator[list[str]]:
    """Collect this thread's warnings, which then go to the page and not to the terminal."""
    log.addFilter(_keep_note)
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def _keep_note(record: logging.LogRecord) -> bool:
    notes = _notes.get()
    if notes is None or record.levelno < logging.WARNING:
        return True
    notes.append(record.getMessage())
    return False
