"""The built-in terrains, and edits of the GM's custom terrains."""

from dataclasses import replace

import numpy as np

from planner.editing.regions import find_ground_region
from planner.model.base import Point
from planner.model.map import Map
from planner.model.terrain import BIOMES, Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer

_FAMILY_ORDER = (
    "plains", "shrubland", "settlement", "forest", "hills", "mountains", "swamp", "desert", "arctic", "waste",
)  # fmt: skip
# The other families come last.
_SORTED_BIOMES = sorted(BIOMES, key=lambda name: [*_FAMILY_ORDER, BIOMES[name].family].index(BIOMES[name].family))
BUILTIN_TERRAINS = (*(Terrain(biome) for biome in _SORTED_BIOMES), *(Terrain(te=te) for te in range(5, -1, -1)))


def get_custom_terrains(world: Map) -> tuple[Terrain, ...]:
    """Return the terrains that the GM defined or imported, without their no-go variants."""
    terrains = [*world.palette, *(terrain for terrain in world.terrain_layer.terrains if not terrain.blocked)]
    return tuple(terrain for terrain in dict.fromkeys(terrains) if terrain not in BUILTIN_TERRAINS)


def get_ground_terrain(world: Map, point: Point) -> Terrain | None:
    """Return the terrain at `point`, ignoring regions that only mark no-go."""
    if isinstance(world.terrain_layer, PolygonTerrainLayer):
        region_index = find_ground_region(world, point)
        return None if region_index is None else world.terrain_layer.regions[region_index].terrain
    terrain = world.get_terrain(point)
    return None if terrain is None or terrain.is_bare else terrain


def define_terrain(world: Map, terrain: Terrain) -> Map:
    if terrain in (*BUILTIN_TERRAINS, *world.palette):
        return world
    return replace(world, palette=(*world.palette, terrain))


def replace_terrain(world: Map, old: Terrain, new: Terrain) -> Map:
    """Replace `old` with `new` in the terrain layer, the palette and the picture's training samples."""
    if new == old:
        return world
    replacements = {replace(old, blocked=True): replace(new, blocked=True), old: new}
    layer = world.terrain_layer
    if isinstance(layer, HexTerrainLayer):
        replaced = [replacements.get(terrain, terrain) for terrain in layer.terrains]
        terrains = tuple(dict.fromkeys(replaced))
        tile_mapping = np.array([*map(terrains.index, replaced), NO_TERRAIN], np.int16)
        layer = replace(layer, terrains=terrains, tiles=tile_mapping[layer.tiles])
    else:
        regions = (
            replace(region, terrain=replacements[region.terrain]) if region.terrain in replacements else region
            for region in layer.regions
        )
        layer = PolygonTerrainLayer(tuple(regions))
    palette = dict.fromkeys([*(new if terrain == old else terrain for terrain in world.palette), new])
    picture = world.picture and world.picture.replace_terrains(replacements)
    return replace(
        world,
        terrain_layer=layer,
        picture=picture,
        palette=tuple(terrain for terrain in palette if terrain not in BUILTIN_TERRAINS),
    )


def delete_terrain(world: Map, terrain: Terrain) -> tuple[Map, Terrain]:
    """Replace a custom terrain with the built-in one of its biome or TE. Return the map and that built-in terrain."""
    builtin = Terrain(terrain.biome) if terrain.biome else Terrain(te=terrain.te or 0)
    return replace_terrain(world, terrain, builtin), builtin
