import json

import pytest

from planner.export.map_info import describe_map
from planner.io.opening import ImportOptions, open_campaign


class MapFiles:
    """Writes map files, and opens them as the command line does."""

    def __init__(self, directory):
        self.directory = directory

    def write(self, name, content):
        path = self.directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def open_map(self, name, content, scale=6, layout=None, **terrain):
        return open_campaign([self.write(name, content)], ImportOptions(scale, layout, terrain)).map

    def describe(self, name, content, scale=6, layout=None):
        return describe_map([self.write(name, content)], ImportOptions(scale, layout))

    def write_layer(self, name, *features):
        """Each feature is its properties, with a `box`, `line` or `point` among them."""
        return self.write(
            name, json.dumps({"type": "FeatureCollection", "features": list(map(build_feature, features))})
        )


def build_feature(properties):
    properties = dict(properties)
    if box := properties.pop("box", None):
        min_x, min_y, max_x, max_y = box
        shape = "Polygon", [[[min_x, min_y], [max_x, min_y], [max_x, max_y], [min_x, max_y], [min_x, min_y]]]
    else:
        shape = ("LineString", properties.pop("line")) if "line" in properties else ("Point", properties.pop("point"))
    return {"type": "Feature", "properties": properties, "geometry": {"type": shape[0], "coordinates": shape[1]}}


@pytest.fixture
def files(tmp_path):
    return MapFiles(tmp_path)
