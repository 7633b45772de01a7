"""Step 4: the GM confirms or corrects the least confident predictions (active learning)."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QToolButton, QWidget

from planner.model.background_image import TrainingSample
from planner.model.base import Point, to_point
from planner.model.terrain import Terrain
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.image_pyramid import get_cached_pyramid
from planner.ui.canvas.tool import ToolEvent
from planner.ui.digitizing import overlays
from planner.ui.digitizing.controller import DigitizingController
from planner.ui.digitizing.samples_step import OFF_MAP_TEXT
from planner.ui.digitizing.step import Step
from planner.ui.editing.swatches import create_terrain_icon, format_terrain_title
from planner.ui.widgets import ValueComboBox, create_label, escape_mnemonics, set_properties

_ROW_COUNT = 4
_THUMBNAIL_PIXELS = 56


class ReviewStep(Step):
    name = "Check"
    next_text = "Plan a trip"
    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, controller: DigitizingController) -> None:
        super().__init__(controller)
        self._instructions = create_label(wrap=True)
        self.column.addWidget(self._instructions)
        self.rows = [UncertainSampleRow(controller, letter) for letter in ascii_uppercase[:_ROW_COUNT]]
        for row in self.rows:
            self.column.addWidget(row)
        self._shown_samples: tuple[TrainingSample, ...] = ()

    @property
    def title(self) -> str:
        return "Check the guesses"

    @property
    def hint(self) -> str:
        return "Click anything that is wrong, and say what it is. The rest is guessed again."

    @property
    def is_complete(self) -> bool:
        return self.controller.picture.is_classified

    def reset(self) -> None:
        self._shown_samples = ()

    def refresh(self) -> None:
        controller = self.controller
        uncertain = self.controller.uncertain_samples
        if not self.is_complete:
            self._shown_samples = ()
            self._instructions.setText(
                "Filling in…" if controller.runner.is_busy else "Go back to the examples, and fill in the rest."
            )
        elif uncertain is None:  # keep the previous rows meanwhile, so that the layout does not jump
            controller.request_uncertain_samples()
        else:
            self._shown_samples = uncertain[:_ROW_COUNT]
            self._instructions.setText(
                "These are the least sure. Each answer improves the others; stop when the map looks right."
                if uncertain
                else "No guess is in much doubt. Look the map over, and click anything that is wrong."
            )
        for row, sample in zip(self.rows, (*self._shown_samples, *[None] * _ROW_COUNT), strict=False):
            row.show_sample(sample)

    def on_click(self, event: ToolEvent) -> None:
        if not (self.is_complete and self.controller.is_on_picture(event.point)):
            return
        menu = QMenu(self.page)
        pixel = self.controller.to_pixel(event.point)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, terrain in _get_terrain_options(self.controller):
            action = menu.addAction(create_terrain_icon(terrain, menu, 18), escape_mnemonics(name))
            action.triggered.connect(partial(self._add_sample, TrainingSample(pixel, terrain)))
            if terrain == self.controller.world.get_terrain(event.point):
                menu.setDefaultAction(action)
        menu.popup(event.global_position)

    on_context_menu = on_click

    def paint(self, painter: QPainter, view: Camera) -> None:
        picture = self.controller.picture
        positions = (view.to_screen(picture.transform.to_map(sample.pixel)) for sample in self._shown_samples)
        radius = max(view.zoom * 0.55, 9) if self.controller.world.grid else 16
        overlays.paint_rings(painter, zip(ascii_uppercase, positions, strict=False), radius)

    def _add_sample(self, sample: TrainingSample, *_: object) -> None:
        self.controller.add_sample(sample)


class UncertainSampleRow(QWidget):
    """A thumbnail of the picture, its predicted terrain, and a button to confirm that."""

    def __init__(self, controller: DigitizingController, letter: str) -> None:
        super().__init__()
        self._controller = controller
        self.sample: TrainingSample | None = None
        self.thumbnail = set_properties(
            QToolButton(), autoRaise=True, iconSize=QSize(_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS)
        )
        self.thumbnail.setToolTip("Show it on the map")
        self.thumbnail.setAccessibleName(f"Show guess {letter} on the map")
        self.thumbnail.clicked.connect(lambda: controller.workspace.canvas.zoom_to_points([self._point]))
        self.choice = set_properties(
            ValueComboBox(), accessibleName=f"Terrain of guess {letter}", minimumContentsLength=8
        )
        self.choice.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.choice.activated.connect(self._confirm_sample)
        self.confirm_button = QPushButton("That’s right")
        self.confirm_button.clicked.connect(self._confirm_sample)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (
            set_properties(create_label(letter, "heading"), minimumWidth=12),
            self.thumbnail,
            self.choice,
            self.confirm_button,
        ):
            row.addWidget(widget, 1 if widget is self.choice else 0)

    def show_sample(self, sample: TrainingSample | None) -> None:
        self.setVisible(sample is not None)
        self.sample = sample
        if sample:
            self.choice.set_options(_get_terrain_options(self._controller))
            self.choice.set_value(sample.terrain)
            self.thumbnail.setIcon(self._render_thumbnail())

    @property
    def _point(self) -> Point:
        assert self.sample
        return to_point(self._controller.picture.transform.to_map(self.sample.pixel))

    def _render_thumbnail(self) -> QIcon:
        world = self._controller.world
        picture = self._controller.picture
        pixel_ratio = self.devicePixelRatioF()
        extent = 1.35 if world.grid else max(picture.width, picture.height) * picture.transform.pixel_size / 22
        size = _THUMBNAIL_PIXELS * pixel_ratio
        image = create_image(size, size)
        with open_painter(image) as painter:
            if pyramid := get_cached_pyramid(picture):
                pyramid.paint(painter, Camera(self._point, size / extent, size, size, world.y_up), picture.transform)
            painter.setPen(build_pen(overlays.OVERLAY_COLOUR, 1.5 * pixel_ratio))
            radius = size * (0.44 if world.grid else 0.2)
            painter.drawEllipse(QPointF(size / 2, size / 2), radius, radius)
        return QIcon(QPixmap.fromImage(image))

    def _confirm_sample(self) -> None:
        if self.sample:
            self._controller.add_sample(replace(self.sample, terrain=self.choice.value))


def _get_terrain_options(controller: DigitizingController) -> list[tuple[str, Terrain | None]]:
    terrains = {sample.terrain for sample in controller.picture.training_samples if sample.terrain}
    return [
        *((format_terrain_title(terrain), terrain) for terrain in sorted(terrains, key=format_terrain_title)),
        (OFF_MAP_TEXT, None),
    ]
