"""Step 3: the GM labels training samples of each terrain."""

from collections import Counter

from PySide6.QtGui import QPainter

from planner.digitizing.samples import find_samples_at
from planner.model.background_image import TrainingSample
from planner.model.terrain import Terrain
from planner.render.camera import Camera
from planner.ui.canvas.tool import ToolEvent
from planner.ui.digitizing import overlays
from planner.ui.digitizing.controller import DigitizingController
from planner.ui.digitizing.step import Step
from planner.ui.editing.palette import TerrainPalette
from planner.ui.widgets import create_label

OFF_MAP_TEXT = "Off the map"
_RECOMMENDED_SAMPLE_COUNT = 5


class SamplesStep(Step):
    name = "Examples"
    next_text = "Fill in the rest"

    def __init__(self, controller: DigitizingController) -> None:
        super().__init__(controller)
        self._counts: Counter[Terrain | None] = Counter()
        self.palette = TerrainPalette(controller.document, none_text=OFF_MAP_TEXT)
        self.palette.selected.connect(lambda: controller.changed.emit())
        instructions = (
            f"Choose a terrain, and click about five places that show it. Mark a border or a key as “{OFF_MAP_TEXT}”. "
            "What you have marked or painted stays."
        )
        self.column.addWidget(create_label(instructions, wrap=True))
        self.column.addWidget(self.palette)

    @property
    def title(self) -> str:
        return "Mark examples of each terrain"

    @property
    def hint(self) -> str:
        terrain = self.palette.terrain
        name = terrain.label if terrain else "what is off the map"
        count = self._counts[terrain]
        if count >= _RECOMMENDED_SAMPLE_COUNT:
            return f"That is enough for {name}. Choose the next terrain, or fill in the rest."
        return f"Click examples of {name}: {count} of {_RECOMMENDED_SAMPLE_COUNT}. Right-click one to remove it."

    @property
    def is_complete(self) -> bool:
        return any(sample.terrain for sample in self.controller.picture.training_samples)

    def enter(self) -> None:
        self.controller.prepare_classifier()

    def finish(self) -> None:
        if not self.controller.picture.is_classified or self.controller.uncertain_samples is None:
            self.controller.classify_terrain()

    def refresh(self) -> None:
        if (counts := Counter(sample.terrain for sample in self.controller.picture.training_samples)) != self._counts:
            self._counts = counts
            self.palette.show_counts(counts)

    def on_click(self, event: ToolEvent) -> None:
        if self.controller.is_on_picture(event.point):
            self.controller.add_sample(TrainingSample(self.controller.to_pixel(event.point), self.palette.terrain))

    def on_context_menu(self, event: ToolEvent) -> None:
        self.controller.remove_samples(find_samples_at(self.controller.world, self.controller.to_pixel(event.point)))

    def paint(self, painter: QPainter, view: Camera) -> None:
        overlays.paint_samples(painter, view, self.controller.picture, self.controller.world.grid)
