"""Colours and symbols from resources/styles.toml, and the options for what a map shows."""

import tomllib
from dataclasses import dataclass

from PySide6.QtGui import QColor

from planner.bundled import RESOURCES_DIRECTORY
from planner.model.background_image import BackgroundImage
from planner.model.map import Map, PatrolRanges
from planner.model.terrain import Terrain
from planner.model.units import Units
from planner.render.choropleth import Choropleth

_STYLES = tomllib.loads((RESOURCES_DIRECTORY / "styles.toml").read_text(encoding="utf-8"))
_NO_GO_STYLE = {"colour": "#b9b4ab", "symbol": ""}  # a no-go area that has no terrain of its own
SYMBOLS: dict[str, str] = _STYLES["symbols"]
RAMPS: dict[str, list[str]] = _STYLES["ramps"]


@dataclass(frozen=True, eq=False)
class Theme:
    paper: QColor
    panel: QColor
    ink: QColor
    halo: QColor
    accent: QColor
    route: QColor
    alternative: QColor
    highlight: QColor
    danger: QColor
    safety: QColor
    patrol: QColor
    shallows: QColor
    coast: QColor
    river: QColor
    water_ink: QColor
    road: QColor
    road_edge: QColor
    stone: QColor
    sky: QColor
    shortcut: QColor
    unrevealed: QColor
    secret_tint: QColor
    dusk: QColor

    @property
    def is_dark(self) -> bool:
        return self.paper.lightness() < 128

    def get_terrain_colour(self, terrain: Terrain) -> QColor:
        colour = QColor(terrain.colour or _get_terrain_style(terrain)["colour"])
        return self.dim_colour(
            _saturate(colour, 1.75) if self.is_dark else colour
        )  # darkening alone turns hues to grey

    def dim_colour(self, colour: QColor, strength: float = 1) -> QColor:
        return blend_colours(colour, self.dusk, self.dusk.alphaF() * strength)


LIGHT, DARK = (
    Theme(**{role: QColor(colour) for role, colour in _STYLES["themes"][name].items()}) for name in ("light", "dark")
)


@dataclass(frozen=True)
class Style:
    theme: Theme = LIGHT
    units: Units = Units.MILES
    patrols: PatrolRanges | None = None  # None hides the ranges
    choropleth: Choropleth | None = None  # None colours the land by its terrain
    picture: bool = True
    symbols: bool = True
    grid: bool = True
    numbers: bool = True
    min_numbered_hex_pixels: float = 60  # the smallest numbered hex, in pixels
    hazards: bool = True
    patrolled: bool = True
    realms: bool = True
    lines: bool = True
    places: bool = True
    labels: bool = True
    legend: bool = True
    scale_bar: bool = True

    def get_picture(self, world: Map) -> BackgroundImage | None:
        return world.picture if self.picture else None

    def get_terrain_colour(self, terrain: Terrain, world: Map) -> QColor:
        return get_tint_colour(terrain) if self.get_picture(world) else self.theme.get_terrain_colour(terrain)


def get_terrain_colour(terrain: Terrain, theme: Theme = LIGHT) -> QColor:
    return theme.get_terrain_colour(terrain)


def get_tint_colour(terrain: Terrain) -> QColor:
    """Return a more saturated terrain colour, for blending at low opacity over a picture."""
    return QColor(terrain.colour) if terrain.colour else _saturate(LIGHT.get_terrain_colour(terrain), 2.2)


def get_terrain_symbol(terrain: Terrain) -> str:
    """Return the name of the terrain's symbol, or "" for none."""
    return _get_terrain_style(terrain)["symbol"] if terrain.symbol is None else terrain.symbol


def blend_colours(colour: QColor, other: QColor, fraction: float) -> QColor:
    return QColor(
        round(colour.red() + (other.red() - colour.red()) * fraction),
        round(colour.green() + (other.green() - colour.green()) * fraction),
        round(colour.blue() + (other.blue() - colour.blue()) * fraction),
    )


def with_opacity(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def _saturate(colour: QColor, factor: float) -> QColor:
    saturation = max(colour.saturationF(), min(factor * colour.saturationF(), 0.62))
    return QColor.fromHsvF(max(colour.hueF(), 0), saturation, colour.valueF())


def _get_terrain_style(terrain: Terrain) -> dict[str, str]:
    if terrain.is_bare:
        return _NO_GO_STYLE
    entry: dict[str, str] = _STYLES["biomes"][terrain.biome] if terrain.biome else _STYLES["eases"][str(terrain.te)]
    return entry
