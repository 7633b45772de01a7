"""Greedy label placement, in order of priority. A label that would collide is left out until the zoom increases.

The order is: the route's markers; the names of its stops and transfers, which are never left out; the places at which
its steps end; other places on the route; its nights; cities and towns; the other goal's route; realms; smaller places;
the route's hex numbers; regions and lines.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import get_args

import numpy as np
from PySide6.QtGui import QPainter

from planner.model.base import IndexArray, Point, to_point
from planner.model.features import Place, PlaceKind
from planner.model.geometry import HexGeometry
from planner.model.map import Map
from planner.render.base_map import get_extent
from planner.render.camera import Camera
from planner.render.captions import Caption, CaptionFinder
from planner.render.collision import CELL_PIXELS, Box, CollisionGrid, clamp_box
from planner.render.label_sprites import COMPACT_SCALE, Appearance, Label, Layer, measure_label, render_label
from planner.render.lines import LineRenderer
from planner.render.route import rasterize_route
from planner.render.route_markers import MARKER_SIZES, Marker, get_stop_letter, list_markers
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.render.sprites import draw_sprite, get_visibility
from planner.render.theme import Style

PLACE_KINDS: tuple[PlaceKind, ...] = get_args(PlaceKind)
_MAJOR_KINDS = PLACE_KINDS[:2]
_SYMBOL_RADII = frozendict(zip(PLACE_KINDS, (11, 9, 7, 5, 7, 4, 6), strict=True))  # pixels
_SECRET_RING_RADIUS = 11

_MAX_PLACES_PER_MEGAPIXEL = 160
_MAX_NAME_LENGTH = 40
_MIN_STEADING_NAME_PIXELS_PER_MILE = 5
_COMPACT_SPACING_PIXELS = 52  # below this median distance between neighbouring places, their labels shrink
_SPACING_SAMPLE_COUNT = 200
MIN_NUMBERED_ROUTE_HEX_PIXELS = 34  # the smallest hex that can hold its number beside the route
_PAINT_MARGIN_PIXELS = 250
_FRAME_INSET_PIXELS = 5
_MARKER_CORNER_PIXELS = 4  # a marker is round, so a smaller square stands for it
_CROWDED_MARKER_PIXELS = 45
_STOP_NAME_GAPS = 1, 9, 22  # pixels from the marker, for each ring of candidate positions


class LabelEngine:
    """Chooses and paints the labels of one map in one style."""

    def __init__(self, world: Map, style: Style, lines: LineRenderer) -> None:
        self._world, self._style, self._lines = world, style, lines
        self._captions = CaptionFinder(world if style.lines else replace(world, lines=()))

    def arrange(
        self,
        view: Camera,
        route: RouteMarks = NO_ROUTE,
        *,
        visible_size: tuple[float, float] | None = None,
        reserved: Sequence[Box] = (),
    ) -> Iterator[Label | None]:
        """Yield the labels that fit wholly within `view` and clear of the `reserved` boxes.

        None is a checkpoint, at which the caller may pause.
        If `view` has a margin for panning, `visible_size` is that of its central part, which holds the stops' names.
        """
        world, style = self._world, self._style
        line_mask = self._lines.rasterize(view.magnify(1 / CELL_PIXELS))
        yield None
        grid = CollisionGrid(line_mask, rasterize_route(view, route))
        yield None
        layout = _LabelLayout(world, style, view, grid, self._place_spacing * view.zoom < _COMPACT_SPACING_PIXELS)
        stops = [
            Marker("stop", point, get_stop_letter(index, len(route.waypoints)))
            for index, point in enumerate(route.waypoints)
        ]
        stops += [Marker("transfer", transfer.point) for transfer in route.transfers]
        stop_places = [world.find_place_at(stop.point) for stop in stops]
        markers = list_markers(view, route)
        steps = [marker for marker in markers if marker.kind == "step"]
        step_places = {place: step for step in steps if (place := world.find_place_at(step.point))}
        labelled = {*stop_places, *step_places}
        nights = [marker for marker in markers if marker.kind == "night"]
        night_places = [self._find_covered_place(view, night, labelled) for night in nights]
        labelled.update(night_places)
        on_route = [place for place in self._find_places_on_route(view, route) if place not in labelled]
        labelled.update(on_route)
        yield None

        for box in reserved:
            grid.reserve(box)
        layout.reserve_markers(marker for marker in markers if marker.kind != "night")
        # A night may be spent in a place, so places on the route claim their symbols before nights do.
        on_route = layout.reserve_symbols(on_route, compact=True)
        layout.reserve_markers(nights)
        width, height = visible_size or (view.width, view.height)
        frame = (view.width / 2, view.height / 2, width - 2 * _FRAME_INSET_PIXELS, height - 2 * _FRAME_INSET_PIXELS)
        yield from layout.place_stop_names(stops, stop_places, frame)
        for place, step in step_places.items():
            if place not in stop_places:
                yield from layout.place_step_name(place, step, markers)
        yield from layout.label_places(on_route, on_route=True)
        for night, night_place in zip(nights, night_places, strict=True):
            yield from layout.place_night_name(night, night_place)

        others = [place for place in self._find_candidates(view) if place not in labelled]
        major_places = [place for place in others if place.kind in _MAJOR_KINDS]
        major_places = layout.reserve_symbols(major_places, compact=layout.is_dense)
        yield None
        yield from layout.label_places(major_places)
        yield from layout.place_alternative_name(route, frame)
        for candidates in self._captions.find_realm_captions(view) if style.realms and style.labels else ():
            yield layout.place_caption(candidates)
        minor_places = [place for place in others if place.kind not in _MAJOR_KINDS]
        minor_places = layout.reserve_symbols(minor_places, compact=layout.is_dense)
        yield None
        yield from layout.label_places(minor_places)
        yield from layout.place_route_hex_numbers(route)
        if style.labels:
            for candidates in self._captions.find_in_view(view):
                yield layout.place_caption(candidates)

    def paint(self, painter: QPainter, view: Camera, labels: list[Label], ratio: float) -> None:
        pixels = view.to_screen(np.reshape([label.point for label in labels], (-1, 2)))
        in_view = view.contains_pixels(pixels, _PAINT_MARGIN_PIXELS).tolist()
        for label, (x, y), is_in_view in zip(labels, pixels.tolist(), in_view, strict=True):
            if is_in_view:
                sprite = render_label(label.appearance, self._style.theme, ratio)
                draw_sprite(painter, sprite, x + label.offset[0], y + label.offset[1])

    @cached_property
    def _priority_order(self) -> IndexArray:
        """The indices of the places shown: largest first and, of equals, those that the players know."""
        places = self._world.places if self._style.places else ()
        return np.argsort([2 * place.rank + (0 if place.is_known else 1) for place in places], kind="stable")

    @cached_property
    def _place_spacing(self) -> float:
        """The median distance in map units from a place to its nearest neighbour, over a sample of places."""
        index = self._world.place_index
        sample = index.geometries[:: len(index) // _SPACING_SAMPLE_COUNT + 1]
        _, distances = index.query_nearest(sample, exclusive=True, all_matches=False, return_distance=True)
        return float(np.median(distances)) if len(distances) else math.inf

    def _find_covered_place(self, view: Camera, marker: Marker, excluded: set[Place | None]) -> Place | None:
        """Return the place whose symbol `marker` would hide, if it is at the marker's point and not `excluded`."""
        place = self._world.find_place_at(marker.point) if self._style.places else None
        if place is None or place in excluded:
            return None
        distance = math.dist(self._world.snap(place.point), marker.point) * view.zoom
        return place if distance < MARKER_SIZES[marker.kind] else None

    def _find_in_view(self, view: Camera) -> IndexArray:
        return self._priority_order[
            view.contains_pixels(view.to_screen(self._world.place_points[self._priority_order]))
        ]

    def _find_candidates(self, view: Camera) -> list[Place]:
        """Return the places in view by priority; if they are too many, the first in each cell of a square grid."""
        indices = self._find_in_view(view)
        if len(indices) > _MAX_PLACES_PER_MEGAPIXEL * max(view.width * view.height / 1e6, 0.2):
            cells = np.floor(self._world.place_points[indices] * view.zoom / (1100 / _MAX_PLACES_PER_MEGAPIXEL**0.5))
            indices = indices[np.sort(np.unique(cells[:, 0] + 1j * cells[:, 1], return_index=True)[1])]
        return [self._world.places[index] for index in indices.tolist()]

    def _find_places_on_route(self, view: Camera, route: RouteMarks) -> list[Place]:
        world = self._world
        lines = [part for _, line in route.runs for part in route.split_line(line)]
        if not lines:
            return []
        near = world.geometry.find_points_near(world.place_index, np.array(lines), world.place_radius)[1]
        indices = self._find_in_view(view)
        return [world.places[index] for index in indices[np.isin(indices, near)].tolist()]


class _LabelLayout:
    """Places each kind of label on the collision grid of one view."""

    def __init__(self, world: Map, style: Style, view: Camera, grid: CollisionGrid, is_dense: bool) -> None:
        self._geometry, self._style, self._view, self._grid = world.geometry, style, view, grid
        self.is_dense = is_dense
        corners = view.to_screen(np.reshape(get_extent(world), (2, 2)))
        (x, y), (width, height) = corners.mean(axis=0).tolist(), np.ptp(corners, axis=0).tolist()
        self._map_frame: Box = x, y, width, height

    def build_box(self, point: Point, size: float) -> Box:
        return *self._to_pixel(point), size, size

    def reserve_markers(self, markers: Iterable[Marker]) -> None:
        for marker in markers:
            (x, y), size = self._to_pixel(marker.point), MARKER_SIZES[marker.kind] - _MARKER_CORNER_PIXELS
            self._grid.reserve((x + marker.offset[0], y + marker.offset[1], size, size))

    def reserve_symbols(self, places: list[Place], *, compact: bool) -> list[Place]:
        """Return those of `places` whose symbols fit."""
        points = self._snap_places(places)
        return [
            place
            for place, point in zip(places, points, strict=True)
            if self._grid.try_reserve(self.build_box(point, 2 * _get_radius(place, compact)), avoid_route=False)
        ]

    def label_places(self, places: list[Place], *, on_route: bool = False) -> Iterator[Label]:
        """Yield the reserved symbols, and the names that fit."""
        compact, layer = (True, Layer.ABOVE_LINE) if on_route else (self.is_dense, Layer.BELOW_LINE)
        pixels_per_mile = self._view.zoom / self._geometry.get_miles_per_unit(self._view.centre)
        for place, point in zip(places, self._snap_places(places), strict=True):
            visibility, radius = get_visibility(place), _get_radius(place, compact)
            yield Label(point, Appearance(place.kind, visibility=visibility, compact=compact), layer=layer)
            if place.port:
                yield Label(point, Appearance("port", visibility=visibility, compact=compact), (-radius - 2, 5), layer)
            is_minor = place.kind == "steading" and pixels_per_mile < _MIN_STEADING_NAME_PIXELS_PER_MILE
            if self._style.labels and place.name.strip() and (on_route or not is_minor):
                name = Appearance(place.kind, _shorten_name(place.name), visibility=visibility, compact=self.is_dense)
                clearance = MARKER_SIZES["night"] / 2 + 2 if on_route else max(radius, 6 if compact else 8)
                yield from self._place_if_free(point, name, _list_offsets(name, [clearance], diagonals=on_route))

    def place_stop_names(self, stops: list[Marker], places: list[Place | None], frame: Box) -> Iterator[Label]:
        """Yield a plate for each distinct stop in view: the name of its place, or else its hex number."""
        named = set()
        for stop, place in zip(stops, places, strict=True):
            name = _shorten_name(place.name) if place and self._style.labels else ""
            text = name or self._format_hex_name(stop.point)
            if (
                not text
                or (place or text) in named
                or not self._view.contains_pixels(self._view.to_screen([stop.point]))[0]
            ):
                continue
            named.add(place or text)
            appearance = Appearance(stop.kind, text, visibility=get_visibility(place) if place else "known")
            box = self._grid.find_free_box(self._list_plate_boxes(stop.point, appearance, _STOP_NAME_GAPS[:1], frame))
            if not box:  # further out, the name might be read as a neighbouring marker's, so it repeats the letter
                appearance = appearance._replace(text=f"{stop.text}. {text}" if stop.text else text)
                box = self._grid.find_cheapest_box(
                    self._list_plate_boxes(stop.point, appearance, _STOP_NAME_GAPS, frame)
                )
            self._grid.reserve(box)
            x, y = self._to_pixel(stop.point)
            yield Label(stop.point, appearance, (box[0] - x, box[1] - y), Layer.ABOVE_MARKERS)

    def place_step_name(self, place: Place, step: Marker, markers: list[Marker]) -> Iterator[Label]:
        """Name the place at which `step` ends. Among other numbered or lettered `markers`, repeat its number."""
        if self._style.labels and place.name.strip():
            visibility = get_visibility(place)
            is_crowded = any(
                other is not step and math.dist(other.point, step.point) * self._view.zoom < _CROWDED_MARKER_PIXELS
                for other in markers
                if other.kind != "night"
            )
            text = _shorten_name(f"{step.text}. {place.name}" if is_crowded else place.name)
            name = Appearance(place.kind, text, visibility=visibility, compact=self.is_dense or is_crowded)
            yield from self._place_beside_marker(step, name, (-1, 4, 10, 20))

    def place_night_name(self, night: Marker, place: Place | None) -> Iterator[Label]:
        """Yield the night's number, with the name of the `place` that its marker covers if there is room."""
        texts = [f"Night {night.text}"]
        if place and place.name and self._style.labels:
            texts.insert(0, _shorten_name(f"{texts[0]}: {place.name}"))
        for text in texts:
            if labels := [*self._place_beside_marker(night, Appearance("night", text), (0, 4, 9))]:
                yield from labels
                return

    def place_alternative_name(self, route: RouteMarks, frame: Box) -> Iterator[Label]:
        """Name the other goal's route where it is furthest from the trip's own."""
        name = Appearance("alternative", route.alternative_name)
        for point in route.alternative_name_points:
            if not _is_inside(self.build_box(point, measure_label(name)[0]), frame):
                continue
            if labels := [*self._place_if_free(point, name, _list_offsets(name, [0], diagonals=False)[:4])]:
                yield from labels
                return

    def place_route_hex_numbers(self, route: RouteMarks) -> Iterator[Label]:
        """Number the route's hexes, at zooms too low for the grid to number every hex."""
        geometry, view, style = self._geometry, self._view, self._style
        if not (isinstance(geometry, HexGeometry) and style.numbers):
            return
        if not MIN_NUMBERED_ROUTE_HEX_PIXELS <= view.zoom < style.min_numbered_hex_pixels:
            return
        cells = np.array(
            [*dict.fromkeys(cell for _, line in route.runs for cell in geometry.find_path_cells(line))], int
        )
        cells = cells[view.contains_pixels(view.to_screen(geometry.grid.get_centres(cells)))]
        distance = 0.36 * view.zoom
        offsets = [
            (0, -distance),
            (0, distance),
            *((dx * distance, dy * distance) for dy in (-1, 1) for dx in (0.4, -0.4)),
        ]
        for cell in cells.tolist():
            number = Appearance("hex", geometry.grid.format_label(cell))
            yield from self._place_if_free(geometry.grid.get_centre(cell), number, offsets)

    def place_caption(self, candidates: list[Caption]) -> Label | None:
        """Return the first candidate that fits. Rotated text is approximated by a row of squares."""
        for caption in candidates:
            appearance = Appearance(caption.role, _shorten_name(caption.text), caption.angle)
            width, height = measure_label(appearance)
            if width > caption.max_width:
                continue
            x, y = self._to_pixel(caption.point)
            cos, sin = math.cos(math.radians(caption.angle)), math.sin(math.radians(caption.angle))
            dx, dy = sin * caption.baseline_offset, -cos * caption.baseline_offset
            steps = (np.linspace(height - width, width - height, width // height + 2) / 2).tolist()
            boxes: list[Box] = [(x + dx + cos * step, y + dy + sin * step, height, height) for step in steps]
            if all(map(self._is_within_map, boxes)) and self._grid.try_reserve(*boxes):
                return Label(caption.point, appearance, (dx, dy))
        return None

    def _list_plate_boxes(self, point: Point, appearance: Appearance, gaps: Sequence[float], frame: Box) -> list[Box]:
        """Return the candidate boxes of a stop's name, moved into `frame` if the stop itself is in it."""
        (x, y), size = self._to_pixel(point), measure_label(appearance)
        radii = [MARKER_SIZES["stop"] / 2 + gap for gap in gaps]
        boxes: list[Box] = [(x + dx, y + dy, *size) for dx, dy in _list_offsets(appearance, radii)]
        is_in_frame = abs(x - frame[0]) <= frame[2] / 2 + radii[0] and abs(y - frame[1]) <= frame[3] / 2 + radii[0]
        return [clamp_box(box, frame) for box in boxes] if is_in_frame else boxes

    def _place_beside_marker(self, marker: Marker, appearance: Appearance, gaps: Sequence[float]) -> Iterator[Label]:
        """Yield the label at the smallest of `gaps`, in pixels from `marker`, at which it fits."""
        for gap in gaps:
            offsets = _list_offsets(appearance, [MARKER_SIZES[marker.kind] / 2 + gap])
            shifted_offsets = [(dx + marker.offset[0], dy + marker.offset[1]) for dx, dy in offsets]
            if labels := [*self._place_if_free(marker.point, appearance, shifted_offsets)]:
                yield from labels
                return

    def _format_hex_name(self, point: Point) -> str:
        """Return text such as "hex 0412", or "" if the map shows no hex numbers."""
        cell_label = self._geometry.get_cell_label(point) if self._style.numbers else None
        return f"hex {cell_label}" if cell_label else ""

    def _is_within_map(self, box: Box) -> bool:
        return _is_inside(box, self._map_frame)

    def _place_if_free(self, point: Point, appearance: Appearance, offsets: Sequence[Point]) -> Iterator[Label]:
        (x, y), (width, height) = self._to_pixel(point), measure_label(appearance)
        # A sprite's padding may overlap its neighbours.
        size = (width - 6, height - 8) if appearance.role in ("hex", "night") else (width, height - 4)
        offsets_by_box: dict[Box, Point] = {(x + dx, y + dy, *size): (dx, dy) for dx, dy in offsets}
        if box := self._grid.find_free_box(filter(self._is_within_map, offsets_by_box)):
            self._grid.reserve(box)
            yield Label(point, appearance, offsets_by_box[box])

    def _snap_places(self, places: list[Place]) -> list[Point]:
        return [*map(to_point, self._geometry.snap_points(np.reshape([place.point for place in places], (-1, 2))))]

    def _to_pixel(self, point: Point) -> Point:
        return to_point(self._view.to_screen(point))


def _is_inside(box: Box, frame: Box) -> bool:
    return abs(box[0] - frame[0]) <= (frame[2] - box[2]) / 2 and abs(box[1] - frame[1]) <= (frame[3] - box[3]) / 2


def _get_radius(place: Place, compact: bool) -> float:
    radius = _SECRET_RING_RADIUS if place.secret else _SYMBOL_RADII[place.kind]
    return radius * (COMPACT_SCALE if compact else 1)


def _list_offsets(appearance: Appearance, radii: Sequence[float], *, diagonals: bool = True) -> list[Point]:
    """Return the candidate centres of a name around a symbol of each radius, best first."""
    width, height = measure_label(appearance)
    offsets: list[Point] = []
    for radius in radii:
        right, below = radius + CELL_PIXELS + width / 2, radius + CELL_PIXELS + height / 2 - 2
        left = -right - 4  # clear of a port's anchor
        offsets += [(0, below), (right, 0), (0, -below), (left, 0)]
        offsets += [(dx, dy) for dy in (-9, 9) for dx in (right, left)]
        if diagonals:  # needed on the route, whose line blocks two sides
            offsets += [(dx, dy) for dy in (below, -below) for dx in (width / 4, -width / 4, width / 2, -width / 2)]
    return offsets


def _shorten_name(name: str) -> str:
    text = " ".join(name.split())
    return text if len(text) <= _MAX_NAME_LENGTH else text[: _MAX_NAME_LENGTH - 1] + "…"
