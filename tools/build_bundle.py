"""Freezes the program with cx_Freeze into dist/Overland Planner or, on macOS, dist/Overland Planner.app."""

import sys
from collections.abc import Iterable
from contextlib import chdir
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from cx_Freeze import Executable, setup
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from planner.bundled import APP_NAME
from planner.io.campaign_file import CAMPAIGN_SUFFIX
from planner.io.importers.formats import MAP_SUFFIXES

ROOT = Path(__file__).resolve().parents[1]
BUILD_DIRECTORY = ROOT / "build"
OUTPUT_DIRECTORY = ROOT / "dist"
DISTRIBUTION = distribution("overland-planner")
IS_MACOS = sys.platform == "darwin"
ICON_SUFFIX = {"darwin": ".icns", "win32": ".ico"}.get(sys.platform, ".png")
ICON_SIZE = QSize(256, 256)

# cx_Freeze finds import statements, lazy ones included, but not imports by name or from extension modules.
COMPLETE_PACKAGES = ["planner", "chardet", "encodings", "pydantic", "rich._unicode_data", "sklearn"]
CHARDET_EXTENSIONS = [module for module, owners in packages_distributions().items() if "chardet" in owners]
# The libraries' optional imports, which would be bundled if they were installed.
EXCLUDED_MODULES = [
    *("hypothesis", "matplotlib", "mpmath", "mypy", "pandas", "PIL", "PySide6.QtNetwork"),
    *("_pytest", "pytest", "readline", "setuptools", "test", "tkinter"),
]
# Qt's translations, and the unused plugins that link to Qt Quick.
EXCLUDED_FILES = ["*.qm", "*qtvirtualkeyboardplugin*", "*qt-wayland-compositor*"]


def render_icon() -> Path:
    """Write the icon in the operating system's format, and return its path."""
    icon_path = BUILD_DIRECTORY / f"icon{ICON_SUFFIX}"
    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(ICON_SIZE)
    if not reader.read().save(str(icon_path)):
        raise OSError(f"Cannot write {icon_path}")
    return icon_path


def describe_document_type(name: str, suffixes: Iterable[str], role: str, rank: str) -> dict[str, object]:
    """Return an entry of CFBundleDocumentTypes, by which Finder offers the application for files with `suffixes`."""
    return {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in suffixes],
        "CFBundleTypeRole": role,
        "LSHandlerRank": rank,
    }


def build_bundle() -> None:
    icon_path = render_icon()
    freeze_options = {
        "build_exe": str((BUILD_DIRECTORY if IS_MACOS else OUTPUT_DIRECTORY) / APP_NAME),
        "path": [str(ROOT), *sys.path],
        "packages": COMPLETE_PACKAGES,
        "includes": CHARDET_EXTENSIONS,
        "excludes": EXCLUDED_MODULES,
        "bin_excludes": EXCLUDED_FILES,
        "include_files": [
            *((ROOT / name, f"lib/planner/{name}") for name in ("docs", "maps", "resources")),
            (ROOT / "LICENSE", "LICENSE.txt"),
        ],
        "include_msvcr": True,
        "replace_paths": [("*", "")],  # keeps this machine's directories out of tracebacks
        "constants": ["ignore_freeze_support_message=1"],  # planner.cli calls it; cx_Freeze looks only in the script
        "silent_level": 2,
    }
    document_types = [
        describe_document_type(f"{APP_NAME} campaign", [CAMPAIGN_SUFFIX], "Editor", "Owner"),
        describe_document_type("Map", MAP_SUFFIXES, "Viewer", "Alternate"),
    ]
    macos_options = {
        "bundle_name": APP_NAME,
        "iconfile": str(icon_path),
        "plist_items": [
            ("CFBundleName", APP_NAME),
            ("CFBundleIdentifier", DISTRIBUTION.name),
            ("CFBundleShortVersionString", DISTRIBUTION.version),
            ("CFBundleDocumentTypes", document_types),
        ],
    }
    setup(
        name=APP_NAME,
        version=DISTRIBUTION.version,
        packages=[],
        executables=[Executable(ROOT / "planner" / "__main__.py", base="gui", target_name=APP_NAME, icon=icon_path)],
        options={
            "build": {"build_base": str(OUTPUT_DIRECTORY)},  # where bdist_mac writes the application
            "build_exe": freeze_options,
            "bdist_mac": macos_options,
        },
        script_args=["bdist_mac" if IS_MACOS else "build_exe"],
    )


if __name__ == "__main__":
    BUILD_DIRECTORY.mkdir(exist_ok=True)
    with chdir(BUILD_DIRECTORY):  # setuptools reads pyproject.toml from, and writes egg-info to, the current directory
        build_bundle()
