"""Checks of a cavity map that share no code with the search: NetworkX, sets and Python integers."""

from collections import Counter, defaultdict
from itertools import combinations

import networkx as nx
import numpy as np


class Span:
    """Vectors over GF(2), as integers."""

    def __init__(self, vectors=()):
        self.rows = {}
        for vector in vectors:
            self.add(vector)

    def reduce(self, vector):
        while vector.bit_length() in self.rows:
            vector ^= self.rows[vector.bit_length()]
        return vector

    def add(self, vector):
        if vector := self.reduce(vector):
            self.rows[vector.bit_length()] = vector
        return bool(vector)


class Checker:
    def __init__(self, graph):
        self.graph = graph
        self.cliques, self._reduced = defaultdict(dict), {}
        for clique in nx.enumerate_all_cliques(graph):
            known = self.cliques[len(clique) - 1]
            known[tuple(sorted(clique))] = len(known)

    def weight(self, clique):
        return sum(self.graph.edges[pair]["weight"] for pair in combinations(clique, 2))

    def chain(self, cliques):
        return sum(1 << self.cliques[len(clique) - 1][clique] for clique in cliques)

    def boundaries(self, order):
        """The boundary of each clique of this order."""
        return [self.chain(combinations(clique, order)) for clique in self.cliques[order]]

    def span_of_boundaries(self, order):
        """A new span of those boundaries, which are reduced only once."""
        if order not in self._reduced:
            self._reduced[order] = Span(self.boundaries(order)).rows.values()
        return Span(self._reduced[order])

    def betti(self, order):
        ranks = (len(self.span_of_boundaries(k).rows) for k in (order, order + 1))
        return len(self.cliques[order]) - sum(ranks)

    def check(self, order, cavities):
        """Each is a cycle of cliques of the graph, and together they are a basis of homology."""
        span = self.span_of_boundaries(order + 1)
        for cavity in cavities:
            faces = [tuple(sorted(face)) for face in cavity]
            assert len(set(faces)) == len(faces), "a clique is repeated"
            assert all(face in self.cliques[order] for face in faces), "not a clique"
            ridges = Counter(ridge for face in faces for ridge in combinations(face, order))
            assert all(count % 2 == 0 for count in ridges.values()), "not a cycle"
            assert span.add(self.chain(faces)), "not independent"
        assert len(cavities) == self.betti(order), "not complete"

    def check_map(self, found):
        for order, basis in enumerate(found.cavities[1:], 1):
            self.check(order, [cavity.faces.tolist() for cavity in basis])
            for cavity in basis:
                assert np.allclose(cavity.weights, list(map(self.weight, cavity.faces.tolist())))

    def best_basis(self, order, most=18):
        """The best basis's lengths and weights, from every cycle; None if there are too many."""
        cliques = list(self.cliques[order])
        size = len(cliques)
        span = Span(each << size | 1 << i for i, each in enumerate(self.boundaries(order)))
        generators = [row for row in span.rows.values() if not row >> size]
        if len(generators) > most:
            return None
        cycles = np.zeros((1, size), bool)
        for generator in generators:
            bits = np.array([generator >> i & 1 for i in range(size)], bool)
            cycles = np.concatenate([cycles, cycles ^ bits])
        lengths = cycles.sum(1)
        weights = np.einsum("ij,j", cycles, np.array(list(map(self.weight, cliques)), float))
        span, best, wanted = self.span_of_boundaries(order + 1), [], self.betti(order)
        for index in np.lexsort((-weights, lengths)):
            if len(best) == wanted:
                break
            if span.add(int.from_bytes(np.packbits(cycles[index], bitorder="little"), "little")):
                best.append((int(lengths[index]), float(weights[index])))
        return best


def graph_of(rows, nodes=(), min_weight=0):
    """The undirected graph of (pre, post, weight) rows, by the definitions in the manual."""
    arcs, graph = Counter(), nx.Graph()
    graph.add_nodes_from(nodes)
    for pre, post, weight in rows:
        arcs[pre, post] += weight
    for (pre, post), weight in arcs.items():
        if pre != post and weight >= min_weight:
            before = graph.get_edge_data(pre, post, {"weight": 0})["weight"]
            graph.add_edge(pre, post, weight=before + weight)
    return graph
