"""Connections and gap junctions."""

import json
from collections import Counter, defaultdict

from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, ElementType
from bouton.pipeline.load.tidy import Tidy
from bouton.sql import name


def tables(tidy: Tidy) -> dict[ElementType, str]:
    files = {}
    for kind, element_type in (("connections", CONNECTS_TO), ("gap_junctions", GAP_JUNCTION)):
        given = tidy.having(kind)
        if len(given) == 1 and list(tidy.columns(given[0][1]))[:2] == ["pre", "post"]:
            files[element_type] = given[0][0].tables[kind]
        elif given:
            files[element_type] = tidy.save(_merged_pairs(tidy, kind), 2)
    return files


def _merged_pairs(tidy: Tidy, kind: str) -> str:
    """Sources that agree on a pair count once, and those loaded with `add` come on top."""
    rows = tidy.union(kind) or ""
    columns = tidy.columns(rows)
    merged = {
        key: f"arg_min({name(key)}, _rank)"
        for key in columns
        if key not in ("pre", "post", "_rank", "_source", "_adds")
    }
    merged["weight"] = (
        "(coalesce(max(weight) FILTER (NOT _adds), 0) + coalesce(sum(weight) FILTER (_adds), 0))"
        f"::{columns['weight']}"
    )
    if "roiInfo" in merged and any(source.adds for source, _ in tidy.having(kind)):
        tidy.db.create_function(f"sum_{kind}", _sum_regions, ["VARCHAR[]"], "VARCHAR")
        parts = (
            "list_append(list(roiInfo) FILTER (_adds), arg_min(roiInfo, _rank) FILTER (NOT _adds))"
        )
        merged["roiInfo"] = f"if(count(roiInfo) > 1, sum_{kind}({parts}), any_value(roiInfo))"
    values = ", ".join(f"{value} AS {name(key)}" for key, value in merged.items())
    return f"SELECT pre, post, {values} FROM {rows} GROUP BY pre, post"


def _sum_regions(parts: list[str | None]) -> str:
    total: dict[str, Counter[str]] = defaultdict(Counter)
    for part in filter(None, parts):
        for region, counts in json.loads(part).items():
            total[region].update(counts)
    return json.dumps(total, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
