"""The program's name and the paths of its bundled data."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# The data directories are inside the package in a wheel, and beside it in a checkout.
_DATA_ROOT = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "resources").is_dir() else _PACKAGE_DIRECTORY.parent

APP_NAME = "Overland Planner"
RESOURCES_DIRECTORY = _DATA_ROOT / "resources"
DOCS_DIRECTORY = _DATA_ROOT / "docs"
SAMPLES_DIRECTORY = _DATA_ROOT / "maps"
