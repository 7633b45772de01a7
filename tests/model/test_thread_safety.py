from concurrent.futures import ThreadPoolExecutor

import numpy as np
import shapely

from tests.support.random_maps import generate_polygon_map


def test_threads_sample_terrain_without_preparing_a_shared_shape():
    """Two threads in predicates of one prepared geometry corrupt the heap."""
    layer = generate_polygon_map(200).terrain_layer
    points = shapely.get_coordinates(shapely.point_on_surface(layer.shapes))
    with ThreadPoolExecutor(4) as executor:
        results = [*executor.map(layer.sample_terrain, [points] * 8)]
    expected = [layer.terrains.index(region.terrain) for region in layer.regions]
    assert all(np.array_equal(terrain_indexes, expected) for terrain_indexes, _ in results)
    assert not shapely.is_prepared(layer.index.geometries).any()
