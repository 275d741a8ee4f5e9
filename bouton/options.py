"""Range checks for options, declared on their fields: `folds: Annotated[int, Range(ge=2)] = 10`."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, get_type_hints

from bouton.errors import InputError


class Range:
    """Pydantic's constraints `ge`, `gt`, `le` and `lt`, without the time it takes to import it."""

    def __init__(self, **limits: Any) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(self, kind: Any, handler: Any) -> Any:
        return handler(kind) | self.limits


Count = Annotated[int, Range(ge=0)]
NotNegative = Annotated[float, Range(ge=0)]
Positive = Annotated[float, Range(gt=0)]
Share = Annotated[float, Range(ge=0, le=1)]

_WORDS = {
    "Input should": "must",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "greater than": "above",
    "less than": "below",
}


@dataclass(frozen=True, kw_only=True)
class Checked:
    """Options that are checked against their annotations. No number may be infinite or NaN.

    A subclass with a rule between two fields extends `__post_init__`.

    Examples
    --------
    >>> @dataclass(frozen=True)
    ... class Walk(Checked):
    ...     damping: Share = 0.85
    >>> Walk(damping=2)
    Traceback (most recent call last):
    bouton.errors.InputError: damping must be at most 1, not 2.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                _check(type(self), field.name, value)


def _check(kind: type, name: str, value: Any) -> None:
    from pydantic import ValidationError  # late, since `--help` and `query` need no checks

    try:
        _validator(kind, name).validate_python(value)
    except ValidationError as error:
        raise InputError(explain(name, error)) from None


def explain(name: str, error: Any) -> str:
    """Pydantic's complaint about the option `name`, as one sentence."""
    fault = error.errors()[0]
    rule = fault["msg"]
    for pydantics, plain in _WORDS.items():
        rule = rule.replace(pydantics, plain)
    return f"{name} {rule}, not {fault['input']!r}."


@cache
def _validator(kind: type, name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    hint = get_type_hints(kind, include_extras=True)[name]
    return TypeAdapter(hint, config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))
