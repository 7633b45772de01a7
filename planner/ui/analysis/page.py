"""The base of the analysis pages: runs the analysis while visible, shows progress, and displays and exports the
report.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from planner.errors import PlannerError
from planner.export.analysis_reports import AnalysisReport
from planner.export.formats import FORMATS, choose_format
from planner.export.writers.analysis import ANALYSIS_WRITERS, write_analysis_report
from planner.io.disk import write_bytes
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.render.camera import Camera
from planner.ui.analysis.specs import ANALYSES, AnalysisSpec
from planner.ui.banner import ErrorMessage
from planner.ui.canvas.tool import Tool
from planner.ui.controls import IconButtonGroup, create_button, create_row
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.planning import PlanningQuery, Priority
from planner.ui.widgets import create_label, set_properties
from planner.ui.workspace import Workspace

_FILE_FILTERS = ";;".join(f"{FORMATS[name].title} (*{FORMATS[name].suffix})" for name in ANALYSIS_WRITERS)


class AnalysisPage[T](QWidget):
    """Subclasses add widgets to `controls_layout` and `results_layout`, and implement `build_request`."""

    tool: Tool
    hides_route = False

    def __init__(
        self, workspace: Workspace, spec: AnalysisSpec, build_report: Callable[[Campaign, T], AnalysisReport]
    ) -> None:
        super().__init__()
        self.workspace = workspace
        self.document = workspace.document
        self._spec = spec
        self._build_report = build_report
        self.result: T | None = None
        self.report: AnalysisReport | None = None
        self.query = PlanningQuery(workspace.plan_controller, Priority.ANALYSIS)
        self._last_arguments: object = None
        self.analysis_buttons = IconButtonGroup(
            ((analysis.tool_name, analysis.short_label, analysis.icon) for analysis in ANALYSES), len(ANALYSES)
        )
        self.headline, self.remarks = create_label(role="answer", wrap=True), create_label(role="muted", wrap=True)
        self.error_message = ErrorMessage(workspace.banner)
        self.progress = set_properties(QProgressBar(), textVisible=False, maximumHeight=8, accessibleName="Progress")
        self.cancel_button = create_button("Cancel", self._cancel_or_retry)
        self.export_button = create_button(
            "Export…", self._export_report, "Save this answer as a spreadsheet, a note or text"
        )
        self.controls_layout, self.results_layout = QVBoxLayout(), QVBoxLayout()
        self._build_layout()
        self._progress_timer = QTimer(self, interval=200)
        self._progress_timer.timeout.connect(self._show_progress)
        self.analysis_buttons.selected.connect(workspace.tools.select_tool)
        self.query.finished.connect(self._on_finished)
        workspace.document.changed.connect(self.refresh)
        workspace.canvas.underlays.append(partial(self._paint_if_visible, self.paint_underlay))
        workspace.canvas.overlays.append(partial(self._paint_if_visible, self.paint_overlay))

    @property
    def campaign(self) -> Campaign:
        """The campaign without its trips, so that editing an unrelated trip does not rerun the analysis."""
        return replace(self.document.campaign, trips=(Trip(),))

    def build_request(self) -> tuple[Callable[..., T], tuple[object, ...]]:
        """Return the analysis function and its arguments after `planner`. It reruns when the arguments change."""
        raise NotImplementedError

    def show_result(self) -> None:
        """Update the widgets after `result` or the trip has changed."""

    def paint_underlay(self, overlay: OverlayPainter) -> None:
        """Paint above the base map and below its labels."""

    def paint_overlay(self, overlay: OverlayPainter) -> None:
        """Paint above the map and its labels."""

    def refresh(self) -> None:
        if not self.isVisible():
            return
        function, arguments = self.build_request()
        if arguments == self._last_arguments:
            self.show_result()
            return
        self._last_arguments = arguments
        self._set_result(None)
        self.query.submit(function, *arguments)
        self._progress_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.analysis_buttons.set_value(self._spec.tool_name)
        self.workspace.canvas_controller.set_route_hidden(self, self.hides_route)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.workspace.canvas_controller.set_route_hidden(self, False)
        if self.query.is_pending:
            self._last_arguments = None
            self.query.cancel()

    def _build_layout(self) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 4, 12, 8)
        layout.setSpacing(6)
        layout.addWidget(self.analysis_buttons)
        layout.addLayout(create_row(create_label(self._spec.title, "heading"), None, self.export_button))
        layout.addLayout(self.controls_layout)
        layout.addLayout(create_row(self.progress, self.cancel_button))
        for widget in (self.headline, self.remarks, self.error_message):
            layout.addWidget(widget)
        layout.addLayout(self.results_layout, 1)
        layout.addStretch()

    def _on_finished(self, result: T | PlannerError) -> None:
        if isinstance(result, PlannerError):
            self._set_result(None, result)
        else:
            self._set_result(result)

    def _set_result(self, result: T | None, error: PlannerError | None = None) -> None:
        self.result = result
        self.report = None if result is None else self._build_report(self.document.campaign, result)
        headline, remarks = self.report[:2] if self.report else ("", [])
        for text_label, text in (
            (self.headline, headline),
            (self.remarks, "\n".join(remarks)),
        ):
            text_label.setText(text)
            text_label.setVisible(bool(text))
        self.error_message.set_error(error)
        self._progress_timer.stop()
        self.progress.hide()
        self.cancel_button.hide()
        self.export_button.setEnabled(self.report is not None)
        self.show_result()
        self.workspace.canvas.update()

    def _show_progress(self) -> None:
        """Update the progress bar. It is called by a timer, so a fast analysis shows none."""
        self.progress.setValue(round(self.query.progress * 100))
        self.cancel_button.setText("Cancel")
        for widget in (self.progress, self.cancel_button):
            widget.setVisible(self.query.is_pending)

    def _cancel_or_retry(self) -> None:
        if self.query.is_pending:
            self.query.cancel()
            self._set_result(None)
            self.cancel_button.setText("Work it out")
            self.cancel_button.show()
        else:
            self._last_arguments = None
            self.refresh()

    def _export_report(self) -> None:
        report, files = self.report, self.workspace.files
        if report and (
            path := files.choose_save_path("Export the answer", f"{self._spec.title[:-1]}.csv", _FILE_FILTERS)
        ):
            with self.workspace.banner.report_errors():
                file_format = choose_format(None, path)
                write_bytes(path, file_format.encode_text(write_analysis_report(report, file_format)))
                self.workspace.banner.show_message(f"Saved {path.name}.")

    def _paint_if_visible(self, draw: Callable[[OverlayPainter], None], painter: QPainter, view: Camera) -> None:
        if self.isVisible():
            theme, geometry = self.workspace.canvas_controller.style.theme, self.workspace.document.map.geometry
            draw(OverlayPainter(painter, view, theme, geometry))
