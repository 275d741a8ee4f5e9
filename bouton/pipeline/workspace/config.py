"""bouton.toml: the sources, and the analyses with their parameters."""

import dataclasses
import json
import math
import os
import re
import tomllib
from datetime import date, time
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

from bouton import jobs
from bouton.errors import InputError
from bouton.files import rewrite
from bouton.pipeline.workspace import url_secrets

T = TypeVar("T")
Entry = dict[str, Any]

HEADER = "# What `bouton refresh` keeps current. Commands add to this file, and you can edit it.\n"
BEFORE_TABLE = re.compile(
    r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}|"(?:[^"\\\n]|\\.)*"'
    r"|'{3}[\s\S]*?'{3,5}|'[^'\n]*'|#.*"
    r"|\n+(?P<table>(?:#.*\n)*\[\[\w+\]\])"
)
"""The line breaks before a table. Strings and comments are matched too, so as to be passed over."""


def read(file: Path) -> dict[str, list[Entry]]:
    """Each section's entries, whether it is written [name] or [[name]]."""
    try:
        sections = tomllib.loads(_text(file))
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not in UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from error
    _require_known(sections, ["sources", *jobs.names()], f"{file} has a section")
    entries = {key: each if isinstance(each, list) else [each] for key, each in sections.items()}
    for key, section in entries.items():
        if not all(isinstance(entry, dict) for entry in section):
            raise InputError(f"{file}: write each entry of {key} under a line [[{key}]].")
        for entry in section:
            for option, value in entry.items():
                _require_storable(value, f"{file}, [[{key}]], {option}")
    return entries


def write(file: Path, section: str, entries: list[Entry]) -> None:
    """Make a section hold `entries`, keeping people's comments and layout."""
    import tomlkit

    current = read(file).get(section, [])
    if current == entries:
        return
    document = tomlkit.parse(_text(file))
    old = document.get(section, [])
    tables = list(old) if isinstance(old, list) else [old]
    outdated = [table for table, was in zip(tables, current, strict=True) if was not in entries]
    array = tomlkit.aot()
    for entry in entries:
        if entry in current:
            table = tables[current.index(entry)]
        else:
            table = outdated.pop(0) if outdated else tomlkit.table()
            for key in set(table) - set(entry):
                del table[key]
            table.update({key: value for key, value in entry.items() if table.get(key) != value})
        array.append(table if isinstance(table, tomlkit.items.Table) else dict(table))
    if entries:
        document[section] = array
    else:
        del document[section]
    # tomlkit moves a table with the blank line after it, and puts another before it.
    text = BEFORE_TABLE.sub(
        lambda m: f"\n\n{m['table']}" if m["table"] else m[0], tomlkit.dumps(document)
    )
    rewrite(file, text, private=bool(url_secrets.secret_urls(text.encode())))


def _require_storable(value: Any, where: str) -> None:
    """Options are recorded as JSON, which lacks some of what TOML has."""
    match value:
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                _require_storable(item, where)
        case date() | time():
            raise InputError(
                f'{where}: TOML reads {value} as a date or a time. Put it in "quotes".'
            )
        case float() if not math.isfinite(value):
            raise InputError(f"{where}: {value} is not a number that an option can take.")
        case int() if abs(value) >= 2**64:
            raise InputError(
                f'{where}: this number is too long. If it is a name, put it in "quotes".'
            )
        case str() if "\0" in value:
            raise InputError(f"{where}: the text holds the character \\u0000.")


def create(file: Path, sections: dict[str, list[Entry]]) -> None:
    """Write a whole new file."""
    import tomlkit

    rewrite(file, f"{HEADER}\n{tomlkit.dumps(sections)}")


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig") if file.exists() else HEADER


def parse(kind: type[T], given: Entry, where: str) -> T:
    """A dataclass of parameters, from what a person wrote in Python or in bouton.toml."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    hints = get_type_hints(kind)
    options = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    _require_known(given, options, f"{where} has an option")
    values = {}
    for key, value in given.items():
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if hasattr(value, "tolist"):
            value = value.tolist()
        if get_origin(hints[key]) is tuple and isinstance(value, str | int | float):
            value = [value]
        if hints[key] == tuple[str, ...] and isinstance(value, list | tuple | set):
            value = [_name(each, f"{where}, {key}") for each in value]
        try:
            config = ConfigDict(allow_inf_nan=False)
            values[key] = TypeAdapter(hints[key], config=config).validate_python(value)
        except ValidationError as error:
            raise InputError(
                f"{where}, {key}: {error.errors()[0]['msg']}, not {value!r}."
            ) from None
    return kind(**values)


def plain(parameters: Any) -> Entry:
    """Every parameter, as JSON gives it back."""
    return json.loads(json.dumps(dataclasses.asdict(parameters)))


def entry(parameters: Any) -> Entry:
    """The parameters that differ from their defaults, as TOML and JSON can hold them."""
    defaults = {field.name: field.default for field in dataclasses.fields(parameters)}
    return {k: v for k, v in plain(parameters).items() if getattr(parameters, k) != defaults[k]}


def _name(value: Any, where: str) -> str:
    if isinstance(value, float):
        raise InputError(f"{where}: {value!r} is a float, which may have lost an id's digits.")
    return str(value)


def _require_known(given: Entry, known: list[str], what: str) -> None:
    for key in given.keys() - set(known):
        near = get_close_matches(key, known, 1)
        hint = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(known)}."
        raise InputError(f"{what} {key}, which bouton does not know. {hint}")
