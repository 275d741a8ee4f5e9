"""The query library: each .cypher file here is a query that users can run by name.

A file starts with comment lines: what the query answers, a line for each parameter, what
it needs in order to have an answer (see `graph.read.needs`), and an example.

    // $name: text  the neuron
    // $limit: integer = 100  the most rows
    // Needs: complex cavities
    // Example: name=AVAR
"""

import json
import re
import shlex
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bouton.errors import InputError

FOLDER = Path(__file__).parent
REQUIRED: Any = object()
NAMING_CELLS = ("name", "names", "pre", "post")
NAMING_TYPES = ("type", "types", "pre_type", "post_type")
"""The parameters whose words stand for cells, and for types, as `graph.read.naming` has it."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    default: Any
    description: str

    def convert(self, value: Any) -> Any:
        """Text from the command line, or a Python value, as this parameter's type."""
        if value is None:
            return None
        try:
            if self.type == "texts":
                if isinstance(value, str):
                    value = json.loads(value) if value.startswith("[") else value.split(",")
                return [_text(each) for each in (value if hasattr(value, "__iter__") else [value])]
            if self.type == "boolean":
                return {"true": True, "false": False}[str(value).lower()]
            if self.type == "integer":
                return int(str(value))
            return float(value) if self.type == "number" else _text(value)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"The parameter {self.name} takes {self.type}, not {value!r}."
            ) from None


@dataclass(frozen=True)
class Query:
    name: str
    description: str
    parameters: list[Parameter]
    example: str
    cypher: str
    needs: tuple[str, ...] = ()

    @property
    def example_values(self) -> dict[str, str]:
        """The parameters that the example gives."""
        return dict(word.split("=", 1) for word in shlex.split(self.example))

    def bind(self, given: dict[str, Any]) -> dict[str, Any]:
        """Every parameter's value."""
        known = [parameter.name for parameter in self.parameters]
        for key in given.keys() - set(known):
            raise InputError(f"{self.name} has no parameter {key}. It has: {', '.join(known)}.")
        for each in self.parameters:
            if each.default is REQUIRED and each.name not in given:
                raise InputError(
                    f"{self.name} needs the parameter {each.name}: {each.description}. "
                    f"For example: {self.example}"
                )
        return {
            each.name: each.convert(given[each.name]) if each.name in given else each.default
            for each in self.parameters
        }


def names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.cypher"))


def is_name(text: str) -> bool:
    """No Cypher statement is one word."""
    return bool(re.fullmatch(r"[\w-]+", text))


def find(name: str) -> Query:
    if name not in names():
        near = ", ".join(get_close_matches(name, names(), 3))
        raise InputError(
            f"The library has no query named {name}. "
            + (f"The nearest are: {near}." if near else "`bouton query` lists them.")
        )
    text = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    description, *lines = re.findall(r"^// ?(.*)", text, re.MULTILINE)
    parameters = [_parameter(line) for line in lines if line.startswith("$")]
    example = next((line[8:].strip() for line in lines if line.startswith("Example:")), "")
    needs = [need for line in lines if line.startswith("Needs: ") for need in line[7:].split(", ")]
    cypher = re.sub(r"\A(//.*\n)+", "", text).strip()
    return Query(name, description, parameters, example, cypher, tuple(needs))


def _parameter(line: str) -> Parameter:
    name, _, rest = line[1:].partition(": ")
    kind, _, rest = rest.partition(" ")
    default = REQUIRED
    if rest.lstrip().startswith("= "):
        rest = rest.lstrip()[2:]
        default, end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:]
    return Parameter(name, kind, default, rest.strip())


def _text(value: Any) -> str:
    if isinstance(value, float):  # an id that has lost digits
        raise TypeError
    return str(value)
