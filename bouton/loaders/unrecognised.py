"""What to tell a user about a table that no format claims."""

from bouton.errors import InputError
from bouton.loaders.columns import conditions, values
from bouton.loaders.containers import headers
from bouton.loaders.containers.table import Table
from bouton.loaders.tidy import Options
from bouton.text import listing, quoted


def question(table: Table, options: Options) -> InputError:
    """The error for a table that no format claims. Its advice is worked out from the columns."""
    if not table.has_header:
        return _no_header(table)
    for column in (options.pre, options.post, options.weight, options.id):
        if column:
            table.need(column)
    wanted = f"how to read {options.kind} from it" if options.kind else "what it holds"
    if either := table.matching("(cell|neuron|node|partner|n|id)[12ab]"):
        ends = f"--pre {quoted(either[0])} --post {quoted(either[-1])}"
        advice = (
            f"Give {ends} --as gap_junctions, "
            f"or {ends} --as connections if {either[0]} is presynaptic."
        )
    else:
        advice = (
            "Name the columns of connections with --pre, --post and --weight, "
            "or the cells' column with --id, and the kind of table with --as."
        )
    if not table.typed and not headers.is_header(table.header, table.head):
        numbered = "--pre column1 --post column2" if table.header[1:] else "--id column1"
        advice += f" If that row is data and no header, give {numbered}."
    return InputError(
        f"The header of {table.where} does not show {wanted}: {listing(table.header, 30)}. {advice}"
    )


def _no_header(table: Table) -> InputError:
    samples = {column: table.sample(column) for column in table.header}
    filled = [column for column, sample in samples.items() if sample]
    numeric = [column for column in filled if all(map(values.is_number, samples[column]))]
    choices = []
    if len(filled) > 1:
        weight = next((f" --weight {column}" for column in numeric if column not in filled[:2]), "")
        ends = f"--pre {filled[0]} --post {filled[1]}{weight}"
        choices.append(f"{ends} if each row is a connection")
    if numeric == filled == table.header and len(filled) == 4 and len(table.head) > 5:
        layer = conditions.written("only", filled[0], samples[filled[0]][0])
        ends = f"--pre {filled[1]} --post {filled[2]} --weight {filled[3]}"
        choices.append(f"{ends} {layer} if the first column numbers the layers of a network")
    if numeric == filled and len(table.head) in (len(filled), len(filled) + 1) and filled[1:]:
        choices.insert(0, "--as matrix if it is a matrix without names")
    elif numeric == filled and len(filled) > 6:
        return InputError(
            f"{table.where} holds only numbers, and is not square. "
            "A matrix needs names in its first row and first column, and a table a header."
        )
    distinct = [c for c in filled if len(set(samples[c])) == len(samples[c]) and c not in numeric]
    if distinct or len(filled) == 1:
        alike = len(filled) > 1 and not set(samples[filled[0]]).isdisjoint(samples[filled[1]])
        choice = f"--id {(distinct or filled)[0]} if each row is a neuron"
        choices.insert(len(choices) if alike or numeric[1:] else 0, choice)
    start = listing(filter(None, table.head[0]), 5)
    advice = f", or give {', or '.join(choices)}" if choices else ""
    return InputError(
        f"{table.where} seems to have no header: it starts with {start}. Add one{advice}."
    )
