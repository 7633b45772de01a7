"""The digitizing wizard, above the picture's display settings."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from planner.digitizing.samples import set_background_terrain
from planner.model.background_image import DEFAULT_BACKGROUND_TERRAIN, MAX_PIXELS
from planner.ui.canvas.tool import Tool
from planner.ui.digitizing.controller import DigitizingController
from planner.ui.digitizing.grid_step import GridStep
from planner.ui.digitizing.loader import TOOL_NAME, PictureLoader
from planner.ui.digitizing.picture_settings import PictureSettings
from planner.ui.digitizing.review_step import ReviewStep
from planner.ui.digitizing.samples_step import SamplesStep
from planner.ui.digitizing.scale_step import ScaleStep
from planner.ui.digitizing.step import Step
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.draw_tool import DRAW_TOOL
from planner.ui.widgets import connect_and_call, create_label, set_properties
from planner.ui.workspace import Workspace

_GRID_STEP, _SCALE_STEP, _SAMPLES_STEP, _REVIEW_STEP = range(4)


class DigitizingPanel(QWidget):
    def __init__(self, workspace: Workspace, loader: PictureLoader) -> None:
        super().__init__()
        self._workspace = workspace
        self.controller = controller = DigitizingController(workspace, self)
        self.steps: list[Step] = [
            GridStep(controller),
            ScaleStep(controller),
            SamplesStep(controller),
            ReviewStep(controller),
        ]
        self.tabs = [QPushButton(step.name) for step in self.steps]
        self.route_tab = set_properties(QPushButton("Route"), role="segment")
        self.route_tab.clicked.connect(self._start_route)
        self.next_button = set_properties(QPushButton(), role="primary")
        self.next_button.clicked.connect(self._go_to_next_step)
        controller.next_requested.connect(self._go_to_next_step)
        self._title = create_label(role="heading", wrap=True)
        self._welcome_page = _build_welcome_page(loader)
        self._steps_page = QWidget()
        self._settings = PictureSettings(workspace)
        self._idle_tool = Tool()
        self._build_layout()
        self._reset_steps()
        loader.loaded.connect(lambda: self._reset_steps(is_new_picture=True))
        workspace.document.opened.connect(self._reset_steps)
        connect_and_call((controller.changed, workspace.tools.changed), self._refresh)

    @property
    def step(self) -> Step:
        return self.steps[self._step_index]

    def _build_layout(self) -> None:
        tab_layout = QGridLayout()
        heading = QHBoxLayout()
        steps_layout = QVBoxLayout(self._steps_page)
        tab_layout.setSpacing(3)
        for index, tab in enumerate(self.tabs):
            set_properties(tab, role="segment", checkable=True).clicked.connect(partial(self._go_to_step, index))
        tab_layout.addWidget(create_label("Time a trip", "muted"), 0, 0, 1, 3)
        tab_layout.addWidget(create_label("Optional: all terrain", "muted"), 0, 4, 1, 2)
        tab_layout.setColumnMinimumWidth(3, 4)
        buttons = *self.tabs[:_SAMPLES_STEP], self.route_tab, *self.tabs[_SAMPLES_STEP:]
        for column_index, button in zip((0, 1, 2, 4, 5), buttons, strict=True):
            button.setMinimumWidth(button.fontMetrics().horizontalAdvance(button.text()) + 22)
            tab_layout.addWidget(button, 1, column_index)
        heading.addWidget(self._title, 1)
        heading.addWidget(self.next_button)
        steps_layout.setContentsMargins(0, 0, 0, 0)
        steps_layout.setSpacing(10)
        steps_layout.addLayout(tab_layout)
        steps_layout.addLayout(heading)
        for step in self.steps:
            steps_layout.addWidget(step.page)
        steps_layout.addStretch()
        steps_layout.addWidget(self._settings)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 8, 14, 12)
        column.addWidget(self._welcome_page)
        column.addWidget(self._steps_page)

    def _reset_steps(self, *, is_new_picture: bool = False) -> None:
        """Reset the steps, and open the one that matches the picture's progress."""
        picture = self._workspace.document.map.picture
        if not picture or (is_new_picture and (picture.printed_hexes or picture.measured)):
            self._step_index = _GRID_STEP  # the GM checks the detected grid, or aligns the picture with the map
        elif picture.is_classified:
            self._step_index = _REVIEW_STEP
        else:
            self._step_index = _SAMPLES_STEP if picture.has_scale else _SCALE_STEP
        self._max_step_index = self._step_index
        for step in self.steps:
            step.reset()
        self._refresh()

    def _go_to_next_step(self) -> None:
        """Finish the current step. After the scale, the GM draws a route; classification waits for a later visit."""
        if self._step_index == _SCALE_STEP:
            self._start_route()
        else:
            self._go_to_step(self._step_index + 1)

    def _start_route(self) -> None:
        self._go_to_step(max(self._step_index, _SAMPLES_STEP))
        if self._step_index > _SCALE_STEP:
            document = self._workspace.document
            if not document.map.terrain_layer.terrains:  # as in a version-1 campaign that was never classified
                document.edit_map("Fill the picture", set_background_terrain(document.map, DEFAULT_BACKGROUND_TERRAIN))
            self._workspace.tools.select_tool(DRAW_TOOL)
            self._workspace.banner.show_message(
                f"{self.controller.describe_size()} Now click along the way, and double-click at its end."
            )

    def _go_to_step(self, index: int, *_: object) -> None:
        """Go to step `index`. Going forward finishes each step on the way, and stops at an incomplete one."""
        while self._step_index < index and self.step.is_complete:
            self.step.finish()
            if self._step_index == len(self.steps) - 1:
                self._workspace.tools.select_tool(ROUTE_TOOL)
                return
            if not self.step.is_complete:
                break
            self._step_index += 1
        self._step_index = min(self._step_index, index)
        self._max_step_index = max(self._max_step_index, self._step_index)
        self._refresh()

    def _enter_step(self) -> None:
        """Enter the current step, unless the GM has only passed through it."""
        if self._workspace.canvas.tool is self.step:
            self.step.enter()

    def _refresh(self) -> None:
        workspace = self._workspace
        step = self.step
        picture = self._workspace.document.map.picture
        if workspace.tools.current != TOOL_NAME:
            return
        self._welcome_page.setVisible(not picture)
        self._steps_page.setVisible(bool(picture))
        if workspace.canvas.tool is not (tool := step if picture else self._idle_tool):
            workspace.canvas.set_tool(tool)
            if picture:
                QTimer.singleShot(0, self, self._enter_step)
        if not picture:
            workspace.tools.set_hint("")
            return
        for index, (tab, other_step) in enumerate(zip(self.tabs, self.steps, strict=True)):
            tab.setChecked(other_step is step)
            tab.setEnabled(index <= self._max_step_index + 1)
            if other_step is not step:
                other_step.page.hide()
        self.route_tab.setEnabled(self.steps[_SCALE_STEP].is_complete)
        step.refresh()
        step.page.show()
        self._title.setText(step.title)
        self.next_button.setText(step.next_text)
        self.next_button.setEnabled(step.is_complete)
        self._settings.refresh()
        workspace.tools.set_hint(step.hint)
        workspace.canvas.update()


def _build_welcome_page(loader: PictureLoader) -> QWidget:
    page = QWidget()
    new_button = set_properties(QPushButton("New map from a picture…"), role="primary")
    new_button.clicked.connect(loader.choose_for_new_map)
    attach_button = QPushButton("Put a picture under this map…")
    attach_button.clicked.connect(loader.choose_for_current_map)
    column = QVBoxLayout(page)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(10)
    column.addWidget(create_label("Trace your own picture", "heading"))
    instructions = "Drop a picture of your world on this window. Set its scale, click along the way, and read the time."
    column.addWidget(create_label(instructions, wrap=True))
    column.addWidget(new_button)
    column.addWidget(attach_button)
    column.addWidget(create_label(f"PNG, JPEG or WebP, of up to {MAX_PIXELS // 1_000_000} million pixels.", "muted"))
    column.addStretch()
    return page
