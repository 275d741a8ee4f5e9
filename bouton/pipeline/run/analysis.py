"""One analysis with its parameters: its inputs, its result, and whether a run stands for it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bouton import jobs
from bouton.errors import InputError, RefusedError
from bouton.graph import corrections as records
from bouton.graph.runs import Run
from bouton.pipeline.run import checksums, stored
from bouton.pipeline.run.others import Others, changed_other
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace


@dataclass
class Analysis:
    """Its inputs are those of the graph as it is when they are first needed."""

    workspace: Workspace
    name: str
    parameters: Any
    result: jobs.Result | None = field(default=None, compare=False)
    """The result, once it has been written to the graph."""

    @classmethod
    def parse(cls, workspace: Workspace, name: str, given: config.Entry) -> "Analysis":
        return cls(workspace, name, config.parse(jobs.find(name).Parameters, given, name))

    @classmethod
    def of(cls, workspace: Workspace, run: Run) -> "Analysis":
        return cls.parse(workspace, run.analysis, run.parameters)

    @cached_property
    def job(self) -> jobs.Job:
        job = jobs.find(self.name)
        for name in ("reads", "writes", "pull", "compute", "elements", "slot"):
            if not hasattr(job, name):
                raise InputError(f"{job.__name__} must define `{name}` to be an analysis.")
        return job

    @cached_property
    def place(self) -> tuple[str, str]:
        """A run replaces the earlier one that had the same place."""
        return self.name, self.job.slot(self.parameters)

    @cached_property
    def reads(self) -> set[str]:
        return self.job.reads(self.parameters)

    @cached_property
    def writes(self) -> set[str]:
        return self.job.writes(self.parameters)

    def __str__(self) -> str:
        given = ", ".join(f"{key}={value}" for key, value in config.entry(self.parameters).items())
        return (
            f"{self.name} ({given if len(given) < 80 else given[:77] + '…'})"
            if given
            else self.name
        )

    @cached_property
    def inputs(self) -> Any:
        if "ConnectsTo.sign" in self.writes:
            _require_signs(records.recorded(self.workspace.graph))
        outside = [self.others.found] if self.others else []
        return self.job.pull(self.workspace.graph, self.parameters, *outside)

    @cached_property
    def others(self) -> Others | None:
        """What it reads from outside the graph, if its job has options for that."""
        if not hasattr(self.job, "OTHERS"):
            return None
        return Others(self.workspace, self.job, self.parameters)

    @cached_property
    def checksum(self) -> str:
        return checksums.of_data(self.inputs)

    def forget_inputs(self) -> None:
        """Free their memory, and read them again when they are next needed."""
        for name in ("inputs", "checksum", "others"):
            vars(self).pop(name, None)

    def earlier(self, live: list[Run]) -> list[Run]:
        return [run for run in live if run.place == self.place]

    def why_outdated(self, earlier: list[Run], unchecked: bool) -> str | None:
        """Why the runs in its place do not stand for this analysis now.

        The code and the inputs of a finished run are compared only if they are `unchecked`.
        """
        if not earlier:
            return "it has no result yet"
        run = earlier[0]
        if earlier[1:] or run.status == "running":
            return "it was cut short"
        if run.parameters != config.plain(self.parameters):
            return "its parameters changed"
        if other := changed_other(self.workspace, run):
            return f"{other} changed"
        if unchecked or run.status != "finished":
            if run.code != checksums.of_analysis(self.name):
                return "its code changed"
            if run.inputs != self.checksum:
                return "its inputs changed"
        return None

    def compute(self) -> jobs.Result:
        return self.job.compute(self.inputs, self.parameters)

    def kept_result(self, run: Run) -> jobs.Result | None:
        """The result of a run, if the workspace has it in a form that can be read."""
        with suppress(InputError):
            return stored.load(self.workspace.result(run.id))
        return None

    def keep(self, run: Run, result: jobs.Result) -> None:
        stored.save(result, self.workspace.result(run.id))

    def recall(self, run: Run) -> jobs.Result:
        """The result of a run that is current: from the workspace, or computed again."""
        if (result := self.kept_result(run)) is None:
            result = self.compute()
            if not self.workspace.read_only:
                self.keep(run, result)
        return result


def _require_signs(corrections: list[records.Correction]) -> None:
    for each in corrections:
        if (each.element, each.property) == ("ConnectsTo", "sign") and not records.is_sign(
            each.value
        ):
            raise RefusedError(
                f"Someone has set `sign` on :ConnectsTo to {each.value!r}, from "
                f"{' to '.join(each.names)}. A sign is 1 or -1: correct it, remove it, or rename "
                "that property. Nothing was changed."
            )
