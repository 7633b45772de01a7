"""The main window: creates the shared components, installs each feature, and lays them out."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QVBoxLayout, QWidget

from planner.bundled import APP_NAME
from planner.ui import (
    about,
    analysis,
    digitizing,
    editing,
    exporting,
    house_rules,
    layers,
    map_tooltip,
    parties,
    play,
    remedies,
    trip,
    view_menu,
)
from planner.ui.actions import Action, ActionRegistry
from planner.ui.appearance import apply_appearance, get_appearance
from planner.ui.banner import Banner
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.canvas_controller import CanvasController
from planner.ui.document import Document
from planner.ui.filing import menu as file_menu
from planner.ui.filing.document_manager import DocumentManager, load_first_sample
from planner.ui.map_key import MapKey
from planner.ui.planning import PlanController
from planner.ui.side_panel import SidePanel
from planner.ui.status_bar import StatusBar
from planner.ui.task_runner import TaskRunner
from planner.ui.toolbox import ROUTE_TOOL, Toolbox
from planner.ui.trip.bar import OptionsBar, TripBar
from planner.ui.trip.marking_tool import MARKING_TOOL
from planner.ui.view_state import ViewStateStore
from planner.ui.widgets import escape_mnemonics, resize_within_screen, set_properties
from planner.ui.workspace import Workspace

# This order determines the order of the items in each menu group.
_FEATURES = (trip, parties, house_rules, play, analysis, editing, digitizing, layers, exporting, map_tooltip, about)


class MainWindow(QMainWindow):
    def __init__(self, data_directory: Path) -> None:
        """`data_directory` holds the settings file and the autosaves."""
        super().__init__()
        set_properties(self, acceptDrops=True, contextMenuPolicy=Qt.ContextMenuPolicy.NoContextMenu)
        self._settings = QSettings(str(data_directory / "settings.ini"), QSettings.Format.IniFormat)
        apply_appearance(get_appearance(self._settings))
        document, canvas = Document(load_first_sample(), self), MapCanvas()
        plan_controller, banner = PlanController(document), Banner(canvas)
        actions = ActionRegistry(self, banner)
        files = DocumentManager(self, document, banner, self._settings, data_directory / "recovery")
        files.autosave.is_user_interacting = lambda: canvas.is_animating
        canvas_controller, tools = CanvasController(document, plan_controller, canvas), Toolbox(canvas, actions)
        self.workspace = workspace = Workspace(
            self, document, plan_controller, canvas, canvas_controller, actions, tools, banner, files
        )

        self._add_window_actions()
        remedies.install(workspace)
        file_menu.install(workspace)
        view_menu.install(workspace, self._settings)
        for feature in _FEATURES:
            feature.install(workspace)
        self.trip_bar, self.options_bar = TripBar(workspace), OptionsBar(workspace)
        self.side_panel, self.status_bar = SidePanel(workspace), StatusBar(workspace)
        self.map_key = MapKey(workspace)
        self._view_state_store = ViewStateStore(workspace, self._settings)
        self._build_layout()

        document.opened.connect(lambda: tools.select_tool(ROUTE_TOOL))
        document.edit_rejected.connect(lambda message: banner.show_message(message, is_error=True))
        document.changed.connect(tools.deselect_if_disabled)
        for signal in (document.changed, tools.changed):  # on a map without a picture, the ground is known already
            signal.connect(
                lambda: tools.set_listed(MARKING_TOOL, bool(document.map.picture) or tools.current == MARKING_TOOL)
            )
        for signal in (document.changed, document.undo_stack.indexChanged, document.undo_stack.cleanChanged):
            signal.connect(self._update_title_and_actions)
        files.open_requested.connect(actions["open"].trigger)
        files.saved.connect(self._update_title_and_actions)
        plan_controller.changed.connect(actions.refresh)
        document.open(document.campaign)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.workspace.files.open_deferred(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.canvas.setFocus()  # commits a spin box being edited, so that it counts as an unsaved change
        if not self.workspace.files.confirm_close():
            event.ignore()
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.setValue("split", self._splitter.saveState())
        self._settings.setValue("itinerary_tab", self.side_panel.itinerary.tab_bar.currentIndex())
        self._view_state_store.save_state()
        self._settings.sync()
        self.workspace.document.undo_stack.blockSignals(True)  # it emits again during destruction
        self.workspace.plan_controller.close()
        self.workspace.files.autosave.close()
        for runner in self.findChildren(TaskRunner):
            runner.close()

    def _add_window_actions(self) -> None:
        undo_stack, keys = self.workspace.document.undo_stack, QKeySequence.StandardKey
        self.workspace.actions.add(
            [
                Action("quit", ("File", 9), "&Quit", self.close, "Ctrl+Q"),
                Action("undo", ("Edit", 0), "&Undo", undo_stack.undo, keys.Undo, "undo", undo_stack.canUndo),
                Action("redo", ("Edit", 0), "&Redo", undo_stack.redo, keys.Redo, "redo", undo_stack.canRedo),
                Action("next_part", ("View", 10), "Next part of the window", self._focus_next_pane, "F6"),
            ]
        )
        self.workspace.actions["redo"].setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])

    def _build_layout(self) -> None:
        self.addToolBar(self.trip_bar)
        self.addToolBarBreak()
        self.addToolBar(self.options_bar)
        self.workspace.tools.build_rail()
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.workspace.tools)
        self.setStatusBar(self.status_bar)
        map_area = QWidget()
        layout = QVBoxLayout(map_area)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.workspace.tools.hint_label)
        layout.addWidget(self.workspace.canvas, 1)
        layout.addWidget(self.map_key)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(map_area)
        self._splitter.addWidget(self.side_panel)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([900, 430])
        self.setCentralWidget(self._splitter)
        resize_within_screen(self, 1500, 940)
        for name, restore in (("geometry", self.restoreGeometry), ("split", self._splitter.restoreState)):
            if isinstance(saved_state := self._settings.value(name), QByteArray):
                restore(saved_state)
        if (tab_index := str(self._settings.value("itinerary_tab"))).isdecimal():
            self.side_panel.itinerary.tab_bar.setCurrentIndex(int(tab_index))

    def _focus_next_pane(self) -> None:
        panes, focus = [self.workspace.canvas, self.side_panel, self.trip_bar], QApplication.focusWidget()
        current_index = next(
            (index for index, pane in enumerate(panes) if focus and (pane is focus or pane.isAncestorOf(focus))), -1
        )
        panes[(current_index + 1) % len(panes)].setFocus(Qt.FocusReason.TabFocusReason)

    def _update_title_and_actions(self) -> None:
        document, actions = self.workspace.document, self.workspace.actions
        modified_marker = " •" if document.is_modified else ""
        self.setWindowTitle(f"{self.workspace.files.title}{modified_marker} – {APP_NAME}")
        actions["undo"].setText(f"&Undo {escape_mnemonics(document.undo_stack.undoText().lower())}".strip())
        actions["redo"].setText(f"&Redo {escape_mnemonics(document.undo_stack.redoText().lower())}".strip())
        actions.refresh()
