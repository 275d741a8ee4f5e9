"""The Python method of an analysis, described from its job's `Parameters` and docstrings."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from docstring_parser import parse_from_object

from bouton.jobs import Job, find, is_question


@dataclasses.dataclass(frozen=True)
class Option:
    """One parameter of an analysis's method."""

    name: str
    annotation: str
    default: Any
    description: str
    positional: bool = False


RUN_OPTIONS = [
    Option("write", "bool", True, "Write the results to the graph, and list them in bouton.toml."),
    Option(
        "scheduler",
        "str | None",
        None,
        "Send independent pieces to the Dask scheduler at this address.",
    ),
]
"""What every method takes beside its job's parameters. `Connectome.analyse` handles them."""
QUESTION_OPTIONS = [
    Option(
        "out",
        "str | PathLike[str] | None",
        None,
        "Write the table to a .csv, .csv.gz or .parquet file, or the figures to .svg or .png.",
    ),
    Option("force", "bool", False, "Replace that file if it exists."),
    Option("write", "bool", True, "Without this, not even an answer with `save` is stored."),
    RUN_OPTIONS[1],
]
"""What a question takes in their place."""


def options(job: Job) -> list[Option]:
    """The method's parameters: a positional one first, then the keywords."""
    hints, descriptions = get_type_hints(job.Parameters), {}
    for declaring in filter(dataclasses.is_dataclass, reversed(job.Parameters.__mro__)):
        for each in parse_from_object(declaring).params:
            descriptions[each.arg_name] = each.description or ""
    declared = [
        Option(
            field.name,
            _annotation(hints[field.name]),
            field.default,
            descriptions.get(field.name, ""),
            positional=not field.kw_only,
        )
        for field in dataclasses.fields(job.Parameters)
    ]
    common = QUESTION_OPTIONS if is_question(job) else RUN_OPTIONS
    return [*sorted(declared, key=lambda option: not option.positional), *common]


def result_type(job: Job) -> type | None:
    """The class that `compute` says it returns."""
    returned = inspect.get_annotations(job.compute).get("return")
    return getattr(job, returned, None) if isinstance(returned, str) else returned


def docstring(job: Job, width: int = 92) -> str:
    """The command's help, then Parameters, Returns, References and Examples."""

    def wrapped(text: str, indent: str = "") -> str:
        return "\n\n".join(
            textwrap.fill(
                " ".join(paragraph.split()),
                width,
                initial_indent=indent,
                subsequent_indent=indent,
                break_on_hyphens=False,
            )
            for paragraph in text.split("\n\n")
        )

    parameters = []
    for option in options(job):
        parameters += [option.name, wrapped(option.description, "    ")]
        if option.positional:
            parameters += [f"*more_{option.name}", f"    Further {option.name}, one by one."]
    result = result_type(job)
    returned = inspect.getdoc(result) if result else ""
    sections = {
        "Parameters": "\n".join(filter(None, parameters)),
        "Returns": result and f"{result.__name__}\n{wrapped(_first(returned or ''), '    ')}",
        "References": wrapped(getattr(job, "PAPER", "")),
        "Examples": inspect.cleandoc(getattr(job, "EXAMPLE", "")),
    }
    about = re.sub(r"\n\nExamples?:.*", "", job.__doc__ or "", flags=re.DOTALL)
    parts = [f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text]
    return "\n\n".join([wrapped(about.strip()), *parts])


def documented(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    """Give `method` the name, signature and docstring of the analysis `name`, for `help()`."""
    job, parameter = find(name), inspect.Parameter
    vars(method)["__signature__"] = inspect.Signature(
        [
            parameter(
                option.name,
                parameter.POSITIONAL_OR_KEYWORD if option.positional else parameter.KEYWORD_ONLY,
                default=option.default,
                annotation=option.annotation,
            )
            for option in options(job)
        ]
    )
    method.__name__, method.__doc__ = name, docstring(job)
    return method


def _first(text: str) -> str:
    return text.partition("\n\n")[0]


def _annotation(hint: Any) -> str:
    """What a caller may pass. Where a field holds a tuple, that is one value or several."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is tuple:
        one = "str | int" if arguments[0] is str else _annotation(arguments[0])  # ids are names
        return f"{one} | Iterable[{one}]"
    if origin in (Union, UnionType):
        return " | ".join(map(_annotation, arguments))
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, arguments))}]"
    return "None" if hint is NoneType else hint.__name__
