"""The search that counts directed cliques.

The order of their nodes matters, so no pivot can stand for several. Only the last node of each is
counted without being visited.
"""

import numpy as np

from bouton.analytics.compiled import inlined, kernel, step
from bouton.analytics.topology.bits import bit_count, lowest_bit
from bouton.analytics.topology.effort import spend
from bouton.analytics.topology.neighbourhoods import add, load_link, next_bit, overlap

LAST, DEPTH, CANDIDATES = range(3)


@kernel
def visit_sequences(
    starts: np.ndarray,
    targets: np.ndarray,
    local: np.ndarray,
    link: np.ndarray,
    sets: np.ndarray,
    stride: int,
    back: np.ndarray,
    stack: np.ndarray,
    counts: np.ndarray,
    members: np.ndarray,
    meter: np.ndarray,
) -> bool:
    """Count from order 2, as far as `counts` is long. Return False if `stack` is too short.

    An entry of `stack` is a clique that can grow by two nodes: its LAST node, its order, and the
    words of its CANDIDATES. If `members` has rows, add to it the cliques that hold each node,
    with `back` as room for the reverse of `link`.
    Only cliques that start at one node in every `stride` are taken.
    """
    path = np.empty(len(counts), np.int64)
    for root in range(0, len(starts) - 1, stride):
        if starts[root + 1] - starts[root] > 1:
            words = load_link(starts, targets, root, False, local, link, sets, meter)
            path[0], nodes = root, targets[starts[root] :]
            if len(members):
                _reverse(link, starts[root + 1] - starts[root], words, back)
            if words == 1:  # the usual case, compiled on its own
                fitted = _walk(nodes, link, back, sets, 1, stack, path, counts, members, meter)
            else:
                fitted = _walk(nodes, link, back, sets, words, stack, path, counts, members, meter)
            if not fitted or spend(meter, 10):
                return fitted
    return True


@step
def _reverse(link: np.ndarray, count: int, words: int, back: np.ndarray) -> None:
    for index in range(count * words):
        back[index] = 0
    for node in range(count):
        other = next_bit(link, node * words, words, 0)
        while other >= 0:
            add(back, other * words, node)
            other = next_bit(link, node * words, words, other + 1)


@inlined
def _walk(
    nodes: np.ndarray,
    link: np.ndarray,
    back: np.ndarray,
    sets: np.ndarray,
    words: int,
    stack: np.ndarray,
    path: np.ndarray,
    counts: np.ndarray,
    members: np.ndarray,
    meter: np.ndarray,
) -> bool:
    """Count the cliques that start at `path[0]`, whose targets are `nodes`."""
    width, depth, height = CANDIDATES + words, 0, 0
    while True:
        stride, total = width * (depth + 3 < len(counts)), 0
        for word in range(words):
            bits = sets[word]
            if not bits:
                continue
            if height + 65 * width > len(stack):
                return False
            if spend(meter, 5 + bit_count(bits) * (1 + words)):
                return True
            while bits:
                node = word << 6 | lowest_bit(bits)
                bits &= bits - 1
                size = 0
                for each in range(words):
                    shared = sets[each] & link[np.uint64(node * words + each)]
                    stack[np.uint64(height + CANDIDATES + each)] = shared
                    size += bit_count(shared)
                stack[np.uint64(height + LAST)], stack[np.uint64(height + DEPTH)] = node, depth + 1
                total += size
                if len(members):  # the node is last but one, or last
                    members[nodes[node], depth + 2] += size + overlap(sets, 0, back, node, words)
                height += stride * (size > 1)
        counts[np.uint64(depth + 2)] += total
        for index in range(depth + 1 if len(members) else 0):
            members[path[index], depth + 2] += total
        if not height:
            return True
        height -= width
        depth = stack[np.uint64(height + DEPTH)]
        path[np.uint64(depth)] = nodes[np.uint64(stack[np.uint64(height + LAST)])]
        for word in range(words):
            sets[word] = stack[np.uint64(height + CANDIDATES + word)]
