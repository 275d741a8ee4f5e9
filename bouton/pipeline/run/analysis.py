"""Running one analysis: pull, compute, and write back the difference."""

import pickle
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bouton import jobs
from bouton.files import write_atomically
from bouton.graph import runs
from bouton.graph.element_types import CONNECTS_TO, Ownership, combined
from bouton.graph.meta import read as read_meta
from bouton.graph.runs import Run
from bouton.graph.write import annotations, results
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace


@dataclass
class Analysis:
    """An analysis with its parameters, on the graph as it is when first asked."""

    workspace: Workspace
    name: str
    parameters: Any

    @classmethod
    def parse(cls, workspace: Workspace, name: str, given: config.Entry) -> "Analysis":
        return cls(workspace, name, config.parse(jobs.find(name).Parameters, given, name))

    @classmethod
    def of(cls, workspace: Workspace, run: Run) -> "Analysis":
        return cls.parse(workspace, run.analysis, run.parameters)

    @property
    def job(self) -> jobs.Job:
        return jobs.find(self.name)

    @property
    def slot(self) -> str:
        return self.job.slot(self.parameters)

    def __str__(self) -> str:
        given = ", ".join(f"{key}={value}" for key, value in config.entry(self.parameters).items())
        return (
            f"{self.name} ({given if len(given) < 80 else given[:77] + '…'})"
            if given
            else self.name
        )

    @cached_property
    def inputs(self) -> Any:
        return self.job.pull(self.workspace.graph, self.parameters)

    @cached_property
    def checksum(self) -> str:
        return checksums.of_data(self.inputs)

    def earlier(self, live: list[Run]) -> list[Run]:
        return [run for run in live if run.place == (self.name, self.slot)]

    def difference(self, run: Run, trusted: bool = False) -> str | None:
        """Why a run does not stand for this analysis now. `trusted` vouches for its inputs."""
        if run.status == "running":
            return "it was cut short"
        if run.parameters != config.plain(self.parameters):
            return "its parameters changed"
        if run.code != checksums.of_analysis(self.name):
            return "its code changed"
        if not (trusted and run.status == "finished") and run.inputs != self.checksum:
            return "its inputs changed"
        return None

    def compute(self) -> jobs.Result:
        return self.job.compute(self.inputs, self.parameters)

    def recall(self, run: Run) -> jobs.Result:
        """The result of a run that is current: from the workspace's cache, or computed again."""
        with suppress(Exception):  # it is absent, or a library has changed since it was pickled
            return pickle.loads(self.workspace.result(run.id).read_bytes())
        return self._remember(run, self.compute())

    def _remember(self, run: Run, result: jobs.Result) -> jobs.Result:
        write_atomically(self.workspace.result(run.id), pickle.dumps(result, protocol=5))
        return result

    def store(
        self, live: list[Run], same: Run | None = None, *, record: bool = True
    ) -> tuple[jobs.Result, Run]:
        """Make the graph hold this result, under the run `same` if that one is still current."""
        graph, earlier = self.workspace.graph, self.earlier(live)
        result = self.recall(same) if same else self.compute()
        wanted = results.tables(self.job.elements(result))
        owns, known = results.ownership(wanted), _known(self.workspace, live)
        annotations.refuse_takeover(graph, owns, known, "Rename that property first")
        results.prepare(graph, wanted, getattr(self.job, "INDEXES", ()))
        if record:
            self._record()
        # A node that is taken over from another slot must lose the properties that only it gave.
        beside = combined(*(each.owns for each in live if each.analysis == self.name))
        shared = {shape: keys for shape, keys in beside.items() if shape in owns}
        owned = combined(owns, shared, *(each.owns for each in earlier))
        run = same or Run(
            self.name,
            config.plain(self.parameters),
            self.slot,
            self.checksum,
            checksums.of_analysis(self.name),
            summary=result.summary(),
        )
        if not same:
            self._remember(run, result)
        readers = [each for each in live if may_read_signs(each.parameters)]
        feeds = str(CONNECTS_TO) in owned
        runs.start(graph, replace(run, owns=owned), earlier + readers if feeds else earlier)
        results.store(
            graph, wanted, owned, combined(known, owns), run.id, [each.id for each in earlier]
        )
        run.owns = owns
        last = [each for each in live if each.analysis == self.name][-1:]
        runs.finish(graph, run, earlier, timed=last != [same])
        return result, run

    def _record(self) -> None:
        """Put this analysis in bouton.toml, in the place of any that has its slot."""
        entries = config.read(self.workspace.config).get(self.name, [])
        listed = [(entry, Analysis.parse(self.workspace, self.name, entry)) for entry in entries]
        kept = [entry for entry, other in listed if other.slot != self.slot]
        same = [entry for entry, other in listed if other == self]
        kept.append(same[0] if same else config.entry(self.parameters))
        config.write(self.workspace.config, self.name, kept)


def erase(workspace: Workspace, live: list[Run], run: Run, error: str | None = None) -> None:
    """Take a run's results out of the graph."""
    graph, ending = workspace.graph, [each for each in live if each.place == run.place]
    runs.mark(graph, [each for each in ending if each.status == "finished"], "stale")
    owned = combined(*(each.owns for each in ending))
    results.store(graph, {}, owned, _known(workspace, live), run.id, [each.id for each in ending])
    runs.mark(graph, ending, "removed", error)


def feeds_others(run: Run) -> bool:
    """Whether a selection can read what the run wrote."""
    return str(CONNECTS_TO) in run.owns


def may_read_signs(parameters: config.Entry) -> bool:
    return bool(parameters.get("sign") or parameters.get("where"))


def _known(workspace: Workspace, live: list[Run]) -> Ownership:
    return combined(Manifest.of(read_meta(workspace.graph)).owns, *(run.owns for run in live))
