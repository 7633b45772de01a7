"""The visibility of map items to the players: GM only, undiscovered (places only) or known."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from planner.editing.items import Item, ItemRef, get_item, replace_items
from planner.model.features import Place
from planner.model.map import Map

type Visibility = Literal["secret", "undiscovered", "known"]


def get_visibility(item: Item) -> Visibility:
    if item.secret:
        return "secret"
    return "undiscovered" if isinstance(item, Place) and not item.discovered else "known"


def set_visibility(world: Map, refs: Iterable[ItemRef], visibility: Visibility) -> Map:
    """Set the visibility of the items at `refs`. Only a place can be undiscovered; other items become GM only."""
    changes: dict[ItemRef, Item] = {}
    for ref in refs:
        item = get_item(world, ref)
        if isinstance(item, Place):
            updated: Item = replace(item, secret=visibility == "secret", discovered=visibility == "known")
        else:
            updated = replace(item, secret=visibility != "known")
        if get_visibility(updated) != get_visibility(item):
            changes[ref] = updated
    return replace_items(world, changes)
