"""The GM's picture of the map, with its georeference and training samples."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from planner.model.base import Bounds, FloatArray, Model, Point, to_bounds
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer

MAX_PIXELS = 200_000_000
MAX_SIDE = 30_000
MAX_BYTES = 400_000_000  # below the size limit of a campaign file
FORMATS = ("png", "jpeg", "webp", "gif", "bmp", "tiff")
DEFAULT_BACKGROUND_TERRAIN = Terrain("plains")

_SidePixels = Annotated[int, Ge(1), Le(MAX_SIDE)]


@dataclass(frozen=True)
class AffineTransform(Model):
    """Maps pixels to map points: `corner` is the top left corner; `across` and `down` are the pixel basis vectors.

    Pixel coordinates start at the corner, so the centre of the first pixel is (0.5, 0.5).
    """

    corner: Point = (0, 0)
    across: Point = (1, 0)
    down: Point = (0, 1)

    def __post_init__(self) -> None:
        if not self.pixel_size > 0:
            raise ValueError("the picture's transform gives it no area")

    @classmethod
    def from_vectors(cls, corner: ArrayLike, steps: ArrayLike) -> AffineTransform:
        (x, y), (across_x, across_y), (down_x, down_y) = np.vstack([corner, steps]).tolist()
        return cls((x, y), (across_x, across_y), (down_x, down_y))

    @property
    def steps(self) -> FloatArray:
        """The pixel basis vectors, as the rows of a matrix."""
        return np.array([self.across, self.down], dtype=float)

    @property
    def pixel_size(self) -> float:
        """The geometric mean of a pixel's width and height, in map units."""
        return float(abs(np.linalg.det(self.steps)) ** 0.5)

    def to_map(self, pixels: ArrayLike) -> FloatArray:
        return np.asarray(np.asarray(pixels, dtype=float) @ self.steps + self.corner)

    def to_pixels(self, points: ArrayLike) -> FloatArray:
        return np.asarray((np.asarray(points, dtype=float) - self.corner) @ np.linalg.inv(self.steps))


@dataclass(frozen=True)
class TrainingSample(Model):
    """A pixel that the GM has labelled. A `terrain` of None means off the map, such as a margin."""

    pixel: Point
    terrain: Terrain | None


@dataclass(frozen=True, eq=False)
class BackgroundImage(Model):
    image: bytes = field(repr=False)  # the original encoded file
    width: _SidePixels
    height: _SidePixels
    transform: AffineTransform = AffineTransform()
    tint: Annotated[float, Ge(0), Le(1)] = 0.35  # the opacity of the terrain over the picture
    for_players: bool = False  # off by default, because the picture may show secrets
    land_only: bool = False  # clip the picture to the terrain, to hide the areas that the players' map omits
    printed_hexes: bool = False  # whether the map's grid is aligned to one printed on the picture
    measured: bool = False  # whether the GM has calibrated the scale
    training_samples: tuple[TrainingSample, ...] = field(default=(), repr=False)
    # The classifier's last output or, before that, the background terrain. Any difference is a manual edit.
    predicted_layer: HexTerrainLayer | PolygonTerrainLayer | None = field(default=None, repr=False)
    background_terrain: Terrain | None = None  # of unpainted ground; classification replaces it, and sets this to None

    @property
    def has_scale(self) -> bool:
        """Whether the scale step is complete."""
        return self.measured or self.printed_hexes or bool(self.training_samples)

    @property
    def is_classified(self) -> bool:
        return self.predicted_layer is not None and self.background_terrain is None

    def replace_terrains(self, replacements: Mapping[Terrain, Terrain]) -> BackgroundImage:
        """Apply `replacements` to the training samples, the predicted layer and the background terrain."""

        def map_terrain(terrain: Terrain | None) -> Terrain | None:
            return terrain and replacements.get(terrain, terrain)

        layer = self.predicted_layer
        if isinstance(layer, HexTerrainLayer):
            layer = replace(layer, terrains=tuple(replacements.get(terrain, terrain) for terrain in layer.terrains))
        elif layer:
            regions = (replace(region, terrain=map_terrain(region.terrain)) for region in layer.regions)
            layer = PolygonTerrainLayer(tuple(regions))
        samples = tuple(replace(sample, terrain=map_terrain(sample.terrain)) for sample in self.training_samples)
        background = map_terrain(self.background_terrain)
        return replace(self, predicted_layer=layer, background_terrain=background, training_samples=samples)

    @cached_property
    def outline(self) -> FloatArray:
        """The picture's corners in map coordinates, clockwise from the top left."""
        return self.transform.to_map([(0, 0), (self.width, 0), (self.width, self.height), (0, self.height)])

    @property
    def bounds(self) -> Bounds:
        return to_bounds(self.outline)
