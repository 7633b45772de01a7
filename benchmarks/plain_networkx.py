"""Baseline: the fastest path on an odd-q hex key: python plain_networkx.py KEY.csv FROM TO"""

import csv
import sys

import networkx as nx

HEX_MILES = 6
MPH = {"farmland": 8 / 3, "plains": 2, "grassland": 2, "marsh": 1, "forest": 1, "hills": 1, "mountains": 0.5}


def parse_label(label):
    return int(label[: len(label) // 2]), int(label[len(label) // 2 :])


def main(path, start, end):
    with open(path, newline="") as file:  # noqa: PTH123
        half_hex_hours = {
            parse_label(label): HEX_MILES / 2 / MPH[terrain] for label, terrain in csv.reader(file) if terrain in MPH
        }
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        ((column, row), neighbour, hours + half_hex_hours[neighbour])
        for (column, row), hours in half_hex_hours.items()
        for neighbour in ((column, row + 1), (column + 1, row), (column + 1, row + (1 if column % 2 else -1)))
        if neighbour in half_hex_hours
    )
    print(nx.bidirectional_dijkstra(graph, parse_label(start), parse_label(end))[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
