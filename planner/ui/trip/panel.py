"""The itinerary panel: the directions, the hours, and a summary with the route's profile."""

import html
from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabBar, QTextEdit, QVBoxLayout, QWidget

from planner.export.formatter import ItineraryFormatter
from planner.simulation.paces import get_pace_choices
from planner.ui.glossary import explain_terms
from planner.ui.trip.profile_chart import RouteProfileChart
from planner.ui.trip.rows import ItineraryRows
from planner.ui.trip.tree import ItineraryTree
from planner.ui.widgets import set_properties
from planner.ui.workspace import Workspace

_TAB_TITLES = "Directions", "Hour by hour", "Summary"
_DIRECTIONS_TAB, _HOURS_TAB, _SUMMARY_TAB = range(len(_TAB_TITLES))


class ItineraryPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rows: ItineraryRows | None = None
        self.tab_bar = set_properties(QTabBar(), objectName="views", expanding=False, drawBase=False)
        for title in _TAB_TITLES:
            self.tab_bar.addTab(title)
        self.profile_chart = RouteProfileChart(workspace.canvas_controller)
        self.tree = ItineraryTree(workspace.canvas_controller)
        self.details = set_properties(
            QTextEdit(), objectName="details", readOnly=True, tabChangesFocus=True, accessibleName="Details"
        )
        self.details.document().setDocumentMargin(10)
        self._build_layout()
        self.setFocusProxy(self.tab_bar)
        self.tab_bar.currentChanged.connect(self._sync_view)
        self.tree.selection_changed.connect(self._sync_details)
        workspace.canvas_controller.entry_activated.connect(self._reveal_entry)
        workspace.canvas_controller.style_changed.connect(self._sync_details)
        workspace.plan_controller.changed.connect(self._sync_plan)

    def _build_layout(self) -> None:
        self._splitter = splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self.tree)
        splitter.addWidget(self.details)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([400, 130])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tab_bar)
        layout.addWidget(self.profile_chart)
        layout.addWidget(splitter, 1)

    def _sync_plan(self) -> None:
        plan, campaign = self._workspace.plan_controller.plan, self._workspace.document.campaign
        self._rows = ItineraryRows(ItineraryFormatter(campaign, plan.itinerary)) if plan else None
        self._sync_view()

    def _sync_view(self) -> None:
        tab, rows = self.tab_bar.currentIndex(), self._rows
        self.tab_bar.setVisible(rows is not None)
        self.profile_chart.set_formatter(rows.formatter if rows and tab == _SUMMARY_TAB else None)
        self.tree.setVisible(rows is not None and tab != _SUMMARY_TAB)
        self.tree.set_rows(None if tab == _SUMMARY_TAB else rows, shows_steps=tab == _DIRECTIONS_TAB)

    def _reveal_entry(self, entry_index: int) -> None:
        if self.tab_bar.currentIndex() == _SUMMARY_TAB:
            self.tab_bar.setCurrentIndex(_HOURS_TAB)
        self.tree.reveal_entry(entry_index)

    def _sync_details(self) -> None:
        key, lines = self.tree.get_key(self.tree.currentIndex()), list[tuple[str, str]]()
        if self._rows and self.tab_bar.currentIndex() == _SUMMARY_TAB:
            lines = _summarize_trip(self._rows.formatter)
        elif self._rows and key and key.kind == "hour":
            lines = _explain_entry(self._rows.formatter, key.number)
        self.details.setVisible(bool(lines) or not self._rows)  # without a plan, it fills the empty space
        self._splitter.refresh()  # resizes both panes now, so that they scroll correctly
        self.details.setHtml(self._format_html(lines))
        self.details.verticalScrollBar().setValue(0)
        if lines and key:
            self.tree.scrollTo(self.tree.currentIndex())

    def _format_html(self, lines: list[tuple[str, str]]) -> str:
        """Format (label, text) `lines`, followed by the definitions of the terms that they use."""
        muted = self.palette().placeholderText().color().name()
        paragraphs = [
            f"<b>{html.escape(label)}</b> {html.escape(text)}".replace("<b></b> ", "") for label, text in lines
        ]
        definitions = explain_terms(" ".join(text for _, text in lines))
        paragraphs += [f'<span style="color: {muted}">{html.escape(text)}</span>' for text in definitions]
        return "".join(f'<p style="margin: 0 4px 2px 4px">{paragraph}</p>' for paragraph in paragraphs)


def _summarize_trip(formatter: ItineraryFormatter) -> list[tuple[str, str]]:
    trip, rules = formatter.itinerary.trip, formatter.itinerary.travel_model.rules
    lines = [(f"{name}:", value) for name, value in formatter.format_summary()]
    miles_by_terrain = defaultdict[str, float](float)
    for segment in formatter.itinerary.route.segments:
        miles_by_terrain[segment.surface.terrain.label] += segment.miles
    if terrains := [f"{label} {formatter.units.format_distance(miles)}" for label, miles in miles_by_terrain.items()]:
        lines.append(("Terrain:", ", ".join(terrains)))
    if pace := get_pace_choices(rules, trip).get(trip.pace):
        lines.append((f"{pace.name.capitalize()} pace:", pace.help))
    return [*lines, *(("", remark) for remark in formatter.format_remarks())]


def _explain_entry(formatter: ItineraryFormatter, index: int) -> list[tuple[str, str]]:
    """Return a heading and the lines that explain itinerary entry `index`."""
    itinerary, entry = formatter.itinerary, formatter.itinerary.entries[index]
    lines = [*formatter.format_events(index), *formatter.explain_entry(index)]
    if itinerary.strained_indexes:
        lines.append(f"{formatter.headings.strain}: {formatter.format_strain_by_name(entry.strain)}")
    subject = "hour" if entry.kind == "travel" else entry.kind
    return [(f"The {subject} from {formatter.format_entry(index).time}", ""), *(("", line) for line in lines)]
