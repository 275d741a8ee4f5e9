"""Answers for many pages at once, each kept for as long as the graph stays as it is."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from flask import current_app, g, request

from bouton.connectome import Connectome
from bouton.errors import ServerError
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.worker import Worker
from bouton.graph.address import Address
from bouton.pipeline.reading import EDITED

T = TypeVar("T")

MOST_KEPT = {"query": 64, "cypher": 4, "analysis": 8}
"""How many answers of each kind are kept, so that sorting and paging ask nothing again."""
ANALYSIS_FACTOR = 10
"""An analysis may take this many times as long as a query."""


class Cell(NamedTuple):
    type: str | None
    side: str | None


class Known(NamedTuple):
    """Those of some words that are cells' names, and those that are types."""

    cells: dict[str, Cell]
    types: set[str]

    def described(self, name: str) -> str:
        """A numeric id says nothing, so its type and side follow it."""
        facts = ", ".join(filter(None, self.cells.get(name, ()))) if name.isdigit() else ""
        return f"{name} ({facts})" if facts else name


class Reader:
    """The workspace, opened read-only. A `Connectome` serves one thread, so there are several."""

    def __init__(self, workspace: Path, server: Address | None, timeout: float) -> None:
        self._open = partial(
            Connectome, workspace, server=server or "managed", read_only=True, timeout=timeout
        )
        self._searcher, self._searching = self._open(), threading.Lock()
        """One for all searches, since it keeps the list of names."""
        self.root = self._searcher.workspace.root
        self._idle: list[Connectome] = []
        self._worker = Worker(self._open, ANALYSIS_FACTOR * timeout)
        self._kept: dict[str, OrderedDict[Any, Answer]] = {k: OrderedDict() for k in MOST_KEPT}
        self._keeping = threading.Lock()

    def state(self) -> str | None:
        """Text that changes when the graph does."""
        with self._borrowed() as connectome:
            return _patiently(connectome, lambda: connectome.workspace.graph.kept.state())

    def answer(
        self, call: Call, state: str | None = None, abandoned: Callable[[], bool] = bool
    ) -> Answer:
        """Make a call, unless its answer is kept from the same `state` of the graph."""
        if state is None or call.kind not in MOST_KEPT:
            return self._fresh(call, abandoned)
        kept, key = self._kept[call.kind], (state, call)
        answer = kept.get(key) or self._fresh(call, abandoned)
        with self._keeping:
            kept[key] = answer
            kept.move_to_end(key)
            if len(kept) > MOST_KEPT[call.kind]:
                kept.popitem(last=False)
        return answer

    def _fresh(self, call: Call, abandoned: Callable[[], bool]) -> Answer:
        if call.kind == "analysis":
            return self._worker.answer(call, abandoned)
        if call.kind == "search":
            with self._searching:
                return _patiently(self._searcher, lambda: call.answer(self._searcher))
        with self._borrowed() as connectome:
            return _patiently(connectome, lambda: call.answer(connectome))

    @contextmanager
    def _borrowed(self) -> Iterator[Connectome]:
        with self._keeping:
            connectome = self._idle.pop() if self._idle else self._open()
        try:
            yield connectome
        finally:
            self._idle.append(connectome)

    def close(self) -> None:
        self._worker.close()
        for connectome in [self._searcher, *self._idle]:
            connectome.close()


def _patiently(connectome: Connectome, read: Callable[[], T]) -> T:
    """If Neo4j was restarted in the middle, connect anew and read once more."""
    try:
        return read()
    except ServerError:
        connectome.close()
        return read()


def reader() -> Reader:
    """That of the explorer which serves the present request."""
    return current_app.extensions["reader"]


def ask(call: Call) -> Answer:
    """The answer to a call, for the present request."""
    asked = g.get("asked", {}).get(call)
    answer = asked.result() if asked else _asker(call)()
    g.setdefault("warnings", []).extend(answer.warnings)
    return answer


def ask_together(calls: Sequence[Call]) -> list[Answer]:
    """Have Neo4j work on several queries at once. Those that fail do so when `ask` gets to them."""
    with ThreadPoolExecutor() as pool:
        g.asked = {call: pool.submit(_asker(call)) for call in calls}
    return [each.result() for each in g.asked.values() if not each.exception()]


def _asker(call: Call) -> Callable[[], Answer]:
    if "state" not in g and call.kind in MOST_KEPT:
        g.state = reader().state()
    abandoned = request.environ.get("waitress.client_disconnected", bool)
    return partial(reader().answer, call, g.get("state"), abandoned)


def warnings() -> list[str]:
    """Those that came with the present request's answers, each once."""
    stale = f"{EDITED} its results were checked. `bouton refresh` redoes those that are stale."
    texts = [stale if text.startswith(EDITED) else text for text in g.get("warnings", [])]
    return list(dict.fromkeys(texts))


def look_up(words: Iterable[str]) -> Known:
    """Find out which of some words are cells and types."""
    if not (words := sorted(set(words))):
        return Known({}, set())
    rows = reader().answer(Call.query("look-up", words=words)).rows
    return Known(
        {row["name"]: Cell(row["type"], row["side"]) for row in rows if row["kind"] == "cell"},
        {row["name"] for row in rows if row["kind"] == "type"},
    )
