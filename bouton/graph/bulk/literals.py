"""Properties in a form that JSON keeps exactly. A type that it lacks becomes {type: fields}.

Neo4j stores no maps in properties, so no stored value is mistaken for one of those.
"""

from dataclasses import dataclass
from datetime import timedelta, tzinfo
from typing import Any

from neo4j._codec.packstream import Structure
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from bouton.cypher import statement
from bouton.errors import BoutonError
from bouton.graph.client import Graph
from bouton.graph.read.values import as_sent

Properties = dict[str, Any]

NODE, LINK = "(x)", "()-[x]->()"
PLAIN = {str, int, float, bool}
GEOGRAPHIC = (4326, 4979)


def encode(graph: Graph, pattern: str, found: dict[int, Properties]) -> dict[int, Properties]:
    """The properties that the driver gave for each `x` of `pattern`, by internal id."""
    special = {
        element: {key: _encode(value) for key, value in properties.items()}
        for element, properties in found.items()
        if not PLAIN.issuperset(map(type, properties.values()))
    }
    if special:  # the driver gives the offset Z and the zone UTC alike, and Cypher tells them apart
        for element, key, zones in graph.rows(statement("dump/zones", x=pattern), ids=[*special]):
            value = special[element].get(key)
            for each, zone in zip(
                value if isinstance(value, list) else [value], zones, strict=False
            ):
                match each:
                    case {"datetime": fields}:
                        fields[-1] = None if zone == "Z" or zone[0] in "+-" else zone
    return found | special


def decode(properties: Properties) -> Properties:
    """What to send to the driver."""
    if PLAIN.issuperset(map(type, properties.values())):
        return properties
    return {key: _decode(value) for key, value in properties.items()}


def _encode(value: Any) -> Any:
    match value := as_sent(value):
        case str() | int() | float():
            return value
        case list():
            return [_encode(item) for item in value]
        case bytes() | bytearray():
            return {"bytes": value.hex()}
        case Structure():  # a time that Python cannot hold, as Neo4j sent it
            return {"bolt": [value.tag.decode(), *value.fields]}
        case Point():
            return {"point": [value.srid, *value]}
        case Duration():
            return {"duration": [value.months, value.days, value.seconds, value.nanoseconds]}
        case Date():
            return {"date": value.year_month_day}
        case Time():
            return {"time": [*value.hour_minute_second_nanosecond, _offset(value)]}
        case DateTime():
            clock = (*value.year_month_day, *value.hour_minute_second_nanosecond)
            return {"datetime": [*clock, _offset(value), None]}
    raise BoutonError(f"A backup cannot hold a value of the type {type(value).__name__}.")


def _decode(value: Any) -> Any:
    match value:
        case list():
            return [_decode(item) for item in value]
        case {"bytes": text}:
            return bytes.fromhex(text)
        case {"bolt": [tag, *fields]}:
            return Structure(tag.encode(), *fields)
        case {"point": [srid, *coordinates]}:
            return (WGS84Point if srid in GEOGRAPHIC else CartesianPoint)(coordinates)
        case {"duration": [months, days, seconds, nanoseconds]}:
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
        case {"date": fields}:
            return Date(*fields)
        case {"time": [*clock, offset]}:
            return Time(*clock).replace(tzinfo=_zone(offset))
        case {"datetime": [*clock, offset, name]}:
            return DateTime(*clock).replace(tzinfo=_zone(offset, name))
    return value


def _offset(value: Time | DateTime) -> int | None:
    offset = value.utcoffset()
    return None if offset is None else int(offset.total_seconds())


@dataclass
class _Zone(tzinfo):
    """A zone with the offset that a value had, which settles the hour that autumn repeats."""

    offset: int
    zone: str | None

    def utcoffset(self, _: object) -> timedelta:
        return timedelta(seconds=self.offset)

    def dst(self, _: object) -> None:
        return None

    def tzname(self, _: object) -> str | None:
        return self.zone


def _zone(offset: int | None, name: str | None = None) -> tzinfo | None:
    return None if offset is None else _Zone(offset, name)
