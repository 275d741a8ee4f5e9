"""The command of each analysis, made from its job's parameters."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from bouton import jobs
from bouton.cli._common import Flag, Json, Scheduler, connectome, show

Write = Annotated[bool, Parameter(help="Write the results to the graph.")]
Out = Annotated[
    Path | None,
    Parameter(help="Write the table to .csv, .csv.gz or .parquet, or the figures to .svg or .png."),
]


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith("_"):
        raise AttributeError(name)
    job = jobs.find(name)

    def run(parameters: Any, json: bool, **options: Any) -> None:
        with connectome() as opened:
            show(opened.analyse(name, **options, **vars(parameters or job.Parameters())), json)

    def analysis(
        parameters: Any = None,
        *,
        json: Json = False,
        write: Write = True,
        scheduler: Scheduler = None,
    ) -> None:
        run(parameters, json, write=write, scheduler=scheduler)

    def question(
        parameters: Any = None,
        *,
        out: Out = None,
        force: Annotated[Flag, Parameter(help="Replace that file if it exists.")] = False,
        json: Json = False,
        write: Annotated[bool, Parameter(show=False)] = True,
        scheduler: Scheduler = None,
    ) -> None:
        run(parameters, json, out=out, force=force, write=write, scheduler=scheduler)

    command: Callable[..., None] = question if jobs.is_question(job) else analysis
    flattened = Parameter(name="*", consume_multiple=True)
    command.__annotations__["parameters"] = Annotated[job.Parameters | None, flattened]
    return command
