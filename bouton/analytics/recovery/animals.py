"""Which recordings are of one animal, and so are not independent of each other."""

from collections.abc import Collection, Sequence

FEWEST_NEURONS = 10
"""Lists of fewer neurons than this can be the same by chance."""


def likely_animals(neurons: Sequence[Collection[str]]) -> list[int]:
    """For each recording, given the neurons that it names, the first recording of its animal.

    The neurons that can be identified differ from one animal to the next. So recordings that name
    just the same ones are taken for one animal. That says nothing if they name all the neurons of
    all the recordings, as with a fixed panel.

    >>> likely_animals(["abcdefghij", "bcdefghijk", "abcdefghij", "abcdefghijk", "abcdefghijk"])
    [0, 1, 0, 3, 4]
    """
    lists = list(map(frozenset, neurons))
    total, first = len(frozenset().union(*lists)), dict[frozenset[str], int]()
    return [
        first.setdefault(named, index) if FEWEST_NEURONS <= len(named) < total else index
        for index, named in enumerate(lists)
    ]
