"""The play tool's tabbed side panel."""

from PySide6.QtWidgets import QTabWidget

from planner.ui.play.controller import PlayController
from planner.ui.play.dates_page import DatesPage
from planner.ui.play.encounters_page import EncountersPage
from planner.ui.play.play_page import PlayPage
from planner.ui.play.supplies_page import SuppliesPage
from planner.ui.play.token_tool import TokenTool
from planner.ui.workspace import Workspace

_TAB_STYLE_SHEET = """
QTabBar::tab { background: none; padding: 6px 4px 5px; border-bottom: 1px solid palette(mid); }
QTabBar::tab:selected { color: palette(link); padding-bottom: 3px; border-bottom: 3px solid palette(link); }
QTabBar::tab:hover, QTabBar::tab:focus { background: palette(base); }
"""


class PlayPanel(QTabWidget):
    def __init__(self, workspace: Workspace, controller: PlayController, tool: TokenTool) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setExpanding(True)
        self.tabBar().setDrawBase(False)
        self.setStyleSheet(_TAB_STYLE_SHEET)
        self.play, self.encounters = PlayPage(workspace, controller, tool), EncountersPage(workspace, controller)
        self.supplies, self.dates = SuppliesPage(workspace, controller), DatesPage(workspace, controller)
        self.addTab(self.play, "Play")
        self.addTab(self.encounters, "Encounters")
        self.addTab(self.supplies, "Supplies")
        self.addTab(self.dates, "Dates")
        self.play.weather_edit_requested.connect(lambda: self.setCurrentWidget(self.dates))
        controller.changed.connect(self._show_roll_request)
        self._controller = controller
        self.currentChanged.connect(lambda: workspace.canvas_controller.highlight_entries(None))

    def _show_roll_request(self) -> None:
        if self._controller.roll_request:
            self.setCurrentWidget(self.play)
