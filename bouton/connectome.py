"""The Python interface. Heavy modules are imported as they are needed, to keep commands quick."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bouton import jobs
from bouton.cypher import library
from bouton.errors import InputError
from bouton.graph.read.advice import advise
from bouton.methods import AnalysisMethods
from bouton.pipeline import writer
from bouton.pipeline.run import cluster
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace
from bouton.selector import Selector

if TYPE_CHECKING:
    import pandas as pd

    from bouton.pipeline.status import Status
    from bouton.pipeline.summary import Summary
    from bouton.report.document import Report
    from bouton.subgraph import Subgraph


class Connectome(AnalysisMethods):
    """A workspace and its database.

    Each analysis is a method, such as `polarity()`, whose keywords are the options of its
    command. It computes, writes back unless `write=False`, and returns the result. With
    `scheduler=ADDRESS`, its independent pieces go to a Dask cluster.
    """

    def __init__(self, workspace: str | os.PathLike[str] = ".") -> None:
        self.workspace = Workspace(Path(workspace))

    def load(
        self,
        *sources: Any,
        add: bool = False,
        replace: bool = False,
        force: bool = False,
        **options: Any,
    ) -> Summary:
        """Load files, URLs, DataFrames, arrays or NetworkX graphs, and keep results current.

        `options` are those of `bouton.loaders.Options`. With `add`, connections are summed with
        those already there. With `replace`, these sources take the place of all others, after a
        backup. With `force`, a removal may take along what people added.
        """
        from bouton.loaders import Options
        from bouton.pipeline import refresh

        given = [each for item in sources for each in (item if isinstance(item, list) else [item])]
        if not given:
            raise InputError("Name at least one file to load.")
        entry = config.entry(config.parse(Options, options, "load")) | (
            {"add": True} if add else {}
        )
        backup = self.backup if replace else None
        return refresh.load(self.workspace, given, entry, force=force, backup=backup)

    def query(self, query: str, /, *, write: bool = False, **parameters: Any) -> pd.DataFrame:
        """Run Cypher, or a query of the library by its name. It is read-only without `write`."""
        from bouton.graph.read.values import frame

        return frame(*self.records(query, parameters, write=write))

    def records(
        self, query: str, parameters: dict[str, Any], *, write: bool = False
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        """As `query`, but give the column names and the driver's own records."""
        named = library.find(query) if library.is_name(query) else None
        cypher, bound = (named.cypher, named.bind(parameters)) if named else (query, parameters)
        writer.before_reading(self.workspace)
        if write:
            return writer.edit(self.workspace, cypher, bound)
        keys, rows = self.workspace.graph.ask(cypher, bound, warn=not named)
        if named:
            advise(self.workspace.graph, parameters, bound, len(rows))
        return keys, rows

    def subgraph(
        self,
        *,
        cell_properties: Sequence[str] = ("type", "side"),
        properties: Sequence[str] = (),
        **selection: Any,
    ) -> Subgraph:
        """The cells and connections that the keywords of `bouton.selector.Selector` choose.

        `properties` names numeric properties of connections to bring along, such as `sign`.
        """
        selector = config.parse(Selector, selection, "subgraph")
        writer.before_reading(self.workspace)
        return self.workspace.graph.subgraph(
            selector, cell_properties=_several(cell_properties), properties=_several(properties)
        )

    def analyse(
        self,
        name: str,
        /,
        *arguments: Any,
        write: bool = True,
        scheduler: str | None = None,
        **parameters: Any,
    ) -> Any:
        """Run the analysis `name`. Positional arguments are those of its command."""
        from bouton.pipeline.run import running
        from bouton.pipeline.run.analysis import Analysis

        if arguments:
            positional = jobs.find(name).Parameters.__match_args__
            if not positional:
                raise InputError(f"{name} takes its options by keyword.")
            if positional[0] in parameters:
                raise InputError(f"{name} was given {positional[0]} twice.")
            parameters[positional[0]] = arguments if arguments[1:] else arguments[0]
        analysis = Analysis.parse(self.workspace, name, parameters)
        with cluster.using(scheduler):
            return running.run(analysis, write=write)

    def results(self, name: str | None = None) -> list[tuple[Any, Any]]:
        """The run and the result of each analysis that the graph holds, oldest first."""
        from bouton.pipeline.run import running

        if name is not None:
            jobs.find(name)
        return list(running.results(self.workspace, name))

    def report(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        around: str | None = None,
        force: bool = False,
    ) -> Report:
        """Write the figures of every result to one HTML file: by default, report.html here.

        `around` adds the signed network around that neuron. Only `force` replaces a file that is
        not a report.
        """
        from bouton.report import document

        root, stored = self.workspace.root, self.results()
        path = Path(file).expanduser().resolve() if file else root / "report.html"
        return document.write(path, root.name, self.workspace.graph, stored, around, force)

    def export(
        self,
        file: str | os.PathLike[str],
        *,
        result: str | None = None,
        table: str | None = None,
        query: str | None = None,
        parameters: dict[str, Any] | None = None,
        unsigned: int = 0,
        force: bool = False,
        **selection: Any,
    ) -> list[Path]:
        """Write .csv, .csv.gz, .parquet, .graphml or .npz, and return the paths of the files.

        It writes a `table` of the `result` of an analysis, the rows of a `query`, or else what
        the keywords of `bouton.selector.Selector` choose. In .npz, a connection with no sign gets
        the sign `unsigned`. Only `force` replaces a file.
        """
        from bouton.export.exporting import Export, Selection

        export = Export(Path(file).expanduser(), force, unsigned)
        selector = config.parse(Selection, selection, "export")
        if (result is not None) + (query is not None) + (selector != Selection()) > 1:
            raise InputError("Export one thing at a time: a result, a query or a selection.")
        if (table and not result) or (parameters and not query):
            raise InputError("A table goes with a result, and parameters go with a query.")
        if result is not None:
            stored = self.results(result if result in jobs.names() else None)
            return export.result(stored, result, table)
        if query is not None:
            from bouton.graph.read.values import frame

            return export.frame(frame(*self.records(query, parameters or {})))
        writer.before_reading(self.workspace)
        with self.workspace.locked():
            return export.selection(self.workspace.graph, selector)

    def refresh(
        self, *, dry_run: bool = False, force: bool = False, scheduler: str | None = None
    ) -> Summary:
        """Apply what changed in bouton.toml and its sources, and rerun what that touches."""
        from bouton.pipeline import refresh

        with cluster.using(scheduler):
            return refresh.refresh(self.workspace, force=force, dry_run=dry_run)

    def status(self) -> Status:
        """What is loaded, what is stale, and the latest runs."""
        from bouton.pipeline import status

        return status.status(self.workspace)

    def backup(self, file: str | os.PathLike[str] | None = None) -> Path:
        """Write the database and the workspace's tables to one file, and return its path."""
        from bouton.pipeline.workspace import backup

        return backup.backup(self.workspace, Path(file) if file else None)

    def restore(self, file: str | os.PathLike[str], *, force: bool = False) -> Path | None:
        """Go back to a backup. What this replaces is kept in a new one, whose path is returned.

        A database on your own server is replaced only with `force`, unless it is empty.
        """
        from bouton.pipeline.workspace import restore

        return restore.restore(self.workspace, Path(file), force=force)

    def info(self) -> dict[str, Any]:
        """How other clients connect. This starts the managed server, whose ports can change."""
        address, own = self.workspace.graph.address, self.workspace.external_server
        return {
            "uri": address.uri,
            "username": address.username,
            "password": None if own else address.password,
            "database": address.database,
            "browser": None if own else self.workspace.server.access.browser,
            "managed": not own,
        }

    def stop(self) -> bool:
        """Stop the managed server, once no writer is at work. Say whether it was running."""
        self.close()
        if self.workspace.external_server or not self.workspace.server.home.exists():
            return False
        with self.workspace.locked():
            return self.workspace.server.stop()

    def close(self) -> None:
        """Disconnect. The managed server keeps running, for the next command, until `stop()`."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        del arguments["self"]
        for key in jobs.find(name).Parameters.__match_args__:
            if more := arguments.pop(f"more_{key}"):
                arguments[key] = [arguments[key], *more]
        return self.analyse(name, **arguments)

    if not TYPE_CHECKING:  # with it in sight, mypy would accept any misspelled method

        def __getattr__(self, name: str) -> Callable[..., Any]:
            """The method of an analysis that another package adds."""
            if name not in jobs.names():
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            from bouton.jobs._signature import documented

            return documented(name, lambda *given, **named: self.analyse(name, *given, **named))

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *jobs.names()})

    def __repr__(self) -> str:
        return f"bouton.open({str(self.workspace.root)!r})"


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
