"""Retakes every screenshot in docs/images by operating the real window.

Run `python -m tools.take_screenshots`, with Pillow (the `screenshots` extra) and a display or `xvfb-run -a`.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from planner.bundled import DOCS_DIRECTORY, SAMPLES_DIRECTORY
from planner.export.map_files import write_map
from planner.model.base import Point, to_point
from planner.model.rolls import Rolls
from planner.model.trip import Trip
from planner.model.weather import WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.ui.canvas.viewport import Viewport
from planner.ui.exporting.dialog import ExportDialog
from planner.ui.importing.dialog import ImportDialog
from planner.ui.play.widgets import RollPrompt
from planner.ui.task_runner import TaskRunner
from planner.ui.window import MainWindow
from tools.samples import painting

WINDOW_SIZE = 1350, 714  # a 1366 x 768 screen, less the frame and a task bar
DIALOG_SIZE = 1100, 680
POLL_INTERVAL_MS = 250
LEFT_BUTTON = Qt.MouseButton.LeftButton

# The image name, the action that selects the tool, and the places to click with it.
TOOL_SCREENSHOTS = (
    ("options", "what_if_options", ()),
    ("pace", "what_if_paces", ()),
    ("deadline", "what_if_deadline", ()),
    ("odds", "what_if_forecast", ()),
    ("reach", "what_if_reach", ("Emmerlow",)),
    ("pursuit", "what_if_pursuit", ("Skerrow",)),
    ("times", "what_if_times", ()),
    ("editing", "terrain", ()),
)
# In pixels of the sample painting: the bends of the line, a point and a menu item for each stretch, and the stops.
PAINTING_BENDS = (110, 600), (300, 440), (545, 440), (690, 470), (850, 440), (1060, 370)
PAINTING_STRETCHES = ((205, 520), "Road"), ((420, 440), "Forest"), ((770, 455), "Sea, by ship")
PAINTING_STOPS = (0, "Emmerlow"), (3, "Saltmere"), (4, "Sunder Quay"), (5, "Highkeep")


def process_events() -> None:
    """Run the event loop for `POLL_INTERVAL_MS`. QTest.qWait would hold the GIL, and so starve the worker threads."""
    loop = QEventLoop()
    QTimer.singleShot(POLL_INTERVAL_MS, loop.quit)
    loop.exec()


WEATHER_SEED, CRAWL_START, CRAWL_KEYS = 100, "1711", (Qt.Key.Key_W, Qt.Key.Key_W)


class ScreenshotCapturer:
    def __init__(self, data_directory: Path) -> None:
        self._data_directory = data_directory
        self.window = MainWindow(data_directory)
        self._workspace = self.window.workspace
        self.window.resize(*WINDOW_SIZE)
        self.window.show()
        self._trigger_action("light")

    def capture_tools(self) -> None:
        tree = self.window.side_panel.itinerary.tree
        tree.expand(tree.model().index(1, 0))
        self._save_screenshot(self.window, "window")
        tree.collapseAll()
        for image_name, action_name, place_names in TOOL_SCREENSHOTS:
            self._trigger_action(action_name)
            for place_name in place_names:
                self._click_map(self._workspace.document.map.resolve_point(place_name))
            self._save_screenshot(self.window, image_name)
        self._trigger_action("route")

    def capture_dialogs(self) -> None:
        for image_name, action_name in (
            ("parties", "edit_parties"),
            ("house-rules", "house_rules"),
            ("export", "export"),
        ):
            self._trigger_action(action_name)
            dialog = next(dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible())
            if isinstance(dialog, ExportDialog):
                dialog.players_button.click()
            self._capture_dialog(dialog, image_name)
        write_map(self._workspace.document.campaign, hex_key_path := self._data_directory / "Aldermarch.csv")
        self._capture_dialog(ImportDialog(self.window, [hex_key_path], None), "import")

    def capture_play(self) -> None:
        for action_name in ("table", "to_camp", "next_hour"):
            self._trigger_action(action_name)
        self._save_screenshot(self.window, "table")

    def capture_wilderness(self) -> None:
        """Crawl into the forest with every wilderness rule, and fail the navigation checks."""
        self._open_file(SAMPLES_DIRECTORY / "aldermarch.overland")
        document, canvas = self._workspace.document, self._workspace.canvas
        wilderness = WildernessOptions(weather=True, navigation=True, stock=True)
        document.add_trip("New trip", Trip(wilderness=wilderness, rolls=Rolls(manual_dice=True)))
        document.edit("Seed the weather", replace(document.campaign, weather=WeatherSettings(WEATHER_SEED)))
        self._trigger_action("table")
        self._click_map(start := document.map.resolve_point(CRAWL_START))
        self._wait_until_idle()
        canvas.centre_on(start)
        prompt = self.window.findChild(RollPrompt)
        assert prompt
        for key in CRAWL_KEYS:
            QTest.keyClick(canvas, key)
            self._wait_until_idle()
            while prompt.isVisible():
                QTest.mouseClick(prompt.failed_button, LEFT_BUTTON)
                self._wait_until_idle()
        canvas.tool.on_leave()
        self._save_screenshot(self.window, "wilderness")

    def capture_picture(self) -> None:
        """Open a gridless painting, set its scale, click along a route, and mark its stretches and stops."""
        painting.paint_sample_picture().save(str(path := self._data_directory / "Sunder.png"))
        self._open_file(path)
        for x in (painting.SCALE_BAR.left(), painting.SCALE_BAR.right()):
            self._click_picture((x, painting.SCALE_BAR.top()))
        self._type_line(str(painting.SCALE_BAR_MILES))
        for pixel in PAINTING_BENDS:
            self._click_picture(pixel)
        QTest.keyClick(self._workspace.canvas, Qt.Key.Key_Return)
        for pixel, item_text in PAINTING_STRETCHES:
            self._click_picture(pixel)
            menu = QApplication.activePopupWidget()
            assert isinstance(menu, QMenu)
            action = next(action for action in menu.actions() if action.text() == item_text)
            QTest.mouseClick(menu, LEFT_BUTTON, pos=menu.actionGeometry(action).center())
        for bend_index, name in PAINTING_STOPS:
            self._click_picture(PAINTING_BENDS[bend_index])
            self._type_line(name)
        self._workspace.banner.hide()
        self._click_picture((990, 393))
        self._save_screenshot(self.window, "tracing")

    def capture_dark_theme(self) -> None:
        self._open_file(SAMPLES_DIRECTORY / "sennet-coast.overland")
        document = self._workspace.document
        document.select_trip([trip.name for trip in document.campaign.trips].index("By any means"))
        self._trigger_action("dark")
        self._save_screenshot(self.window, "window-dark")

    def _wait_until_idle(self) -> None:
        process_events()
        while not self._is_idle():
            process_events()
        process_events()

    def _is_idle(self) -> bool:
        is_busy = any(runner.is_busy for runner in self.window.findChildren(TaskRunner))
        return not is_busy and all(view.is_idle for view in self.window.findChildren(Viewport) if view.isVisible())

    def _trigger_action(self, name: str) -> None:
        self._workspace.actions[name].trigger()
        self._wait_until_idle()

    def _open_file(self, path: Path) -> None:
        self._workspace.document.undo_stack.setClean()  # otherwise the window asks whether to save
        self._workspace.files.open([path])
        self._wait_until_idle()

    def _click_map(self, point: Point) -> None:
        self._wait_until_idle()
        canvas = self._workspace.canvas
        QTest.mouseClick(canvas, LEFT_BUTTON, pos=canvas.to_screen(point).toPoint())

    def _click_picture(self, pixel: Point) -> None:
        picture = self._workspace.document.map.picture
        assert picture
        self._click_map(to_point(picture.transform.to_map(pixel)))

    def _type_line(self, text: str) -> None:
        widget = self.window.focusWidget()
        QTest.keyClicks(widget, text)
        QTest.keyClick(widget, Qt.Key.Key_Return)

    def _capture_dialog(self, dialog: QDialog, name: str) -> None:
        dialog.resize(*DIALOG_SIZE)
        dialog.show()
        self._save_screenshot(dialog, name)
        dialog.reject()

    def _save_screenshot(self, widget: QWidget, name: str) -> None:
        """Save `widget`, with any open menu, and close that menu."""
        self._wait_until_idle()
        path, pixmap = DOCS_DIRECTORY / "images" / f"{name}.png", widget.grab()
        if popup := QApplication.activePopupWidget():
            with QPainter(pixmap) as painter:
                painter.drawPixmap(widget.mapFromGlobal(popup.mapToGlobal(QPoint())), popup.grab())
            popup.close()
        pixmap.save(str(path))
        image = Image.open(path).convert("RGB")
        image.quantize(kmeans=1, method=Image.Quantize.MAXCOVERAGE).save(path, optimize=True)  # a third of the size


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary_directory:
        capturer = ScreenshotCapturer(Path(temporary_directory))
        capturer.capture_tools()
        capturer.capture_dialogs()
        capturer.capture_play()
        capturer.capture_wilderness()
        capturer.capture_picture()
        capturer.capture_dark_theme()
        capturer.window.close()
