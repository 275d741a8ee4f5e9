"""Paths, influence and stimulation. Their forms are made from the analyses' own options."""

import ast
import re
from collections.abc import Callable
from typing import Any

from bouton import jobs
from bouton.errors import BoutonError, ServerError
from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing.addresses import given, number, words
from bouton.explorer.showing.panels import Field, Figures, Form, Note, Page, Panel, Table
from bouton.jobs._shared.signature import QUESTION_OPTIONS, Option, options
from bouton.report import influence, paths, stimulate

IN_SIGHT = {
    "paths": ["source", "source_side", "target", "target_side", "by", "top", "max_steps"],
    "influence": ["source", "source_side", "target", "target_side", "silence", "by", "steps"],
    "stimulate": ["source", "source_side", "silence", "rate", "seconds", "trials"],
}
"""The options that are not folded away."""
BUTTONS = {"paths": "Find paths", "influence": "Compute", "stimulate": "Stimulate"}
FIGURES: dict[str, Callable[..., Any]] = {
    "paths": paths.figures,
    "influence": influence.figures,
    "stimulate": stimulate.figures,
}
TITLES = {"paths": "The strongest paths", "influence": "Influence", "stimulate": "Firing rates"}
MEANINGS = {
    "strength": "The product of the steps' shares of their targets' input.",
    "excitation": "The influence along walks with an even number of inhibitory steps.",
    "inhibition": "That along walks with an odd number.",
    "unsigned": "That along walks with a step that has no sign.",
    "net": "Excitation less inhibition.",
    "spread": "The standard deviation of the rate over the trials.",
}
WRITING = {"save", *(option.name for option in QUESTION_OPTIONS)}
"""The options that would write somewhere, which the explorer never passes on."""
OF_STEPS = ["weights", "shares", "signs", "types", "sides"]
"""The columns of paths that the column `cells` shows too."""


def page(name: str) -> Page:
    job = jobs.find(name)
    offered = {each.name: each for each in options(job) if each.name not in WRITING}
    fields = {key: _field(option) for key, option in offered.items()}
    form = Form(
        [fields[key] for key in IN_SIGHT[name]],
        BUTTONS[name],
        [field for key, field in fields.items() if key not in IN_SIGHT[name]],
    )
    values = {key: _value(option, fields[key]) for key, option in offered.items()}
    ends = [values.get(key) for key in ("source", "target")]
    ready = (all(ends) if name == "paths" else any(ends)) and not given("wait")
    answer = _answer(Call.analysis(name, **values)) if ready else []
    about = " ".join((job.__doc__ or "").partition("\n\nExample")[0].split())
    return Page(name.title(), [form, *answer], about=re.sub(r"--(\w+)", r"a \1", about))


def _answer(call: Call) -> list[Panel]:
    try:
        ask(call)
    except ServerError:
        raise
    except BoutonError as error:
        return [Note(str(error), "warning")]
    return [
        Table(
            call.text,
            TITLES[call.text],
            call,
            lambda answer: answer.prose,
            hidden=OF_STEPS,
            headings={"cells": "Path"} if call.text == "paths" else {"rate": "Rate (Hz)"},
            meanings=MEANINGS,
            length=10,
        ),
        Figures("figure", call, lambda answer: FIGURES[call.text](answer.result)),
    ]


def _literals(option: Option) -> list[Any]:
    found = re.match(r"Literal(\[.*?\])", option.annotation)
    return ast.literal_eval(found[1]) if found else []


def _field(option: Option) -> Field:
    name, label, about = option.name, option.name.replace("_", " ").capitalize(), option.description
    default = "" if option.default in (None, ()) else str(option.default)
    if "Iterable" in option.annotation:
        return Field(name, label, "cells", "names, ids, types or wildcards", about=about)
    if option.annotation == "bool":
        return Field(name, label, "flag", about=about)
    if literals := _literals(option):
        others = {str(each): str(each) for each in literals if each != option.default}
        return Field(name, label, "choice", choices={"": default or "any", **others}, about=about)
    if name.endswith("side"):
        sides = {"": "any", "left": "left", "right": "right", "center": "center"}
        return Field(name, "Side", "choice", choices=sides, about=about)
    return Field(
        name, label, "text" if "str" in option.annotation else "number", default, about=about
    )


def _value(option: Option, field: Field) -> Any:
    """The option as Python takes it."""
    text = given(option.name).strip()
    if field.kind == "cells":
        return words(text)
    if field.kind == "flag":
        return bool(text) or None
    if field.kind == "number":
        return number(text)
    return {str(each): each for each in _literals(option)}.get(text, text)
