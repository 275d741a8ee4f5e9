"""Putting all of a file's questions in one message."""

import re
import shlex
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from bouton.errors import InputError
from bouton.loaders.tidy import Options

MOST_BYTES = 10_000_000
"""A larger file is not read again to find further questions, so that it is refused quickly."""

_MOST_QUESTIONS = 5
_FIELDS = {f"--{f.name.replace('_', '-')}": f.name for f in fields(Options)} | {"--as": "kind"}
_VALUE = r""""[^"]*"|'[^']*'|(?!and\b|or\b)[\w=:/+][\w=:/+-]*(?:[,.][\w=:/+-]+)*"""
_OPTION = rf"(?:{'|'.join(flag for flag in _FIELDS if flag != '--synapses')}) (?:{_VALUE})"


def together(first: InputError, options: Options, read: Callable[[Options], object]) -> InputError:
    """The first refusal, with those that a user would meet next by following its first advice."""
    asked = [str(first)]
    message = asked[0]
    while len(asked) < _MOST_QUESTIONS and (typed := _advice(asked[-1])):
        words = shlex.split(typed)
        answer: dict[str, Any] = {
            _FIELDS[flag]: value for flag, value in zip(words[::2], words[1::2], strict=True)
        }
        if any(getattr(options, name) == value for name, value in answer.items()):
            break
        options = replace(options, **answer)
        try:
            read(options)
            break
        except InputError as error:
            if str(error) in asked or not _advice(str(error)):
                break
            asked.append(str(error))
            message += f"\nWith {typed}, answer this too: {error}"
    return InputError(message) if asked[1:] else first


def _advice(message: str) -> str | None:
    """The first options that a message suggests, as a user would type them."""
    found = re.search(rf"{_OPTION}(?: {_OPTION})*", message)
    return found[0] if found else None
