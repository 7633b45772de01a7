"""The state that the digitizing steps share: the map's picture and its background classification."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from planner.digitizing.georeferencing import replace_map
from planner.digitizing.pixels import PixelPyramid
from planner.digitizing.samples import add_sample, apply_prediction, get_picture, remove_samples
from planner.model.background_image import AffineTransform, BackgroundImage, TrainingSample
from planner.model.base import Point, to_point
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.render.image_pyramid import load_pyramid
from planner.ui.task_runner import TaskRunner
from planner.ui.workspace import Workspace
lazy from planner.digitizing.classifier import Prediction, TerrainClassifier


class _ClassifierKey(NamedTuple):
    """The inputs that feature extraction depends on."""

    image: bytes
    transform: AffineTransform
    printed_hexes: bool
    grid: HexGrid | None


class _PredictionRequest(NamedTuple):
    classifier_key: _ClassifierKey
    samples: tuple[TrainingSample, ...]


class DigitizingController(QObject):
    changed = Signal()
    next_requested = Signal()  # the GM pressed Enter in a step

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.document = workspace, workspace.document
        self.runner = TaskRunner(self)
        self._get_classifier = lru_cache(maxsize=1)(_build_classifier)
        self._submitted_request: _PredictionRequest | None = None
        self._completed_request: _PredictionRequest | None = None
        self._uncertain_samples: tuple[TrainingSample, ...] = ()  # the result of `_completed_request`
        self.runner.busy_changed.connect(self.changed)
        self.document.changed.connect(self.changed)

    @property
    def world(self) -> Map:
        return self.document.map

    @property
    def picture(self) -> BackgroundImage:
        return get_picture(self.world)

    @property
    def uncertain_samples(self) -> tuple[TrainingSample, ...] | None:
        """The least confident predictions, or None until they are computed for the current training samples."""
        return self._uncertain_samples if self._completed_request == self._request else None

    def describe_size(self) -> str:
        top_left, top_right, _, bottom_left = self.picture.outline
        width, height = (
            self.document.campaign.units.format_distance(self.world.measure_miles(top_left, corner))
            for corner in (top_right, bottom_left)
        )
        return f"The picture is {width} wide and {height} high."

    def to_pixel(self, point: Point) -> Point:
        return to_point(self.picture.transform.to_pixels(point))

    def is_on_picture(self, point: Point) -> bool:
        """Return whether `point`, or the centre of its hex, is on the picture."""
        pixels = map(self.to_pixel, (point, self.world.snap(point)))
        return any(0 <= x <= self.picture.width and 0 <= y <= self.picture.height for x, y in pixels)

    def apply_georeference(self, undo_text: str, change: Callable[[Map], Map]) -> None:
        """Apply a change of grid or scale as one undo step."""
        with self.workspace.banner.report_errors():
            self.document.edit(undo_text, replace_map(self.document.campaign, change(self.world)))
            self.workspace.banner.hide()
        self.changed.emit()  # the controls must also revert after a rejected change

    def analyze_picture[T](self, analyze: Callable[[PixelPyramid], T], on_result: Callable[[T], None]) -> None:
        """Run `analyze` in the background. The result is discarded if the picture is replaced meanwhile."""
        image = self.picture.image

        def on_finished(result: T) -> None:
            if self.world.picture and self.picture.image is image:
                on_result(result)

        self._submitted_request = None
        self.runner.submit(lambda: analyze(_load_pixels(image)), on_finished, self.workspace.banner.show_error)

    def add_sample(self, sample: TrainingSample) -> None:
        self._apply_samples("Mark an example", add_sample(self.world, sample))

    def remove_samples(self, samples: list[TrainingSample]) -> None:
        self._apply_samples("Remove an example", remove_samples(self.world, samples))

    def prepare_classifier(self) -> None:
        """Extract the features in the background while the GM is still labelling samples."""
        key = self._request.classifier_key
        if not self.runner.is_busy:
            self.runner.submit(lambda: self._get_classifier(key), lambda _: None, self.workspace.banner.show_error)

    def classify_terrain(self, gesture: object = None) -> None:
        def on_prediction(prediction: Prediction) -> None:
            self.document.edit_map("Fill in", apply_prediction(self.world, prediction.terrain_layer), gesture=gesture)

        self._request_prediction(on_prediction)

    def request_uncertain_samples(self) -> None:
        """Compute `uncertain_samples` without changing the terrain, as is needed after an undo."""
        if self.uncertain_samples is None and self._submitted_request != self._request:
            self._request_prediction(lambda prediction: None)

    @property
    def _request(self) -> _PredictionRequest:
        """The request for the current picture, grid and training samples."""
        picture = self.picture
        key = _ClassifierKey(picture.image, picture.transform, picture.printed_hexes, self.world.grid)
        return _PredictionRequest(key, picture.training_samples)

    def _apply_samples(self, undo_text: str, world: Map) -> None:
        """Commit new training samples, and reclassify within the same undo step."""
        if world is not self.world:
            self.document.edit_map(undo_text, world, gesture=(gesture := object()))
            if self.picture.is_classified and any(sample.terrain for sample in self.picture.training_samples):
                self.classify_terrain(gesture)

    def _request_prediction(self, on_prediction: Callable[[Prediction], None]) -> None:
        self._submitted_request = request = self._request
        key, samples = request

        def on_result(prediction: Prediction) -> None:
            if self.world.picture and self._request == request:
                self._completed_request = request
                self._uncertain_samples = prediction.uncertain_samples
                on_prediction(prediction)
            elif self._submitted_request == request:
                self._submitted_request = None

        self.runner.submit(
            lambda: self._get_classifier(key).predict(samples), on_result, self.workspace.banner.show_error
        )


def _load_pixels(image: bytes) -> PixelPyramid:
    return PixelPyramid(load_pyramid(image).level_pixels)


def _build_classifier(key: _ClassifierKey) -> TerrainClassifier:
    pixels = _load_pixels(key.image)
    width, height = map(int, pixels.size)
    picture = BackgroundImage(key.image, width, height, key.transform, printed_hexes=key.printed_hexes)
    return TerrainClassifier(pixels, picture, key.grid)
