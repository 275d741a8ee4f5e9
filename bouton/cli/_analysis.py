"""The command of each analysis, made from its job's parameters."""

from collections.abc import Callable
from typing import Annotated, Any

from cyclopts import Parameter

from bouton import jobs
from bouton.cli._common import Json, Scheduler, connectome, show

Write = Annotated[bool, Parameter(help="Write the results to the graph.")]


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith("_"):
        raise AttributeError(name)
    declared = jobs.find(name).Parameters

    def command(
        parameters: Any = None,
        *,
        json: Json = False,
        write: Write = True,
        scheduler: Scheduler = None,
    ) -> None:
        with connectome() as opened:
            given = vars(parameters or declared())
            show(opened.analyse(name, write=write, scheduler=scheduler, **given), json)

    flattened = Parameter(name="*", consume_multiple=True)
    command.__annotations__["parameters"] = Annotated[declared | None, flattened]
    return command
