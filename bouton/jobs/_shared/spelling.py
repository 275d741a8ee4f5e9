"""How properties and keys are spelled in the graph."""

import re
from hashlib import blake2b


def camel(name: str) -> str:
    """A column's or a parameter's name as a property's: `s_sum` is `sSum`."""
    return re.sub("_(.)", lambda part: part[1].upper(), name)


def digest(text: str, size: int) -> str:
    """`size` bytes that stand for `text` in a key."""
    return blake2b(text.encode(), digest_size=size).hexdigest()
