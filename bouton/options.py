"""Range checks for options, declared on their fields: `folds: Annotated[int, Ge(2)] = 10`."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, get_type_hints

from annotated_types import Ge, Gt, Interval

from bouton.errors import InputError

Count = Annotated[int, Ge(0)]
NotNegative = Annotated[float, Ge(0)]
Positive = Annotated[float, Gt(0)]
Share = Annotated[float, Interval(ge=0, le=1)]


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
    bouton.errors.InputError: damping must be less than or equal to 1, not 2.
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
        fault = error.errors()[0]
        rule = fault["msg"].replace("Input should", "must")
        raise InputError(f"{name} {rule}, not {fault['input']!r}.") from None


@cache
def _validator(kind: type, name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    hint = get_type_hints(kind, include_extras=True)[name]
    return TypeAdapter(hint, config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))
