"""Writing the answer to a question to a file: its table, or its figures."""

import importlib
from collections.abc import Callable
from pathlib import Path

from bouton import jobs
from bouton.errors import InputError
from bouton.export.exporting import SUFFIXES, Export
from bouton.files import ORDINARY, refuse_to_replace, write_atomically

IMAGES = (".svg", ".png")


def writer(question: str, file: Path, force: bool) -> Callable[[jobs.Result], object]:
    """Check that a file can be written, before any work is done, and give what writes it."""
    if file.name.lower().endswith(SUFFIXES[:3]):
        export = Export(file, force)
        return lambda result: export.frame(result.table)
    if file.suffix.lower() not in IMAGES:
        raise InputError(
            f"{file} must end in {', '.join(SUFFIXES[:3])} for the table, or in "
            f"{' or '.join(IMAGES)} for the figures."
        )
    refuse_to_replace(file, force)
    return lambda result: _draw(question, result, file)


def _draw(question: str, result: jobs.Result, file: Path) -> None:
    import altair as alt

    from bouton.report.drawing.images import image

    figures = importlib.import_module(f"bouton.report.{question}").figures(result)
    if not figures:
        raise InputError(f"There is nothing to draw in {file}. {result}")
    together = alt.vconcat(*figures.values(), spacing=40).resolve_scale(color="independent")
    write_atomically(file, image(together, file.suffix.lower()[1:]), ORDINARY)
