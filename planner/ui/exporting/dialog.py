"""The export dialog: audience, format and options, a live preview, and the places that a players' copy shows."""

from collections.abc import Callable
from dataclasses import fields, replace

from PySide6.QtCore import QLocale, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QRadioButton,
    QVBoxLayout,
)

from planner.errors import PlannerError
from planner.export.formats import FORMATS, ExportFormat
from planner.export.formatter import ItineraryFormatter
from planner.export.journal import build_journal_formatter
from planner.export.options import Detail, ExportOptions
from planner.export.players import RedactedItinerary, find_disclosure_warnings, redact_itinerary
from planner.io.disk import write_bytes
from planner.render.paper.documents import encode_document
from planner.render.paper.pages import PageLayout
from planner.render.paper.trip_map import format_image_scale, render_map_image
from planner.ui.banner import ButtonSpec, ErrorMessage
from planner.ui.exporting.picture_choice import PictureChoice
from planner.ui.exporting.place_list import PlaceList
from planner.ui.exporting.preview import ExportPreview, PreviewPane, build_preview
from planner.ui.forms import Form
from planner.ui.icons import get_icon
from planner.ui.planning import PlanningQuery
from planner.ui.task_runner import TaskRunner
from planner.ui.widgets import create_label, set_properties
from planner.ui.workspace import Workspace
lazy from planner.ui.exporting.printing import print_pages

_FORMAT_DESCRIPTIONS = {  # icon name, description
    "pdf": ("file-document-outline", "The sheet to print and run the trip from."),
    "html": ("web", "One file that opens in any browser, on a phone too. It holds what these pages do."),
    "png": ("image-outline", "The map alone, for a virtual tabletop."),
    "md": ("language-markdown-outline", "A note for Obsidian, or any other notes program."),
    "discord": ("forum-outline", "Short enough for one message."),
    "csv": ("table", "A CSV file for Excel and its like."),
    "table": ("text", "Columns, for a font of even width."),
    "json": ("code-json", "For scripts: in miles, and unrounded."),
}
_OPTION_CHOICES = {
    "detail": [("Directions only", "directions"), ("Day by day", "days"), ("Every hour", "hours")],
    "paper": [("A4", "a4"), ("Letter", "letter")],
    "area": [("Around the route", "route"), ("The whole map", "whole")],
}


class ExportDialog(QDialog):
    """One instance lives as long as the main window, so the GM's choices persist between exports."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace, self.worker = workspace, TaskRunner(self)
        self.preview: ExportPreview | None = None
        self._redaction_query = PlanningQuery(workspace.plan_controller)
        self._redaction_query.finished.connect(self._on_redacted)
        self._is_journal = self._is_exporting = False
        self.preview_pane = PreviewPane()
        self.gm_button, self.players_button = (
            set_properties(QRadioButton("The &GM"), checked=True),
            QRadioButton("The p&layers"),
        )
        self.format_list = set_properties(QListWidget(), iconSize=QSize(20, 20), accessibleName="Format")
        self.form = Form(
            _get_locale_options(), [field.name for field in fields(ExportOptions)], choices=_OPTION_CHOICES
        )
        self.audience_label, self.description_label = (
            create_label(role="muted", wrap=True),
            create_label(role="muted", wrap=True),
        )
        self.warning_label = create_label(role="problem", wrap=True)
        self.error_message = ErrorMessage(workspace.banner)
        self.status_label = create_label(role="muted")
        self.copy_button, self.print_button = QPushButton("&Copy"), QPushButton("&Print…")
        self.save_button = QPushButton("&Save…", default=True)
        self.place_list = PlaceList(workspace.document, workspace.plan_controller)
        self.picture_choice = PictureChoice(workspace.document)
        self.undo_button = set_properties(QPushButton(get_icon("undo"), "Undo"), autoDefault=False)
        self.undo_button.setShortcut(QKeySequence.StandardKey.Undo)
        self._edit_count = 0  # edits made since the dialog opened; it undoes no others
        self._other_detail: Detail = "directions"  # that of the audience which is not selected
        self._build_layout()

        self.players_button.toggled.connect(self._on_audience_changed)
        self.format_list.currentRowChanged.connect(self._request_preview)
        self.form.edited.connect(self._request_preview)
        workspace.plan_controller.changed.connect(self._request_preview)
        workspace.document.changed.connect(self._request_preview)  # a preview from before a tick must not be saved
        for signal in (self.place_list.edited, self.picture_choice.edited):
            signal.connect(lambda: self._set_edit_count(self._edit_count + 1))
        self.error_message.button.clicked.connect(self.reject)  # the remedy is in the main window
        self.undo_button.clicked.connect(self._undo_edit)
        self.copy_button.clicked.connect(self._copy_to_clipboard)
        self.print_button.clicked.connect(self._print_pages)
        self.save_button.clicked.connect(self._save_file)

    @property
    def output_format(self) -> ExportFormat:
        return [*FORMATS.values()][self.format_list.currentRow()]

    def start_export(self, *, is_journal: bool = False, is_printing: bool = False) -> None:
        self._is_journal = is_journal
        self.setWindowTitle("Export the travel journal" if is_journal else "Print" if is_printing else "Export")
        for row, output_format in enumerate(FORMATS.values()):
            self.format_list.item(row).setHidden(is_journal and not output_format.supports_journal)
        if is_printing or self.format_list.currentItem().isHidden():
            self.format_list.setCurrentRow(0)
        (self.print_button if is_printing else self.save_button).setDefault(True)
        self.format_list.setFixedHeight(self.format_list.count() * self.format_list.sizeHintForRow(0) + 6)
        self.preview_pane.show_message("Working out the route…")
        self._set_edit_count(0)
        self.open()
        self.format_list.setFocus()
        self._request_preview()

    def _build_layout(self) -> None:
        for output_format in FORMATS.values():
            item = QListWidgetItem(
                get_icon(_FORMAT_DESCRIPTIONS[output_format.name][0]), output_format.title, self.format_list
            )
            item.setSizeHint(QSize(0, 27))
        self.format_list.setCurrentRow(0)
        self.save_button.setProperty("role", "primary")
        close_button = QPushButton("Close")
        close_button.clicked.connect(self.reject)

        audience_row, group = QHBoxLayout(), QButtonGroup(self)
        for button in (self.gm_button, self.players_button):
            audience_row.addWidget(button)
            group.addButton(button)
        options_column = QVBoxLayout()
        options_column.addWidget(create_label("A copy for", "heading"))
        options_column.addLayout(audience_row)
        options_column.addWidget(self.audience_label)
        options_column.addSpacing(6)
        options_column.addWidget(create_label("As", "heading"))
        for widget in (self.format_list, self.description_label, self.form):
            widget.setFixedWidth(270)
            options_column.addWidget(widget)
        self.audience_label.setFixedSize(270, 3 * self.audience_label.fontMetrics().lineSpacing() + 2)
        self.audience_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        options_column.addStretch()
        preview_column = QVBoxLayout()
        preview_column.addWidget(self.error_message)
        preview_column.addWidget(self.warning_label)
        preview_column.addWidget(self.preview_pane, 1)
        columns = QHBoxLayout()
        columns.setSpacing(16)
        columns.addLayout(options_column)
        columns.addLayout(preview_column, 1)
        disclosure_column = QVBoxLayout()
        for disclosure_widget, stretch in ((self.picture_choice, 0), (self.place_list, 1)):
            disclosure_widget.setFixedWidth(310)
            disclosure_column.addWidget(disclosure_widget, stretch)
        columns.addLayout(disclosure_column)
        button_row = QHBoxLayout()
        button_row.addWidget(self.status_label, 1)
        for action_button in (self.undo_button, self.copy_button, self.print_button, self.save_button, close_button):
            button_row.addWidget(action_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.addLayout(columns, 1)
        layout.addSpacing(10)
        layout.addLayout(button_row)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1280, 900)))

    def _set_edit_count(self, edit_count: int) -> None:
        self._edit_count = edit_count
        self.undo_button.setVisible(edit_count > 0)
        self.undo_button.setToolTip(f"Undo: {self._workspace.document.undo_stack.undoText()}")

    def _undo_edit(self) -> None:
        self._workspace.document.undo_stack.undo()
        self._set_edit_count(self._edit_count - 1)

    def _on_audience_changed(self) -> None:
        """Each audience keeps its own level of detail."""
        options = self.form.value
        self.form.set_value(replace(options, detail=self._other_detail))
        self._other_detail = options.detail
        self._request_preview()

    # The preview

    def _request_preview(self) -> None:
        if not self.isVisible() or self._is_exporting:
            return
        output_format, planning = self.output_format, self._workspace.plan_controller
        for row, field in enumerate(fields(ExportOptions)):
            self.form.form_layout.setRowVisible(
                row, field.name in output_format.option_names and not (self._is_journal and row == 0)
            )
        self.description_label.setText(_FORMAT_DESCRIPTIONS[output_format.name][1])
        self.audience_label.setText(
            "Leaves out your notes, danger, odds, encounters, hidden land and all that is GM only or undiscovered."
            if self.players_button.isChecked()
            else "Holds your notes, secrets, odds and encounters. Not for the players' eyes."
        )
        self.place_list.setVisible(self.players_button.isChecked())
        has_picture = bool(self._workspace.document.map.picture) and "area" in output_format.option_names
        self.picture_choice.setVisible(self.players_button.isChecked() and has_picture)
        self._redaction_query.cancel()
        self.worker.cancel()
        self._update_controls(None, "Preparing the preview…")
        if not (self._is_journal or (planning.is_up_to_date and planning.plan)):
            if planning.is_up_to_date:
                self.preview_pane.show_message(planning.error_message)
            return
        document, for_players = self._workspace.document, self.players_button.isChecked()
        campaign, trip, plan = document.campaign, document.trip, planning.plan
        if self._is_journal or not plan:
            self._render_preview(
                lambda: RedactedItinerary(
                    build_journal_formatter(campaign, trip, for_players=for_players),
                    find_disclosure_warnings(campaign, trip) if for_players else [],
                )
            )
        elif for_players:
            self._redaction_query.submit(redact_itinerary, campaign, plan.itinerary)
        else:
            self._render_preview(lambda: RedactedItinerary(ItineraryFormatter(campaign, plan.itinerary), []))

    def _on_redacted(self, result: RedactedItinerary | PlannerError) -> None:
        if isinstance(result, PlannerError):
            self._on_preview_failed(result)
        else:
            self._render_preview(lambda: result)

    def _render_preview(self, build_formatter: Callable[[], RedactedItinerary]) -> None:
        output_format, options = self.output_format, self.form.value
        self.worker.submit(
            lambda: build_preview(*build_formatter(), output_format, options),
            self._on_preview_ready,
            self._on_preview_failed,
        )

    def _on_preview_ready(self, preview: ExportPreview) -> None:
        content = preview.content
        self.preview_pane.show_content(content, wrap=self.output_format.name == "discord")
        if isinstance(content, str):
            size_text = f"{len(content):,} characters"
        elif isinstance(content, PageLayout):
            size_text = (
                f"{len(content):,} {'page' if len(content) == 1 else 'pages'}"
                if self.output_format.name == "pdf"
                else ""
            )
        else:
            size_text = format_image_scale(preview.formatter, self.form.value)
        self._update_controls(preview, size_text)

    def _on_preview_failed(self, error: PlannerError) -> None:
        self.preview_pane.show_message("There is nothing to export.")
        self._update_controls(None, "", error)

    def _update_controls(self, preview: ExportPreview | None, status: str, error: PlannerError | None = None) -> None:
        """Update the labels and buttons. Output is disabled until `preview` matches the current choices."""
        self.preview, content = preview, preview and preview.content
        self.status_label.setText(status)
        self.error_message.set_error(error)
        self.warning_label.setText("\n".join(preview.warnings if preview else ()))
        self.warning_label.setVisible(bool(self.warning_label.text()))
        self.preview_pane.set_stale(preview is None)
        self.save_button.setEnabled(preview is not None)
        self.print_button.setEnabled(isinstance(content, PageLayout))
        self.copy_button.setEnabled(preview is not None and not isinstance(content, PageLayout))

    # Button handlers

    def _copy_to_clipboard(self) -> None:
        assert self.preview
        formatter, options = self.preview.formatter, self.form.value
        if isinstance(self.preview.content, str):
            QGuiApplication.clipboard().setText(self.preview.content)
            self._finish_export("Copied.")
        else:
            self._run_export(lambda: render_map_image(formatter, options), self._on_image_rendered)

    def _on_image_rendered(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._finish_export("Copied.")

    def _print_pages(self) -> None:
        assert self.preview and isinstance(self.preview.content, PageLayout)
        try:
            if print_pages(self.preview.content, self):
                self._finish_export("Sent to the printer.")
        except PlannerError as error:
            self._on_export_failed(error)

    def _save_file(self) -> None:
        assert self.preview
        output_format, formatter, options = self.output_format, self.preview.formatter, self.form.value
        title = f"{formatter.title[:80]} journal" if formatter.is_journal else formatter.title[:80]
        name = f"{title} ({'players' if formatter.for_players else 'GM'})"
        path = self._workspace.files.choose_save_path(
            "Export", name + output_format.suffix, f"{output_format.title} (*{output_format.suffix})"
        )
        if path:
            open_button = "Open it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))
            self._run_export(
                lambda: write_bytes(path, encode_document(output_format, formatter, options)),
                lambda _: self._finish_export(f"Saved {path.name}.", open_button),
            )

    def _run_export[T](self, job: Callable[[], T], on_finished: Callable[[T], None]) -> None:
        """Run `job` with the dialog disabled; otherwise a new preview request could supersede it."""
        self._set_exporting(True)
        self.status_label.setText("Exporting…")
        self.worker.submit(job, on_finished, self._on_export_failed)

    def _set_exporting(self, is_exporting: bool) -> None:
        self._is_exporting = is_exporting
        self.setEnabled(not is_exporting)

    def _on_export_failed(self, error: PlannerError) -> None:
        self._set_exporting(False)
        self._update_controls(self.preview, "", error)
        self.open()

    def _finish_export(self, message: str, button: ButtonSpec | None = None) -> None:
        self._set_exporting(False)
        self.accept()
        self._workspace.banner.show_message(message, button=button)


def _get_locale_options() -> ExportOptions:
    locale = QLocale()
    uses_letter_paper = locale.territory() in (
        QLocale.Country.UnitedStates,
        QLocale.Country.Canada,
        QLocale.Country.Mexico,
    )
    return ExportOptions(paper="letter" if uses_letter_paper else "a4", decimal_comma=locale.decimalPoint() == ",")
