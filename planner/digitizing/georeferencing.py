"""Georeferencing: the position of the picture on the map, and the grid and scale on the picture.

While the map has no manual edits, it is rebuilt to fit the picture. After that, the picture moves to fit the map.
"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from planner.digitizing.features import MAX_PICTURE_HEXES
from planner.digitizing.lattice import Lattice
from planner.digitizing.samples import get_picture, has_manual_edits, set_background_terrain, update_picture
from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.background_image import DEFAULT_BACKGROUND_TERRAIN, AffineTransform, BackgroundImage
from planner.model.base import FloatArray, Point
from planner.model.campaign import Campaign
from planner.model.hexgrid import LANE_WIDTH, HexGrid, Layout
from planner.model.map import Map
from planner.model.numbering import Numbering
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, TerrainLayer

DEFAULT_HEX_MILES = 6
DEFAULT_WIDTH_MILES = 300  # until the scale is calibrated
EDGE_INSET_HEXES = 0.2  # a centre nearer than this to the picture's edge adds no row or column

type Stagger = Literal["even", "odd"]  # which columns sit low, or which rows sit right


def create_map_from_picture(picture: BackgroundImage, name: str, lattice: Lattice | None) -> Map:
    """Create a map of the background terrain: the hexes of `lattice`, or else polygons in pixel units."""
    world = Map(PolygonTerrainLayer(()), DEFAULT_WIDTH_MILES / picture.width, name, picture=picture)
    return align_to_lattice(world, lattice) if lattice else set_background_terrain(world, DEFAULT_BACKGROUND_TERRAIN)


def attach_picture(world: Map, picture: BackgroundImage, lattice: Lattice | None) -> Map:
    """Scale `picture` to the map's extent, and align it to the grid if `lattice` has the same orientation."""
    minimum, maximum = np.reshape(world.terrain_layer.bounds, (2, 2))
    size = np.array([picture.width, picture.height])
    steps = np.diag([1, -1 if world.y_up else 1]) * np.mean((maximum - minimum) / size)
    transform = AffineTransform.from_vectors((minimum + maximum - size @ steps) / 2, steps)
    world = replace(world, picture=replace(picture, transform=transform))
    is_compatible = lattice and world.grid and lattice.flat_topped == world.grid.flat_topped
    return align_to_lattice(world, lattice) if lattice and is_compatible else world


def align_to_lattice(world: Map, lattice: Lattice, stagger: Stagger | None = None) -> Map:
    """Rebuild the grid on `lattice` or, if the map has manual edits, move the picture onto the existing grid."""
    picture = get_picture(world)
    if not has_manual_edits(world):
        hex_miles = world.scale if world.grid else DEFAULT_HEX_MILES
        return _build_covering_grid(world, lattice, hex_miles, stagger, printed=True)
    if not world.grid or world.grid.flat_topped != lattice.flat_topped:
        top_shape = "flat" if lattice.flat_topped else "pointed"
        raise InvalidInputError(
            f"Those hexes have {top_shape} tops, and this map's do not. Open the picture as a new map instead.",
            ErrorRemedy.OPEN_PICTURE,
        )
    centre_pixel = lattice.transform.to_pixels(lattice.find_nearest_centres((picture.width / 2, picture.height / 2)))
    centre = world.geometry.snap_points(picture.transform.to_map(centre_pixel))
    steps = lattice.transform.steps
    transform = AffineTransform.from_vectors(centre - centre_pixel @ steps, steps)
    return update_picture(world, transform=transform, printed_hexes=True)


def set_stagger(world: Map, stagger: Stagger) -> Map:
    """Rebuild the grid on the same printed hexes with the given `stagger`."""
    assert world.grid
    transform = get_picture(world).transform
    centred = AffineTransform.from_vectors(np.subtract(transform.corner, world.grid.get_centre(0)), transform.steps)
    return align_to_lattice(world, Lattice(centred, world.grid.flat_topped), stagger)


def overlay_hex_grid(world: Map, miles: float = DEFAULT_HEX_MILES, flat_topped: bool = True) -> Map:
    """Cover a picture that has no printed grid with hexes `miles` across, keeping its size in miles."""
    hexes_per_pixel = get_miles_per_pixel(world) / miles
    lattice = Lattice(AffineTransform((-0.5, -0.5), (hexes_per_pixel, 0), (0, hexes_per_pixel)), flat_topped)
    return _build_covering_grid(world, lattice, miles, "even")


def convert_to_polygons(world: Map) -> Map:
    """Replace the grid with a single polygon in pixel units, keeping the picture's size in miles."""
    scale = get_miles_per_pixel(world)
    return _reset_terrain_layer(world, PolygonTerrainLayer(()), scale, AffineTransform(), printed=False)


def calibrate_scale(world: Map, start: Point, end: Point, miles: float) -> Map:
    """Set the scale so that the pixels `start` and `end` are `miles` apart."""
    distance = math.dist(*get_picture(world).transform.to_map([start, end]))
    if not (distance > 0 and 1e-9 <= miles / distance <= 1e6):
        raise InvalidInputError(
            "That distance gives an impossible scale. Click two points well apart, and type it again."
        )
    scaled = update_picture(replace(world, scale=miles / distance), measured=True)
    if world.grid and _can_rebuild_grid(world):
        return overlay_hex_grid(scaled, world.scale, world.grid.flat_topped)
    return scaled


def set_hex_miles(world: Map, miles: float) -> Map:
    if world.grid and _can_rebuild_grid(world):
        return overlay_hex_grid(world, miles, world.grid.flat_topped)
    return replace(world, scale=miles)


def move_picture(world: Map, anchor: ArrayLike, shift: ArrayLike, factor: float = 1) -> Map:
    """Translate the picture by `shift`, and scale it by `factor` about `anchor`. Printed hexes stay on the grid."""
    picture = get_picture(world)
    if world.grid and picture.printed_hexes:
        shift = world.geometry.snap_points(np.add(shift, world.grid.get_centre(0)))
        shift, factor = shift - world.grid.get_centre(0), 1
    corner = (np.array(picture.transform.corner) - anchor) * factor + np.add(anchor, shift)
    return update_picture(world, transform=AffineTransform.from_vectors(corner, picture.transform.steps * factor))


def get_miles_per_pixel(world: Map) -> float:
    return get_picture(world).transform.pixel_size * world.geometry.get_miles_per_unit()


def replace_map(campaign: Campaign, world: Map) -> Campaign:
    """Replace the campaign's map. A rebuilt terrain layer invalidates waypoints, play and fog of war, so clear them."""
    old_map = campaign.map
    if world.terrain_layer is old_map.terrain_layer:
        return replace(campaign, map=world)
    trips = tuple(replace(trip, waypoints=(), original_waypoints=(), play=None) for trip in campaign.trips)
    return replace(campaign, map=world, trips=trips, fog_of_war=replace(campaign.fog_of_war, areas=()))


def _can_rebuild_grid(world: Map) -> bool:
    return not get_picture(world).printed_hexes and not has_manual_edits(world)


def _build_covering_grid(
    world: Map, lattice: Lattice, miles: float, stagger: Stagger | None, *, printed: bool = False
) -> Map:
    """Cover the picture with a new grid of the background terrain, numbered from its top left hex."""
    picture = replace(get_picture(world), transform=lattice.transform)
    hex_count = picture.width * picture.height / lattice.pitch_pixels**2 / LANE_WIDTH
    if hex_count > MAX_PICTURE_HEXES:
        raise InvalidInputError(
            f"That makes {hex_count:,.0f} hexes, and the limit on a picture is {MAX_PICTURE_HEXES:,}. Use larger ones."
        )
    columns, rows = lattice.grid.points_to_offset(picture.outline)
    offset_ranges = (np.arange(offsets.min() - 1, offsets.max() + 2) for offsets in (columns, rows))
    centres = lattice.grid.offset_to_centres(*np.meshgrid(*offset_ranges))
    pixels = lattice.transform.to_pixels(centres)
    inset = EDGE_INSET_HEXES * lattice.pitch_pixels * (1 if printed else -1)
    centres = centres[((pixels > inset) & (pixels + inset < (picture.width, picture.height))).all(-1)]
    if len(centres) < 3:
        raise InvalidInputError("Those hexes are too large for the picture. Check the scale, or use smaller ones.")
    staggers: list[Stagger] = [stagger] if stagger else ["even", "odd"]
    # The stagger that the picture was drawn with needs the fewest hexes.
    grid, shift = min(
        (_find_bounding_grid(centres, lattice.flat_topped, option) for option in staggers),
        key=lambda candidate: candidate[0].size,
    )
    grid = replace(grid, numbering=world.grid.numbering if world.grid else Numbering())
    tiles = np.full((grid.rows, grid.columns), NO_TERRAIN, np.int16)
    transform = AffineTransform.from_vectors(shift + lattice.transform.corner, lattice.transform.steps)
    layer = HexTerrainLayer(grid, (), tiles, np.ones(tiles.shape))
    return _reset_terrain_layer(world, layer, miles, transform, printed=printed)


def _find_bounding_grid(centres: FloatArray, flat_topped: bool, stagger: Stagger) -> tuple[HexGrid, FloatArray]:
    """Return the smallest grid that contains `centres`, and the translation from `centres` to its own."""
    layouts: dict[Stagger, tuple[Layout, Layout]] = {"even": ("even-r", "even-q"), "odd": ("odd-r", "odd-q")}
    unit_grid = HexGrid(layouts[stagger][flat_topped], 1, 1)
    shift = unit_grid.get_centre(0) - centres[centres[:, 0 if flat_topped else 1].argmin()]
    columns, rows = unit_grid.points_to_offset(centres + shift)
    shift += (1 - columns.min(), 1 - rows.min())  # the first lane is already 1, so this shifts along the lanes
    return replace(unit_grid, columns=int(np.ptp(columns)) + 1, rows=int(np.ptp(rows)) + 1), shift


def _reset_terrain_layer(
    world: Map, layer: TerrainLayer, scale: float, transform: AffineTransform, *, printed: bool
) -> Map:
    world = replace(world, terrain_layer=layer, scale=scale, y_up=False)
    world = update_picture(world, transform=transform, printed_hexes=printed, predicted_layer=None)
    return set_background_terrain(world, get_picture(world).background_terrain or DEFAULT_BACKGROUND_TERRAIN)
