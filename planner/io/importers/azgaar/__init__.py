"""Azgaar's Fantasy Map Generator.

`save` and `full_json` validate a whole `world` against `schema`, in pixels, and pass it to `conversion`. `layers` reads
the GeoJSON exports and the burgs CSV, which are in degrees, and `layer_merge` combines them. Both paths share `terms`,
`states` and `waterways`.
"""

# PySide's import hook inspects each new module. If pydantic loads this one on demand, that causes a circular import.
import pydantic.errors  # noqa: F401
