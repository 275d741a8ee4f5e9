"""What tests of servers share."""

import time


def empty(graph):
    for pattern, delete in (("()-[x]->()", "DELETE"), ("(x)", "DETACH DELETE")):
        wipe = f"MATCH {pattern} CALL (x) {{ {delete} x }} IN TRANSACTIONS OF 20000 ROWS"
        graph.ask(wipe, {}, write=True)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
