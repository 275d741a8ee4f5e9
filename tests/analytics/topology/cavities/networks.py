"""Networks for the tests: the real ones, and synthetic ones with cavities of a known order."""

import random
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from bouton.analytics.topology import undirected
from tests.analytics.topology.cavities.checker import graph_of


def read(file, min_weight=0):
    """An edge list as bouton's network and, separately, as the checker's graph."""
    table = pd.read_csv(file)
    names, ends = np.unique(table.iloc[:, :2].to_numpy(), return_inverse=True)
    arcs = *ends.reshape(-1, 2).T.tolist(), table.iloc[:, 2].tolist()
    graph = graph_of(zip(*arcs, strict=True), range(len(names)), min_weight)
    return undirected(len(names), *arcs, min_weight), graph


def network_of(graph):
    edges = list(graph.edges(data="weight", default=1))
    return undirected(len(graph), *([edge[part] for edge in edges] for part in range(3)))


def cross_polytope(order):
    return nx.complete_multipartite_graph(*[2] * (order + 1))


def lumpy_sphere(order, seed):
    """A sphere of this order with split edges, then stray nodes and edges that offer short cuts."""
    rng, graph = random.Random(seed), cross_polytope(order)
    for _ in range(rng.randint(0, 7)):
        a, b = rng.choice(list(graph.edges))
        new, around = len(graph), [a, b, *nx.common_neighbors(graph, a, b)]
        graph.remove_edge(a, b)
        graph.add_edges_from((new, other) for other in around)
    for _ in range(rng.randint(0, 3)):
        new, twin = len(graph), rng.randrange(len(graph))
        around = [twin, *graph[twin], rng.randrange(new)]
        graph.add_node(new)
        graph.add_edges_from((new, other) for other in around if rng.random() < 0.85)
    graph.add_edges_from(rng.sample(list(combinations(graph, 2)), rng.randint(0, 3)))
    return weighted(graph, seed)


def weighted(graph, seed, most=6):
    rng = random.Random(seed)
    graph = nx.convert_node_labels_to_integers(graph)
    nx.set_edge_attributes(graph, {edge: rng.randint(1, most) for edge in graph.edges}, "weight")
    return graph
