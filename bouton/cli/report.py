"""Write one HTML file, which works offline, with the figures of each analysis that has run.

Example: bouton report --around AVAL --open
"""

import webbrowser
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from bouton.cli._common import Flag, connectome


def command(
    file: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    *,
    around: str | None = None,
    types: Annotated[list[str] | None, Parameter(consume_multiple=True, negative=())] = None,
    look_up: bool = True,
    figures: Path | None = None,
    format: Literal["svg", "pdf", "png"] = "svg",
    open: Flag = False,
    force: Flag = False,
) -> None:
    """
    Parameters
    ----------
    file
        Where to write it. By default report.html in the workspace.
    around
        Also draw the signed network around this cell or type.
    types
        The types that the figures of strengths draw and overlay.
    look_up
        Carry every connection, so that the reader can look up any cell.
    figures
        Also save each figure in this folder.
    format
        The format of those figures.
    open
        Open the report in your web browser.
    force
        Replace a file that is not a report.
    """
    with connectome() as opened:
        report = opened.report(file, around=around, types=types or (), look_up=look_up, force=force)
    print(report.path, *(report.save_figures(figures, format) if figures else []), sep="\n")
    if open:
        webbrowser.open(report.path.as_uri())
