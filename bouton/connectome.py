"""The Python interface. Heavy modules are imported as they are needed, to keep commands quick."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, cast

from bouton import jobs
from bouton.cypher import library
from bouton.errors import InputError
from bouton.files import expanded
from bouton.graph.read import advice
from bouton.methods import AnalysisMethods
from bouton.pipeline import editing
from bouton.pipeline.reading import before_reading
from bouton.pipeline.run import cluster
from bouton.pipeline.workspace import config, control
from bouton.pipeline.workspace.folder import Workspace
from bouton.selector import Selection, Selector

if TYPE_CHECKING:
    import pandas as pd

    from bouton.graph.address import Address
    from bouton.pipeline.status import Status
    from bouton.pipeline.summary import Summary
    from bouton.report.page.document import Report
    from bouton.subgraph import Subgraph


class Connectome(AnalysisMethods):
    """A connectome: a workspace folder and its database. `bouton.open` gives one.

    Each analysis is a method, such as `polarity()`, whose keywords are the options of its
    command. It computes, writes back unless `write=False`, and returns the result.

    Examples
    --------
    >>> worm.query("MATCH (n:Neuron) WHERE n.type = 'AVA' RETURN count(n) AS cells")
       cells
    0      2
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".",
        *,
        server: str | Address | None = None,
        read_only: bool = False,
        timeout: float | None = None,
    ) -> None:
        if timeout is not None and not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a number of seconds above 0, not {timeout}.")
        self.workspace = Workspace(Path(workspace), server=server, read_only=read_only)
        self.timeout = timeout
        """The most seconds that a query which only reads may take."""

    def load(
        self,
        *sources: Any,
        add: bool = False,
        prefer: bool = False,
        replace: bool = False,
        force: bool = False,
        **options: Any,
    ) -> Summary:
        """Load files, URLs, DataFrames, arrays or NetworkX graphs, and keep results current.

        Parameters
        ----------
        *sources
            What to load. Data from Python is saved under sources/, for `refresh` to read.
        add
            Sum the connections with those that are already there.
        prefer
            Where other tables give a cell another value, have these win.
        replace
            Have these sources take the place of all others, after a backup.
        force
            Go on, after a backup, even if much of the graph or anything of a person's would go.
        **options
            How to read the sources: the fields of `bouton.loaders.Options`.

        Returns
        -------
        Summary
            What was read, and what changed in the graph.

        Examples
        --------
        >>> worm.load("connections.csv", "neurons.csv", species="worm")  # doctest: +SKIP
        """
        self.workspace.require_writable()
        from bouton.loaders import Options
        from bouton.pipeline.adding import add_sources

        given = [each for item in sources for each in (item if isinstance(item, list) else [item])]
        if not given:
            raise InputError("Name at least one file to load.")
        entry = config.entry(config.parse(Options, options, "load"))
        entry |= {flag: True for flag, is_set in (("add", add), ("prefer", prefer)) if is_set}
        return add_sources(self.workspace, given, entry, force=force, start_over=replace)

    def query(self, query: str, /, *, write: bool = False, **parameters: Any) -> pd.DataFrame:
        """Run Cypher, or a query of the library.

        Parameters
        ----------
        query
            Cypher, or the name of a query that `bouton query` lists.
        write
            Let the query change the graph. Results that this outdates are computed again.
        **parameters
            The values of the query's `$parameters`.

        Returns
        -------
        pandas.DataFrame
            Nodes and relationships are dicts, and integers stay exact beside nulls.

        Examples
        --------
        >>> worm.query("MATCH (n:Neuron {name: $name}) RETURN n.type AS type", name="AVAL")
          type
        0  AVA
        """
        from bouton.graph.read.values import frame

        return frame(*self.records(query, parameters, write=write))

    def records(
        self,
        query: str,
        parameters: dict[str, Any],
        *,
        write: bool = False,
        most_rows: int | None = None,
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        """As `query`, but give the column names and the driver's own records.

        Cypher that only reads is ended with a `TooLargeError` once it gives over `most_rows`.
        """
        if write:
            self.workspace.require_writable()
        named = library.find(query) if library.is_name(query) else None
        cypher, bound = (named.cypher, named.bind(parameters)) if named else (query, parameters)
        before_reading(self.workspace, "" if write else cypher)
        if named:
            return advice.answer(self.workspace.graph, named, parameters, bound, self.timeout)
        if write:
            return editing.edit(self.workspace, cypher, bound)
        graph = self.workspace.graph
        return graph.ask(cypher, bound, warn=True, timeout=self.timeout, most_rows=most_rows)

    def search(self, text: str | int) -> pd.DataFrame:
        """Find cells and types from a part of their name, in any case.

        Parameters
        ----------
        text
            A part of a name, an id or a type; a wildcard such as `LC10*`; or several whole names.

        Returns
        -------
        pandas.DataFrame
            `kind` (cell or type), `name`, `type`, `side`, the number of `cells`, and how well they
            `match`. The best come first, and among equals types come before cells.

        Examples
        --------
        >>> worm.search("ava")["name"].tolist()
        ['AVA', 'AVAL', 'AVAR']
        """
        from bouton.graph.read.search import search

        return search(self.workspace.graph, str(text))

    def subgraph(
        self,
        *,
        cell_properties: Sequence[str] = ("type", "side"),
        properties: Sequence[str] = (),
        **selection: Unpack[Selection],
    ) -> Subgraph:
        """Bring a part of the connectome into memory.

        Parameters
        ----------
        cell_properties
            The properties of cells to bring along, as columns of `cells`.
        properties
            The numeric properties of connections to bring along.
        **selection
            `types`, `names`, `side`, `where`, `region`, `min_weight`, `sign` and `connections`,
            as for an analysis. With none, it is every cell and chemical connection.

        Returns
        -------
        Subgraph
            With `names`, `matrix`, `signed_matrix`, `input_shares`, `to_frame()` and more.

        Examples
        --------
        >>> part = worm.subgraph(types=["AVA", "PVC"], min_weight=5)
        >>> part.names
        ['AVAL', 'AVAR', 'PVCL', 'PVCR']
        >>> part.matrix.shape
        (4, 4)
        """
        from bouton.graph.read import signs_and_totals

        selector = config.parse(Selector, dict(selection), "subgraph")
        before_reading(self.workspace, " ".join([*selector.reads(), *_several(properties)]))
        part = self.workspace.graph.subgraph(
            selector, cell_properties=_several(cell_properties), properties=_several(properties)
        )
        return part.reading_later(
            lambda part, name: signs_and_totals.read(self.workspace.graph, selector, part, name)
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
        """Run an analysis by its name, as its own method does.

        Parameters
        ----------
        name
            The analysis: one of bouton's, or one that an installed package adds.
        *arguments, write, scheduler, **parameters
            As for that method.

        Returns
        -------
        The analysis's result.

        Examples
        --------
        >>> worm.analyse("cliques", order=2, min_weight=10, write=False).table["order"].max()
        np.int64(2)
        """
        job, write_file = jobs.find(name), None
        if jobs.is_question(job):
            write &= parameters.get("save") is not None
            out, force = parameters.pop("out", None), parameters.pop("force", False)
            if out is not None:
                from bouton import answers

                write_file = answers.writer(name, expanded(out), force)
        if write:
            self.workspace.require_writable("An analysis needs write=False.")
        from bouton.pipeline.run import others, running
        from bouton.pipeline.run.analysis import Analysis

        if arguments:
            positional = job.Parameters.__match_args__
            if not positional:
                raise InputError(f"{name} takes its options by keyword.")
            if positional[0] in parameters:
                raise InputError(f"{name} was given {positional[0]} twice.")
            parameters[positional[0]] = arguments if arguments[1:] else arguments[0]
        asked = {key: parameters.pop(key, None) for key in getattr(job, "NOT_STORED", ())}
        analysis = Analysis.parse(self.workspace, name, others.as_words(job, parameters))
        with cluster.using(scheduler):
            result = running.run(analysis, write=write)
        if write_file:
            write_file(result)
        return cast("Any", job).afterwards(result, **asked) if any(asked.values()) else result

    def results(self, name: str | None = None) -> list[tuple[Any, Any]]:
        """The results that the graph holds, without computing any that is current.

        Parameters
        ----------
        name
            Only those of this analysis.

        Returns
        -------
        list of (run, result)
            Oldest first. A run has `id`, `analysis` and `parameters`.

        Examples
        --------
        >>> [result.table for run, result in worm.results("polarity")]
        []
        """
        from bouton.pipeline.run import running

        if name is not None:
            jobs.find(name)
        return list(running.results(self.workspace, name))

    def report(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        around: str | int | None = None,
        types: str | Sequence[str] = (),
        look_up: bool = True,
        force: bool = False,
    ) -> Report:
        """Write the figures of every result to one HTML file.

        Parameters
        ----------
        file
            By default, report.html in the workspace.
        around
            Add the signed network around this cell or type. If the connectome is too large to
            carry, these cells can still be looked up.
        types
            The types that the figures of strengths draw and overlay. By default, those with the
            most strong partners.
        look_up
            Carry every connection, so that the reader can look up any cell.
        force
            Replace a file that is not a report.

        Returns
        -------
        Report
            Where the file is, and its figures.

        Examples
        --------
        >>> worm.report("worm.html", around="AVAL")  # doctest: +SKIP
        """
        from bouton.report.page import document

        root, stored = self.workspace.root, self.results()
        path = expanded(file).resolve() if file else root / "report.html"
        return document.write(
            path,
            root.name,
            self.workspace.graph,
            stored,
            around=None if around is None else str(around),
            types=[types] if isinstance(types, str) else list(types),
            look_up=look_up,
            force=force,
        )

    def export(
        self,
        file: str | os.PathLike[str],
        *,
        result: str | None = None,
        table: str | None = None,
        query: str | None = None,
        parameters: dict[str, Any] | None = None,
        by: Literal["cell", "type"] = "cell",
        unsigned: int = 0,
        force: bool = False,
        **selection: Unpack[Selection],
    ) -> list[Path]:
        """Write a selection, a result or the rows of a query to a file.

        Parameters
        ----------
        file
            Its ending gives the format: .csv, .csv.gz, .parquet, .graphml or .npz.
        result, table
            The analysis, or the start of a run's id, and which of its `tables()`.
        query, parameters
            Cypher or a query of the library, and the values of its `$parameters`.
        by
            With "type", write the signed table of the selection's connections from type to type.
        unsigned
            In .npz, the sign of a connection that has none: 0, 1 or -1.
        force
            Replace a file that exists.
        **selection
            As for `subgraph`, but with gap junctions unless `connections` says otherwise.

        Returns
        -------
        list of Path
            The files written. A selection's cells go in a table beside its connections.

        Examples
        --------
        >>> [file.name for file in worm.export("ava.graphml", types="AVA")]
        ['ava.graphml']
        """
        from bouton.export.exporting import Export, ExportSelector

        export = Export(expanded(file), force, unsigned)
        selector = config.parse(ExportSelector, dict(selection), "export")
        if by not in ("cell", "type"):
            raise InputError(f"by must be cell or type, not {by!r}.")
        selects = selector != ExportSelector() or by == "type"
        if (result is not None) + (query is not None) + selects > 1:
            raise InputError("Export one thing at a time: a result, a query or a selection.")
        if (table and not result) or (parameters and not query):
            raise InputError("A table goes with a result, and parameters go with a query.")
        if result is not None:
            stored = self.results(result if result in jobs.names() else None)
            return export.result(stored, result, table)
        if query is not None:
            from bouton.graph.read.values import frame

            return export.frame(frame(*self.records(query, parameters or {})))
        before_reading(self.workspace, "sign")
        with nullcontext() if self.workspace.read_only else self.workspace.locked():
            if by == "type":
                from bouton.export.type_table import type_table

                return export.frame(type_table(self.workspace.graph, selector))
            return export.selection(self.workspace.graph, selector)

    def refresh(
        self, *, dry_run: bool = False, force: bool = False, scheduler: str | None = None
    ) -> Summary:
        """Apply what changed in bouton.toml and its sources, and rerun what that touches.

        Parameters
        ----------
        dry_run
            Only say what would change.
        force
            Go on, after a backup, even if much of the graph or anything of a person's would go.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Summary
            What changed in the graph, and which analyses ran.

        Examples
        --------
        >>> print(worm.refresh(dry_run=True))  # doctest: +SKIP
        """
        self.workspace.require_writable("`status()` says what is stale.")
        from bouton.pipeline import refresh

        with cluster.using(scheduler):
            return refresh.refresh(self.workspace, force=force, dry_run=dry_run)

    def status(self, *, check: bool = True) -> Status:
        """What is loaded, what is stale, and the latest runs.

        Parameters
        ----------
        check
            After an edit or an upgrade, read each analysis's inputs to see whether they changed.
            Without this, which is slow on a large graph, its state is then "unchecked".

        Returns
        -------
        Status
            Its `stale` says whether `refresh` has anything to do.

        Examples
        --------
        >>> worm.status().stale
        False
        """
        from bouton.pipeline import status

        return status.status(self.workspace, check=check)

    def backup(self, file: str | os.PathLike[str] | None = None) -> Path:
        """Write the database and the workspace's tables to one file.

        Parameters
        ----------
        file
            By default, a new one in the workspace's backups/.

        Returns
        -------
        Path
            The backup, for `restore`.
        """
        self.workspace.require_writable()
        from bouton.pipeline.workspace import backup

        return backup.backup(self.workspace, Path(file) if file else None)

    def restore(self, file: str | os.PathLike[str], *, force: bool = False) -> Path | None:
        """Go back to a backup.

        Parameters
        ----------
        file
            What `backup` wrote.
        force
            Replace a database on your own server, even though it is not empty.

        Returns
        -------
        Path or None
            A new backup of what this replaced, if there was anything.
        """
        self.workspace.require_writable()
        from bouton.pipeline.workspace import restore

        return restore.restore(self.workspace, Path(file), force=force)

    def info(self) -> dict[str, Any]:
        """How other clients connect. This starts the managed server, whose ports can change."""
        return control.info(self.workspace)

    def attach(self) -> Path | None:
        """Use the server that was chosen on opening from now on, as `bouton db attach` does.

        This is how a workspace moves to another server, or shares another workspace's database.
        No graph is copied or changed.

        Returns
        -------
        The backup of the managed server that the workspace leaves, if it leaves one.
        """
        return control.attach(self.workspace)

    def stop(self) -> bool:
        """Stop the managed server, once no writer is at work. Say whether it was running."""
        self.workspace.require_writable("`close()` disconnects.")
        return control.stop(self.workspace)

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
            from bouton.jobs._shared.signature import documented

            return documented(name, lambda *given, **named: self.analyse(name, *given, **named))

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *jobs.names()})

    def __repr__(self) -> str:
        mode = ", read_only=True" * self.workspace.read_only
        return f"bouton.open({str(self.workspace.root)!r}{mode})"


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
