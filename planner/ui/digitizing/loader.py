"""Loads a picture and detects its grid in the background."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from planner.digitizing.lattice import Lattice
from planner.errors import InvalidInputError
from planner.io.disk import read_bytes
from planner.model.background_image import FORMATS, MAX_BYTES, BackgroundImage
from planner.model.campaign import Campaign
from planner.render.image_pyramid import ImagePyramid, load_pyramid
from planner.ui.task_runner import TaskRunner
from planner.ui.widgets import ask_question
from planner.ui.workspace import Workspace
lazy from planner.digitizing.georeferencing import attach_picture, create_map_from_picture
lazy from planner.digitizing.grid_detection import find_grid
lazy from planner.digitizing.pixels import PixelPyramid

TOOL_NAME = "picture"
SUFFIXES = tuple(f".{extension}" for extension in (*FORMATS, "jpg", "tif"))

type _PictureHandler = Callable[[BackgroundImage, str, Lattice | None], bool]


class _LoadedPicture(NamedTuple):
    picture: BackgroundImage
    lattice: Lattice | None
    pyramid: ImagePyramid  # this reference keeps the image decoded until the canvas requests it


class PictureLoader(QObject):
    loaded = Signal()  # emitted once the picture is on the map and the tool is active

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        self.runner = TaskRunner(self)

    def open(self, path: Path) -> None:
        """Start a new map from `path`. If a saved campaign is open, offer to put the picture under its map instead."""
        new_choice, attach_choice = "New map", "Under this map"
        answer = new_choice
        if self._workspace.document.path:
            question = f"Make a new map from {path.name}, or put it under {self._workspace.files.title}?"
            answer = ask_question(self._workspace.window, question, "", new_choice, attach_choice, "Cancel")
        if answer in (new_choice, attach_choice):
            self._load_picture(path, self._start_campaign if answer == new_choice else self._attach_picture)

    def choose_for_new_map(self) -> None:
        self._choose_file("New map from a picture", self._start_campaign)

    def choose_for_current_map(self) -> None:
        self._choose_file("Put a picture under this map", self._attach_picture)

    def _choose_file(self, title: str, handler: _PictureHandler) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        for path in self._workspace.files.choose_open_paths(title, f"Pictures ({patterns})")[:1]:
            self._load_picture(path, handler)

    def _load_picture(self, path: Path, handler: _PictureHandler) -> None:
        workspace = self._workspace
        open_count = self._workspace.document.open_count

        def on_loaded(result: _LoadedPicture) -> None:
            workspace.banner.hide()
            with workspace.banner.report_errors():
                if open_count == workspace.document.open_count and handler(result.picture, path.stem, result.lattice):
                    workspace.canvas_controller.update_style(picture=True)
                    workspace.tools.select_tool(TOOL_NAME)
                    self.loaded.emit()

        workspace.banner.show_message(f"Reading {path.name}…")
        retry_button = "Choose another picture…", lambda: self._choose_file("Choose a picture", handler)
        self.runner.submit(
            lambda: _read_picture(path), on_loaded, lambda error: workspace.banner.show_error(error, retry_button)
        )

    def _start_campaign(self, picture: BackgroundImage, name: str, lattice: Lattice | None) -> bool:
        world = create_map_from_picture(picture, name, lattice)
        units = self._workspace.document.campaign.units
        return self._workspace.files.open_new_campaign(Campaign(world, units=units))

    def _attach_picture(self, picture: BackgroundImage, name: str, lattice: Lattice | None) -> bool:
        document = self._workspace.document
        document.edit_map("Add a picture", attach_picture(document.map, replace(picture, measured=True), lattice))
        self._workspace.canvas.zoom_to_map()
        return True


def _read_picture(path: Path) -> _LoadedPicture:
    image = read_bytes(path, limit=MAX_BYTES)
    try:
        pyramid = load_pyramid(image)
    except InvalidInputError as error:
        raise InvalidInputError(f"Cannot open {path.name}. {error}") from None
    picture = BackgroundImage(image, pyramid.width, pyramid.height)
    return _LoadedPicture(picture, find_grid(PixelPyramid(pyramid.level_pixels)), pyramid)
