"""A 40 by 20 mile map whose southern half is sea: Azhor in the west, Clifland east of it, then unclaimed land."""

from planner.model.map import Map
from planner.model.realms import Realm
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region


def _build_ring(min_x, min_y, max_x, max_y):
    return (min_x, min_y), (max_x, min_y), (max_x, max_y), (min_x, max_y)


AZHOR = Realm("Kingdom of Azhor", ((_build_ring(0, 0, 10, 10),),), "Azhor")
CLIFLAND = Realm("Clifish Theocracy", ((_build_ring(10, 0, 30, 10),),), "Clifland")
_REGIONS = Region(_build_ring(0, 0, 40, 10), Terrain("plains")), Region(_build_ring(0, 10, 40, 20), Terrain("ocean"))
WORLD = Map(PolygonTerrainLayer(_REGIONS), 1, realms=(AZHOR, CLIFLAND))
