"""The legend, which lists only what the map and its route contain."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QImage, QPainter, QPen

from planner.model.base import Bounds
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer
from planner.model.units import format_number
from planner.render import masks
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.hex_notes import find_noted_hex_centres
from planner.render.label_sprites import Appearance, render_label
from planner.render.labels import MIN_NUMBERED_ROUTE_HEX_PIXELS, PLACE_KINDS
from planner.render.lines import OTHER_LINE_STYLES, RIVER_STYLES, build_line_pens, get_line_style
from planner.render.raster import summarize_layer
from planner.render.realms import build_border_pens
from planner.render.route import build_alternative_pens, build_route_pens, has_hour_ticks, render_hour_tick
from planner.render.route_markers import MarkerKind, render_marker
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.render.scale_bar import paint_panel
from planner.render.shading import ChoroplethShader
from planner.render.sprites import (
    draw_sprite,
    get_visibility,
    render_note_symbol,
    render_place_symbol,
    render_terrain_symbol,
)
from planner.render.theme import Style, Theme, with_opacity

ROW_HEIGHT, SYMBOL_WIDTH = 17, 27  # pixels
_MAX_TEXT_WIDTH = 130
_MAX_TERRAIN_NAME_LENGTH = 20
_SAMPLES_PER_SIDE = 120
_SWATCH = QRectF(0, 1, 22, ROW_HEIGHT - 2)
_LINE_NAMES = frozendict(shortcut="portal or tunnel", skyway="skyship line", rail="railway")
# The symbols that a newcomer cannot guess, most puzzling first.
_OBSCURE_NAMES = (
    "dangerous", "safer", "no-go", "portal or tunnel", "GM-only place", "undiscovered place", "GM’s note",
    "skyship line", "wall", "cliff", "landmark", "hamlet", "steading", "outpost", "village", "town", "city", "trail",
    "railway", "GM-only area", "patrolled",
)  # fmt: skip
_ROUTE_NAMES = frozendict(ground="By land", flight="Flying", soaring="Soaring")


class LegendEntry(NamedTuple):
    name: str
    paint_symbol: Callable[[QPainter], None]


def render_legend_tab(style: Style, ratio: float) -> QImage:
    """Render the tab that replaces a collapsed legend."""
    box = QRectF(0, 0, 94, 24)
    image = create_image(box.width(), box.height(), ratio)
    with open_painter(image) as painter:
        paint_panel(painter, box, style.theme)
        painter.setFont(get_font(UI_FAMILY, 12))
        painter.setPen(build_pen(style.theme.ink, 1.3))
        painter.drawText(QPointF(10, 16), "Full legend")
        painter.drawPolyline([QPointF(77, 14), QPointF(81, 10), QPointF(85, 14)])
    return image


def render_legend(
    world: Map, style: Style, route: RouteMarks, ratio: float, max_row_count: int = 11, bounds: Bounds | None = None
) -> QImage:
    """Render the legend in columns of equal length. With `bounds`, it lists only the terrains within them."""
    text_font, title_font = get_font(UI_FAMILY, 11), get_font(UI_FAMILY, 11, bold=True)
    metrics = QFontMetricsF(text_font)
    entries = [
        entry._replace(name=metrics.elidedText(entry.name, Qt.TextElideMode.ElideRight, _MAX_TEXT_WIDTH))
        for entry in list_legend_entries(world, style, route, ratio, bounds)
    ]
    row_count = math.ceil(len(entries) / math.ceil(len(entries) / max_row_count)) if entries else 1
    columns = [entries[start : start + row_count] for start in range(0, len(entries), row_count)]
    widths = [math.ceil(max(metrics.horizontalAdvance(entry.name) for entry in column)) + 36 for column in columns]
    title = style.choropleth.title if style.choropleth else ""
    top = 6 + ROW_HEIGHT if title else 6
    width = max(sum(widths) + 8, math.ceil(QFontMetricsF(title_font).horizontalAdvance(title)) + 16)
    box = QRectF(0, 0, width, top + row_count * ROW_HEIGHT + 6)
    image = create_image(box.width(), box.height(), ratio)
    if not entries:
        return image
    with open_painter(image) as painter:
        paint_panel(painter, box, style.theme)
        painter.setFont(title_font)
        painter.setPen(style.theme.ink)
        painter.drawText(QPointF(8, 17), title)
        painter.setFont(text_font)
        for column_index, column in enumerate(columns):
            for row_index, entry in enumerate(column):
                painter.resetTransform()
                painter.translate(8 + sum(widths[:column_index]), top + row_index * ROW_HEIGHT)
                entry.paint_symbol(painter)
                painter.setPen(style.theme.ink)
                painter.drawText(QPointF(SYMBOL_WIDTH, 12.5), entry.name)
    return image


def list_legend_entries(
    world: Map, style: Style, route: RouteMarks = NO_ROUTE, ratio: float = 1, bounds: Bounds | None = None
) -> list[LegendEntry]:
    if style.choropleth:  # a choropleth's key is shown alone, so that it can be read at a glance
        key = ChoroplethShader(world, style, style.choropleth).key
        entries = [LegendEntry(name, partial(_paint_swatch, colour, None)) for name, colour in key]
    else:
        entries = [
            *list_route_entries(route, style.theme, ratio),
            *_list_terrain_entries(world, style, ratio, bounds),
            *_list_area_entries(world, style, ratio),
            *_list_line_entries(world, style),
            *_list_place_entries(world, style, ratio),
        ]
    return [*map(_capitalize_entry, entries)]


def list_obscure_entries(world: Map, style: Style, ratio: float) -> list[LegendEntry]:
    """Return the size of a hex, and the entries for the symbols on `world` that do not explain themselves."""
    entries = (
        *_list_area_entries(world, style, ratio),
        *_list_line_entries(world, style),
        *_list_place_entries(world, style, ratio),
    )
    entries_by_name = {entry.name: entry for entry in entries}
    selected = [entries_by_name[name] for name in _OBSCURE_NAMES if name in entries_by_name]
    if world.grid:
        distance = format_number(world.geometry.get_miles_per_unit() * style.units.per_mile, 1)
        selected.insert(0, LegendEntry(f"{distance} {style.units} across", partial(_paint_hex, style.theme)))
    return [*map(_capitalize_entry, selected)]


def _capitalize_entry(entry: LegendEntry) -> LegendEntry:
    return entry._replace(name=entry.name[:1].upper() + entry.name[1:])


def list_route_entries(route: RouteMarks, theme: Theme, ratio: float, view: Camera | None = None) -> list[LegendEntry]:
    """With a `view`, include the marks that only some zooms show."""

    def build_marker_entry(name: str, kind: MarkerKind) -> LegendEntry:
        return LegendEntry(name, partial(_paint_sprite, render_marker(kind, "1", theme, ratio, 15)))

    transports = [*dict.fromkeys(transport for transport, _ in route.runs)]
    entries = [
        LegendEntry(
            "Your route" if transports == ["ground"] else _ROUTE_NAMES.get(transport, f"By {transport}"),
            partial(_paint_line, build_route_pens(transport, theme)),
        )
        for transport in transports
    ]
    if route.alternative_name_points:
        entries.append(LegendEntry(route.alternative_name, partial(_paint_line, build_alternative_pens(theme))))
    if route.step_ends:
        entries.append(build_marker_entry("End of step 1", "step"))
    if route.camps:
        entries.append(build_marker_entry("Overnight", "night"))
    transfers = (transfer for transfer in route.transfers if transfer.point not in route.step_ends)
    for is_port in dict.fromkeys(transfer.is_port for transfer in transfers):
        entries.append(
            build_marker_entry("Port of call", "port")
            if is_port
            else build_marker_entry("Change of transport", "transfer")
        )
    cell_label = route.geometry.get_cell_label(route.waypoints[0]) if route.geometry and route.waypoints else None
    if cell_label and view and view.zoom >= MIN_NUMBERED_ROUTE_HEX_PIXELS:
        number = render_label(Appearance("hex", cell_label), theme, ratio)
        entries.append(LegendEntry("Hex number", partial(_paint_sprite, number)))
    if view and has_hour_ticks(view, route):
        entries.append(LegendEntry("Each hour", partial(_paint_sprite, render_hour_tick(theme, ratio))))
    return entries


def _find_terrains(world: Map, bounds: Bounds | None) -> Iterable[Terrain]:
    """Return the map's terrains, or those at a grid of sample points within `bounds`."""
    layer = world.terrain_layer
    if bounds is None:
        return summarize_layer(layer).terrains
    points = np.stack(np.meshgrid(*np.linspace(bounds[:2], bounds[2:], _SAMPLES_PER_SIDE).T), axis=-1).reshape(-1, 2)
    return [layer.terrains[index] for index in np.unique(layer.sample_terrain(points)[0]) if index != NO_TERRAIN]


def _list_terrain_entries(world: Map, style: Style, ratio: float, bounds: Bounds | None) -> Iterator[LegendEntry]:
    """Yield one entry per appearance, easiest first, under the GM's name for it if that is short and unique."""
    names: dict[Terrain, set[str]] = {}
    for terrain in _find_terrains(world, bounds):
        if not terrain.is_bare:
            base = Terrain(terrain.biome) if terrain.biome else Terrain(te=terrain.te)
            names.setdefault(replace(base, colour=terrain.colour, symbol=terrain.symbol), set()).add(terrain.label)
    has_symbols = style.symbols and not style.get_picture(world)
    for terrain in sorted(names, key=lambda terrain: (terrain.is_water, -terrain.get_te("summer"), terrain.label)):
        name, *other_names = names[terrain]
        sprite = render_terrain_symbol(terrain, style.theme, 15, ratio) if has_symbols else None
        yield LegendEntry(
            terrain.label if other_names or len(name) > _MAX_TERRAIN_NAME_LENGTH else name,
            partial(_paint_swatch, style.get_terrain_colour(terrain, world), sprite),
        )


def _list_area_entries(world: Map, style: Style, ratio: float) -> Iterator[LegendEntry]:
    theme, layer = style.theme, world.terrain_layer
    terrains, danger_factors = summarize_layer(layer)
    if style.hazards:
        if danger_factors[-1] > 1:
            yield LegendEntry("dangerous", partial(_paint_hatching, theme.danger, False))
        if danger_factors[0] < 1:
            yield LegendEntry("safer", partial(_paint_hatching, theme.safety, False))
        if any(terrain.blocked for terrain in terrains):
            yield LegendEntry("no-go", partial(_paint_hatching, theme.ink, True))
        if layer.secret if isinstance(layer, HexTerrainLayer) else any(region.secret for region in layer.regions):
            yield LegendEntry("GM-only area", partial(_paint_secret_area, theme))
        if len(find_noted_hex_centres(world)):
            yield LegendEntry("GM’s note", partial(_paint_sprite, render_note_symbol(theme, 14, ratio)))
    if style.patrolled and style.patrols and len(world.get_patrol_ranges(style.patrols)[0]):
        yield LegendEntry("patrolled", partial(_paint_patrol, theme))


def _list_line_entries(world: Map, style: Style) -> Iterator[LegendEntry]:
    present = {*map(get_line_style, world.lines), *("shortcut" for _ in world.shortcuts)}
    for line_style in (*RIVER_STYLES, *OTHER_LINE_STYLES):
        if style.lines and line_style in present:
            yield LegendEntry(
                _LINE_NAMES.get(line_style, line_style),
                partial(_paint_line, build_line_pens(line_style, style.theme, 0.9)),
            )
    if style.realms and world.realms:
        yield LegendEntry("realm border", partial(_paint_line, build_border_pens(style.theme)))


def _list_place_entries(world: Map, style: Style, ratio: float) -> Iterator[LegendEntry]:
    places = world.places if style.places else ()
    present = {*(place.kind for place in places), *("port" for place in places if place.port)}
    for kind in (*PLACE_KINDS, "port"):
        if kind in present:
            sprite = render_place_symbol(kind, style.theme, 15 if kind == "port" else 19, ratio)
            yield LegendEntry(kind, partial(_paint_sprite, sprite))
    for visibility, name in (("undiscovered", "undiscovered place"), ("secret", "GM-only place")):
        if example := next((place for place in places if get_visibility(place) == visibility), None):
            sprite = render_place_symbol(example.kind, style.theme, 19, ratio, get_visibility(example))
            yield LegendEntry(name, partial(_paint_sprite, sprite))


def _paint_sprite(sprite: QImage, painter: QPainter) -> None:
    draw_sprite(painter, sprite, _SWATCH.center().x(), _SWATCH.center().y())


def _paint_swatch(colour: QColor, sprite: QImage | None, painter: QPainter) -> None:
    painter.fillRect(_SWATCH, colour)
    if sprite is not None:
        _paint_sprite(sprite, painter)


def _paint_hatching(colour: QColor, crossed: bool, painter: QPainter) -> None:
    painter.fillRect(_SWATCH, QBrush(masks.render_hatching(colour.rgba(), 1, crossed=crossed)))


def _paint_secret_area(theme: Theme, painter: QPainter) -> None:
    painter.setPen(build_pen(with_opacity(theme.unrevealed, 0.85), 1.5))
    painter.setBrush(theme.secret_tint)
    painter.drawRect(_SWATCH.adjusted(1, 1, -1, -1))


def _paint_line(pens: list[QPen], painter: QPainter) -> None:
    for line_pen in pens:
        painter.setPen(line_pen)
        painter.drawLine(QPointF(1, ROW_HEIGHT / 2), QPointF(21, ROW_HEIGHT / 2))


def _paint_hex(theme: Theme, painter: QPainter) -> None:
    painter.setPen(build_pen(theme.ink, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    angles = (index * math.pi / 3 for index in range(6))
    painter.drawPolygon([_SWATCH.center() + QPointF(math.cos(angle), math.sin(angle)) * 7.5 for angle in angles])


def _paint_patrol(theme: Theme, painter: QPainter) -> None:
    painter.setPen(build_pen(with_opacity(theme.patrol, 0.6), 1.5))
    painter.setBrush(with_opacity(theme.patrol, 0.15))
    painter.drawEllipse(_SWATCH.center(), 6, 6)
