"""A connection and why it has its sign; or all those between two types."""

from typing import Any

from bouton.explorer.pages.tabs.subject import CONNECTION
from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import Known, ask, look_up
from bouton.explorer.showing import addresses, values
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import Link, Note, Page, Panel, Table

OF_TERMS = {"transmitter": "Transmitter", "receptor": "Receptor", "vote": "Rule's vote"}
OF_TERMS |= {"contribution": "Learned contribution", "transmitterBasis": "Known from"}
OF_TERMS |= {"confidence": "Confidence"}


def page() -> Page:
    pre, post = given("pre"), given("post")
    sides = {key: given(key) for key in ("pre_side", "post_side")}
    call = Call.query("connections", pre=[pre], post=[post], **sides)
    found, known = ask(call).table, look_up([pre, post])
    facts: dict[str, Any] = {"From": _end(pre, known), "To": _end(post, known)}
    back = addresses.of_connection(
        post, pre, pre_side=sides["post_side"], post_side=sides["pre_side"]
    )
    headings = CONNECTION | {"share": "Share of input", "signBasis": "Basis", "roiInfo": "Regions"}
    panels: list[Panel] = [Table("connections", "Connections", call, headings=headings)]
    if pre in known.cells and post in known.cells:
        reasons, explanation = _why(pre, post)
        [row] = found.to_dict("records")
        facts |= {"Synapses": row["weight"], **reasons}
        panels = [*explanation, *panels]
    else:
        facts |= {"Connections": len(found), "Synapses": found["weight"].sum()}
        facts |= {key.replace("_", " ").capitalize(): side or None for key, side in sides.items()}
        panels.insert(0, Note("Click a connection's sign to see the reason for it."))
    actions = [Link("The other way", back)]
    title = f"{known.described(pre)} → {known.described(post)}"
    return Page(title, panels, "Connection", facts=facts, actions=actions)


def _end(name: str, known: Known) -> Any:
    return values.html("cell", name, known)


def _why(pre: str, post: str) -> tuple[dict[str, Any], list[Panel]]:
    call = Call.query("why-sign", pre=pre, post=post)
    first = ask(call).rows[0]
    precision = first["precision"] and values.number(first["precision"], share=True)
    facts = {
        "Sign": values.sign(int(first["sign"] or 0)),
        "Basis": first["basis"],
        "Score": first["score"],
        f"Precision against {first['precisionAgainst']}": precision,
    }
    hidden = [column for column in first if column not in OF_TERMS]
    by_type = first["transmitterBasis"] == "type" and first["basis"] == "transmitter"
    pooled = {"confidence": "Confidence in the sign"} if by_type else {}
    terms = Table("why", "What the sign rests on", call, hidden=hidden, headings=OF_TERMS | pooled)
    evidence = any(first[column] is not None for column in OF_TERMS)
    return facts, [Note(first["reason"], "lead"), *[terms] * evidence]
