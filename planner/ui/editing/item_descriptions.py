"""The form fields, heading and description of each kind of map item."""

from planner.editing.items import Item, ItemRef, get_item
from planner.editing.lines import find_stops, find_transit_lines
from planner.model.campaign import Campaign
from planner.model.features import DIFFICULTIES, TRANSIT_KINDS, LineFeature, LineKind, Place, Shortcut
from planner.model.map import Map
from planner.model.terrain_layers import Region
from planner.ui.editing.swatches import format_terrain_title

_TRANSIT_FIELDS = ("wait_minutes", "departures", "fare")
_LINE_FIELDS: dict[LineKind, tuple[str, ...]] = {
    "road": ("te",),
    "trail": ("te",),
    "river": ("crossing_minutes", "impassable", "navigable", "flow_reversed"),
    "rail": _TRANSIT_FIELDS,
    "skyway": _TRANSIT_FIELDS,
}
_SHORTCUT_FIELDS = ("need", "check", "dc", "fall_feet", "water_feet", "airless", "vehicles", "one_way")


def get_form_fields(item: Item) -> tuple[str, ...]:
    if isinstance(item, Place):
        return "name", "kind", "patrol_miles", "port", "relay", "notes"
    if isinstance(item, LineFeature):
        return "name", "kind", *_LINE_FIELDS.get(item.kind, ()), "notes"
    if isinstance(item, Shortcut):
        difficulty = ("difficulty",) if item.kind in DIFFICULTIES else ()
        return "name", "minutes", "feet", *difficulty, *_SHORTCUT_FIELDS, "notes"
    return ("name", "danger", "notes") if isinstance(item, Region) else ("danger", "notes")


def format_heading(world: Map, ref: ItemRef) -> str:
    item = get_item(world, ref)
    if isinstance(item, Region):
        return item.name or (format_terrain_title(item.terrain) if item.terrain else "Danger area")
    if isinstance(item, Place | LineFeature | Shortcut):
        return item.name or item.kind.capitalize()
    assert world.grid
    return f"Hex {world.grid.format_label(ref.item_index)}"


def describe_item(campaign: Campaign, ref: ItemRef) -> str:
    world, units = campaign.map, campaign.units
    item = get_item(world, ref)
    if isinstance(item, Place):
        return _describe_place(world, item)
    if isinstance(item, LineFeature):
        length = units.format_distance(world.geometry.measure_straight_length(item.points))
        return f"{length} long. {_describe_line(world, item)}".strip()
    if isinstance(item, Shortcut):
        distance = units.format_distance(world.measure_miles(item.start, item.end))
        return f"From {world.get_location_name(item.start)} to {world.get_location_name(item.end)}, {distance} apart."
    if isinstance(item, Region):
        return f"{world.geometry.measure_area(item.shape) * units.per_mile**2:,.0f} square {units}."
    terrain = world.grid and world.get_terrain(world.grid.get_centre(ref.item_index))
    return f"{format_terrain_title(terrain)}." if terrain else "Off the map."


def _describe_place(world: Map, place: Place) -> str:
    hex_label = world.geometry.get_cell_label(place.point)
    sentences = [f"In hex {hex_label}."] if hex_label else []
    if world.get_terrain(place.point) is None:
        sentences = ["It is off the map, where nobody can reach it."]
    sentences += [f"A stop on {line.name or f'the {line.kind}'}." for line in find_transit_lines(world, place)]
    return " ".join(dict.fromkeys(sentences))


def _describe_line(world: Map, line: LineFeature) -> str:
    if line.kind in ("wall", "cliff"):
        return "Crossed only by a road or a shortcut."
    if line.kind == "river":
        source, mouth = (line.points[0], line.points[-1])[:: world.flow_directions[line.feature_id]]
        return f"Flows from {world.get_location_name(source)} to {world.get_location_name(mouth)}."
    if line.kind == "sea route":
        return "Only drawn on the map: ships find their own way between ports."
    if line.kind not in TRANSIT_KINDS:
        return ""
    stops = [place.label for place in find_stops(world, line)]
    return f"Stops at {', '.join(stops)}." if stops else "It has no stops yet: add places on it."
