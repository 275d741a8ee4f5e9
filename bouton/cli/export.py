"""Write a selection, a result or a query's rows to CSV, Parquet, GraphML or a sparse matrix.

With no option it writes the whole connectome, in a form that `bouton load` reads back. The paths
of the files are printed.

Example: bouton export ring.graphml --types AVA AVB --min-weight 5
"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from bouton.cli._common import Flag, connectome
from bouton.cli.query import Param, parameters_of
from bouton.export.exporting import ExportSelector


def command(
    file: Annotated[Path, Parameter(name=["--output", "-o"])],
    *,
    result: str | None = None,
    table: str | None = None,
    query: str | None = None,
    param: Param = None,
    selection: Annotated[ExportSelector | None, Parameter(name="*", consume_multiple=True)] = None,
    by: Literal["cell", "type"] = "cell",
    unsigned: int = 0,
    force: Flag = False,
) -> None:
    """
    Parameters
    ----------
    file
        Its end gives the format: .csv, .csv.gz, .parquet, .graphml or .npz.
    result
        Write a result instead: an analysis such as polarity, or the start of a run's id.
    table
        Which of that result's tables. By default its main one.
    query
        Write the rows of this Cypher or library query instead.
    param
        A parameter of that query, as KEY=VALUE.
    by
        With type, write the signed table of chemical connections from type to type.
    unsigned
        In .npz, the sign of a connection that has none: 0, 1 or -1.
    force
        Replace files that exist.
    """
    with connectome() as opened:
        written = opened.export(
            file,
            result=result,
            table=table,
            query=query,
            parameters=parameters_of(query or "", param),
            by=by,
            unsigned=unsigned,
            force=force,
            **vars(selection or ExportSelector()),
        )
    print(*written, sep="\n")
