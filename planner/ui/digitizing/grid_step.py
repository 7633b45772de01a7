"""Step 1: choosing printed hexes, new hexes or polygons, or aligning the picture under an existing map."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton

from planner.digitizing import georeferencing
from planner.digitizing.grid_detection import find_grid, fit_grid
from planner.digitizing.lattice import Lattice, fit_lattice
from planner.digitizing.samples import has_manual_edits
from planner.errors import InvalidInputError
from planner.model.base import FloatArray, Point
from planner.model.map import Map
from planner.render.camera import Camera
from planner.render.drawing import build_path
from planner.ui.canvas.tool import ToolEvent
from planner.ui.digitizing import overlays
from planner.ui.digitizing.controller import DigitizingController
from planner.ui.digitizing.step import Step
from planner.ui.widgets import create_label, set_properties

_HANDLE_RADIUS_PIXELS = 12
_MIN_RESIZE_FACTOR = 0.1

_GRID_KINDS = {
    "printed": "It has hexes printed on it",
    "polygons": "It has none: trace its terrain as polygons",
    "overlay": "It has none: lay new hexes over it",
}


class _DragStart(NamedTuple):
    world: Map
    point: Point
    fixed_corner: FloatArray | None  # set when the drag resizes the picture


class GridStep(Step):
    name = "Grid"

    def __init__(self, controller: DigitizingController) -> None:
        super().__init__(controller)
        self._clicks: list[Point] = []  # hex centres, in picture pixels
        self._is_awaiting_lattice = False  # the GM chose printed hexes, but no grid is fitted yet
        self._drag_start: _DragStart | None = None
        self._gesture = object()
        self._kind_group = QButtonGroup(self.page)
        self._kind_buttons = {
            kind: set_properties(QRadioButton(text), objectName=kind) for kind, text in _GRID_KINDS.items()
        }
        for kind, button in self._kind_buttons.items():
            self._kind_group.addButton(button)
            self.column.addWidget(button)
            button.clicked.connect(lambda _=False, kind=kind: self._set_grid_kind(kind))
        self._grid_summary = create_label(role="heading", wrap=True)
        self._instructions = create_label(wrap=True)
        self._stagger_box = set_properties(QCheckBox(), objectName="stagger")
        self._stagger_box.setToolTip(
            "Change this if the numbers at the corners are out by one in every second column or row."
        )
        self._stagger_box.clicked.connect(
            lambda is_even: controller.apply_georeference(
                "Number the hexes", lambda world: georeferencing.set_stagger(world, "even" if is_even else "odd")
            )
        )
        self._move_box = set_properties(QCheckBox("Drag the picture to line it up"), objectName="move_picture")
        self._move_box.clicked.connect(controller.changed)
        self.column.addSpacing(4)
        for widget in (self._grid_summary, self._instructions, self._stagger_box, self._move_box):
            self.column.addWidget(widget)

    @property
    def title(self) -> str:
        return "Line the picture up" if self._has_manual_edits else "Does the picture have hexes?"

    @property
    def hint(self) -> str:
        if self._is_moving_picture:
            resize_instruction = "" if self.controller.picture.printed_hexes else ", or one of its corners to resize it"
            return f"Drag the picture{resize_instruction}."
        if not self._is_fitting_grid:
            return "Say whether the picture has hexes, then press Next."
        if len(self._clicks) in (1, 2):
            return f"Click the middle of a hex that touches {'it' if len(self._clicks) == 1 else 'both'}."
        if self._clicks:
            return "Where the grid strays, click the middle of a hex. Esc begins again."
        if self.controller.picture.printed_hexes:
            return "If the pink grid lies on the printed one, press Next."
        return "Click the middles of three hexes that all touch one another."

    @property
    def is_complete(self) -> bool:
        return self.controller.picture.printed_hexes or not self._is_awaiting_lattice

    def reset(self) -> None:
        self._clicks, self._is_awaiting_lattice = [], False
        self._move_box.setChecked(False)

    def refresh(self) -> None:
        grid = self.controller.world.grid
        is_printed = self.controller.picture.printed_hexes
        can_rebuild = not self._has_manual_edits
        for button in self._kind_buttons.values():
            button.setVisible(can_rebuild)
        if is_printed or self._is_awaiting_lattice:
            self._kind_buttons["printed"].setChecked(True)
        else:
            self._kind_buttons["overlay" if grid else "polygons"].setChecked(True)
        self._move_box.setVisible(not can_rebuild)
        self._stagger_box.setVisible(can_rebuild and is_printed)
        self._grid_summary.setVisible(is_printed)
        self._instructions.setText(self._get_instructions())
        if grid and is_printed:
            top_shape = "flat" if grid.flat_topped else "pointed"
            self._grid_summary.setText(f"{grid.columns} columns by {grid.rows} rows, with {top_shape} tops")
            self._stagger_box.setText("Even columns sit low" if grid.flat_topped else "Even rows sit to the right")
            self._stagger_box.setChecked(grid.layout.startswith("even"))

    def on_click(self, event: ToolEvent) -> None:
        if not (self._is_fitting_grid and self.controller.is_on_picture(event.point)):
            return
        pixel = self.controller.to_pixel(event.point)
        clicks, index = [*self._clicks], len(self._clicks)
        if len(clicks) >= 3:  # a second click in a hex replaces the first
            tolerance = fit_lattice(clicks[:3]).pitch_pixels / 2
            index = next((other for other, click in enumerate(clicks) if math.dist(click, pixel) < tolerance), index)
        clicks[index : index + 1] = [pixel]
        self._clicks = clicks
        if len(clicks) >= 3:
            self._fit_grid(clicks)
        self.controller.changed.emit()

    def on_press(self, event: ToolEvent) -> bool:
        if not self._is_moving_picture:
            return False
        outline = self.controller.picture.outline
        canvas = self.controller.workspace.canvas
        distances = np.linalg.norm(outline - event.point, axis=1) * canvas.view.zoom
        is_resizing = distances.min() < _HANDLE_RADIUS_PIXELS and not self.controller.picture.printed_hexes
        if is_resizing or self.controller.is_on_picture(event.point):
            fixed_corner = outline[distances.argmin() - 2] if is_resizing else None
            self._drag_start = _DragStart(self.controller.world, event.point, fixed_corner)
            self._gesture = object()
        return self._drag_start is not None

    def on_drag(self, event: ToolEvent) -> None:
        if not self._drag_start:
            return
        (world, start_point, fixed_corner) = self._drag_start
        canvas = self.controller.workspace.canvas
        if fixed_corner is None:
            world = georeferencing.move_picture(world, start_point, np.subtract(event.point, start_point))
        else:
            diagonal = start_point - fixed_corner
            factor = float((event.point - fixed_corner) @ diagonal / (diagonal @ diagonal))
            world = georeferencing.move_picture(world, fixed_corner, (0, 0), max(factor, _MIN_RESIZE_FACTOR))
        if world.picture and world.picture.transform != self.controller.picture.transform:
            canvas.is_dragging_image = True
            self.controller.document.edit_map("Move the picture", world, gesture=self._gesture)
            canvas.is_dragging_image = False

    def on_release(self, event: ToolEvent) -> None:
        self._drag_start = None

    def cancel(self) -> None:
        self._clicks, self._drag_start = [], None
        self.controller.changed.emit()

    def paint(self, painter: QPainter, view: Camera) -> None:
        picture = self.controller.picture
        grid = self.controller.world.grid
        if grid and not 0 < len(self._clicks) < 3 and self.is_complete:
            overlays.paint_grid(painter, view, grid)
            for cell in (0, grid.columns - 1, grid.size - grid.columns, grid.size - 1):
                x, y = view.to_screen(grid.get_centre(cell)).tolist()
                overlays.paint_text(painter, x, y, grid.format_label(cell))
        overlays.paint_crosses(painter, view.to_screen(picture.transform.to_map(np.reshape(self._clicks, (-1, 2)))))
        if self._is_moving_picture:
            corners = view.to_screen(picture.outline)
            handles = QPainterPath()
            for x, y in () if picture.printed_hexes else corners.tolist():
                handles.addRect(QRectF(x - 5, y - 5, 10, 10))
            overlays.paint_path(painter, build_path(corners[[0, 1, 2, 3, 0]]), 1.5)
            overlays.paint_path(painter, handles)

    @property
    def _has_manual_edits(self) -> bool:
        return has_manual_edits(self.controller.world)

    @property
    def _is_moving_picture(self) -> bool:
        return self._move_box.isChecked() and self._has_manual_edits

    @property
    def _is_fitting_grid(self) -> bool:
        """Whether a click marks the centre of a printed hex."""
        if self._has_manual_edits:
            return bool(self.controller.world.grid) and not self._move_box.isChecked()
        return self._is_awaiting_lattice or self.controller.picture.printed_hexes

    def _get_instructions(self) -> str:
        fit_instruction = "click the middles of three hexes that all touch one another"
        if self._has_manual_edits:
            hex_instruction = (
                f" If it has hexes printed on it, {fit_instruction}." if self.controller.world.grid else ""
            )
            return f"What is on the map stays where it is, and the picture moves under it.{hex_instruction}"
        if len(self._clicks) >= 3:
            return "If the grid strays further off, click the middle of a hex where it begins to. Work outward."
        if self.controller.picture.printed_hexes:
            return f"If the pink grid does not lie on the printed one, {fit_instruction}."
        if self._is_awaiting_lattice:
            return f"Zoom in, and {fit_instruction}. Stretched or tilted hexes are fine."
        if self.controller.world.grid:
            return "The next step sets the size of the hexes."
        return "Polygons follow coasts and forests closely, and routes over them can run in any direction."

    def _set_grid_kind(self, kind: str) -> None:
        picture = self.controller.picture
        grid = self.controller.world.grid
        self._clicks = []
        self._is_awaiting_lattice = kind == "printed" and not picture.printed_hexes
        if self._is_awaiting_lattice:
            self.controller.analyze_picture(
                find_grid, lambda lattice: self._apply_lattice(lattice) if self._is_awaiting_lattice else None
            )
        elif kind == "polygons" and grid:
            self.controller.apply_georeference("Trace as polygons", georeferencing.convert_to_polygons)
        elif kind == "overlay" and (picture.printed_hexes or not grid):
            self.controller.apply_georeference("Lay hexes", georeferencing.overlay_hex_grid)
        self.controller.changed.emit()

    def _fit_grid(self, clicks: list[Point]) -> None:
        try:
            fit_lattice(clicks)
        except InvalidInputError as error:
            self._clicks = []
            self.controller.workspace.banner.show_error(error)
        else:
            self.controller.analyze_picture(
                lambda pyramid: fit_grid(pyramid, clicks),
                lambda lattice: self._apply_lattice(lattice) if self._is_fitting_grid else None,
            )

    def _apply_lattice(self, lattice: Lattice | None) -> None:
        if lattice:
            self.controller.apply_georeference(
                "Fit the grid", lambda world: georeferencing.align_to_lattice(world, lattice)
            )
            self._is_awaiting_lattice &= not self.controller.picture.printed_hexes
