"""A report: the figures of each stored run, as charts and as files."""

import importlib
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import Any, Literal

import altair as alt

from bouton import jobs
from bouton.cypher import library
from bouton.datasets.catalogue import credits_for
from bouton.errors import InputError, RefusedError
from bouton.files import ORDINARY, expanded, write_atomically
from bouton.graph.client import Graph
from bouton.graph.read import naming
from bouton.graph.runs import Run
from bouton.report.drawing.images import image
from bouton.report.drawing.style import titled
from bouton.report.page import template
from bouton.report.page.look_up import carried, labels
from bouton.report.page.section import Section, options_of
from bouton.report.strengths.menus import groups_named

ORDER = ["polarity", "strengths", "topology", "cliques", "cavities", "persistence", "recover"]
"""The order of the sections. Any other analysis comes after these."""


@dataclass(frozen=True, repr=False)
class Report:
    """A report that was written. In a notebook it shows itself."""

    path: Path
    sections: list[Section]

    @property
    def figures(self) -> dict[str, alt.TopLevelMixin]:
        """Every figure as an Altair chart, under a name such as `polarity-balance`."""
        return {key: chart for section in self.sections for key, chart in section.figures.items()}

    def save_figures(
        self, folder: str | Path, format: Literal["svg", "pdf", "png"] = "svg"
    ) -> list[Path]:
        """Write each figure to a file of its name.

        Parameters
        ----------
        folder
            Where to put the files. It is made if need be.
        format
            svg, pdf or png.

        Returns
        -------
        list of Path
            The files written.
        """
        if format not in ("svg", "pdf", "png"):
            raise InputError(f"format is {format!r}, but must be svg, pdf or png.")
        paths = []
        for key, chart in self.figures.items():
            paths.append(expanded(folder) / f"{key}.{format}")
            write_atomically(paths[-1], image(chart, format), ORDINARY)
        return paths

    def _repr_html_(self) -> str:
        source = escape(self.path.read_text(encoding="utf-8"))
        return f'<iframe srcdoc="{source}" style="width: 100%; height: 80vh; border: 0"></iframe>'

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Report of {len(self.figures)} figures in {self.path}>"


def write(
    path: Path,
    title: str,
    graph: Graph,
    stored: Sequence[tuple[Run, Any]],
    *,
    around: str | None,
    types: Sequence[str],
    look_up: bool,
    force: bool,
) -> Report:
    """Write the report of the `stored` runs and their results. `Connectome.report` has the rest."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    if path.exists() and not force and not template.is_report(path):
        raise RefusedError(f"{path} is not a report. Give another name, or --force to replace it.")
    if around is not None and all(run.analysis != "polarity" for run, _ in stored):
        raise InputError("The network around a neuron shows signs. Run `bouton polarity` first.")
    members = [] if around is None else naming.cells(graph, [around])
    _require_groups([result for run, result in stored if run.analysis == "strengths"], types)
    seen: Counter[str] = Counter()
    sections, cavities = [], []
    for run, result in sorted(stored, key=lambda pair: _place(pair[0].analysis)):
        seen[run.analysis] += 1
        key = run.analysis + (str(seen[run.analysis]) if seen[run.analysis] > 1 else "")
        # Checking a chart against Vega-Lite's schema takes longer than making it.
        with alt.utils.schemapi.debug_mode(False):
            figures = _figures(graph, run.analysis, result, around, members, types)
        about = (jobs.find(run.analysis).__doc__ or "").partition("\n")[0]
        named = {f"{key}-{slug}": _with_options(chart, run) for slug, chart in figures.items()}
        sections.append(Section(key, run, about, str(result), named))
        cavities += [(sections[-1], result)] if run.analysis == "cavities" else []
    facts = _facts(graph)
    cells = carried(graph, facts, cavities, around, members) if look_up else None
    write_atomically(path, template.render(title, facts, sections, cells), ORDINARY)
    return Report(path, sections)


def _facts(graph: Graph) -> dict[str, Any]:
    """The connectome's size and sources, for the top of the page."""
    [overview] = graph.rows(library.find("overview").cypher)
    sources = graph.rows("MATCH (source:Source) RETURN source.name ORDER BY source.name")
    # A report gets passed on, and a source's folder or address may be private.
    files = [PurePath(name.split("?")[0]).name for [name] in sources]
    return dict(overview) | {"sources": files, "credits": credits_for(name for [name] in sources)}


def _place(analysis: str) -> int:
    return [*ORDER, analysis].index(analysis)


def _with_options(chart: Any, run: Run) -> alt.TopLevelMixin:
    """A saved figure travels without its section, so its subtitle ends with the run's options."""
    if options := options_of(run):
        title = chart.title if isinstance(chart.title, alt.TitleParams) else alt.Title(chart.title)
        notes = title.to_dict(validate=False).get("subtitle") or []
        added = titled("", f"Options: {textwrap.shorten(options, 140, placeholder='…')}").subtitle
        chart.title = title.copy()
        chart.title.subtitle = [*([notes] if isinstance(notes, str) else notes), *added]
    return chart


def _require_groups(strengths: Sequence[Any], types: Sequence[str]) -> None:
    for word in types:
        if not any(len(groups_named(result, word)) for result in strengths):
            raise InputError(
                f"No result of strengths has the type {word}. `bouton query strength-groups` lists "
                "those that have one, and `bouton strengths TYPE` adds another."
            )


def _figures(
    graph: Graph,
    analysis: str,
    result: Any,
    around: str | None,
    members: list[str],
    types: Sequence[str],
) -> dict[str, alt.TopLevelMixin]:
    if not find_spec(module := f"bouton.report.{analysis}"):
        return {}
    drawing = importlib.import_module(module)
    if analysis == "strengths":
        return drawing.figures(result, [word for word in types if len(groups_named(result, word))])
    if analysis != "polarity":
        return drawing.figures(result)
    cells = labels(graph)
    figures = drawing.figures(result, cells)
    if around is not None:
        figures["around"] = drawing.network(result, around, cells=cells, members=members)
    return figures
