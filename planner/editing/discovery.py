"""Reveals places to the players, or makes them undiscovered again."""

from collections.abc import Iterable
from dataclasses import replace

from planner.model.map import Map


def find_discovery_changes(world: Map, indices: Iterable[int], *, discovered: bool) -> list[int]:
    """Return those of `indices` whose place `set_discovered` would change. GM-only places never change."""
    places = world.places
    return [index for index in indices if not places[index].secret and places[index].discovered != discovered]


def set_discovered(world: Map, indices: Iterable[int], *, discovered: bool) -> Map:
    """Return `world` with `discovered` set on the places at `indices`; the same object if nothing changes."""
    changed_indices = find_discovery_changes(world, indices, discovered=discovered)
    if not changed_indices:
        return world
    places = list(world.places)
    for index in changed_indices:
        places[index] = replace(places[index], discovered=discovered)
    return replace(world, places=tuple(places))
