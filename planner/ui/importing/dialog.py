"""One dialog for every format: a live preview, and only the questions that the files leave open."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QProgressBar,
    QScrollArea,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from planner.io.importers.building import ImportResult, build_map, count_cells
from planner.io.importers.formats import parse_map_files
from planner.io.importers.geographic import could_be_degrees
from planner.io.importers.options import EARTH_RADIUS_MILES, ImportOptions
from planner.io.importers.parsed_map import ParsedMap
from planner.io.importers.reimport import merge_maps
from planner.io.importers.vocabulary import OFF_MAP
from planner.model.base import Point
from planner.model.hexgrid import Layout
from planner.model.map import Map
from planner.model.units import format_number
from planner.render.theme import DARK, LIGHT, Style
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.importing.encoding_choice import EncodingChoice
from planner.ui.importing.job_runner import JobRunner
from planner.ui.importing.layout_choice import LayoutChoice
from planner.ui.importing.numbering_choice import NumberingChoice
from planner.ui.importing.scale_choice import ScaleChoice
from planner.ui.importing.surface_choice import SurfaceChoice
from planner.ui.importing.word_table import WARNING_COLOUR, WordTable, create_terrain_class_combo_box
from planner.ui.widgets import create_label, resize_within_screen

_SIDE_WIDTH = 430
_PREVIEW_HEX_MILES, _PREVIEW_WIDTH_MILES = 6, 1000  # until the GM gives a scale

_create_label = partial(create_label, wrap=True)


def run_import_dialog(parent: QWidget, paths: Sequence[Path], current_map: Map | None = None) -> Map | None:
    """Return None if the GM cancels. To import again, pass `current_map`, whose options are reused."""
    dialog = ImportDialog(parent, paths, current_map)
    dialog.exec()
    dialog.deleteLater()
    return dialog.map


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget | None, paths: Sequence[Path], current_map: Map | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import the map again" if current_map else "Import a map")
        self.map: Map | None = None  # set once the GM accepts
        self._paths, self._current_map = paths, current_map
        self._parsed: ParsedMap | None = None
        self._result: ImportResult | None = None
        self._error = ""
        baseline = current_map.import_baseline if current_map else None
        self._aliases = dict(baseline.terrain_aliases) if baseline else {}
        self._background = baseline.background if baseline else None
        self._previous_encoding = baseline.encoding if baseline else None
        self.surface_choice: SurfaceChoice | None = None
        self.background_choice: QComboBox | None = None
        self.scale_choice: ScaleChoice | None = None
        self.layout_choice: LayoutChoice | None = None
        self.encoding_choice: EncodingChoice | None = None
        self.numbering_choice = NumberingChoice(current_map)

        self.title = _create_label(paths[0].name if len(paths) == 1 else f"{len(paths)} files", "title")
        self.summary = _create_label("Reading…")
        self.progress = QProgressBar(textVisible=False, maximum=100)
        self.error_label = _create_label("", "heading")
        self.preview = MapCanvas()
        self.word_table = WordTable()
        self.warnings_label = _create_label("")
        self.status = _create_label("")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.cancel_button = buttons.button(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.import_button.setDefault(True)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.import_button.setEnabled(False)
        self._build_layout(buttons)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.word_table.class_selected.connect(self._set_alias)
        self.numbering_choice.changed.connect(self._parse)
        self.preview.hovered.connect(self._show_hover_text)
        self._job_runner = JobRunner()
        self._job_runner.progressed.connect(lambda fraction: self.progress.setValue(round(fraction * 100)))
        self.finished.connect(self._job_runner.close)
        self._job_runner.failed.connect(self._on_failed)
        self._parse()

    def accept(self) -> None:
        if self._result and self.import_button.isEnabled():
            self.map = self._apply_scale(self._result.map)
            super().accept()

    def _build_layout(self, buttons: QDialogButtonBox) -> None:
        loading_layout = QVBoxLayout(loading_page := QWidget())
        loading_layout.addStretch(2)
        loading_layout.addWidget(self.progress)
        loading_layout.addWidget(self.error_label)
        loading_layout.setContentsMargins(240, 0, 240, 0)
        self.error_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        loading_layout.addStretch(3)

        self._questions = QVBoxLayout()
        self._hover_label = _create_label("")
        self._warnings_heading = _create_label("Left out or assumed", "heading")
        self._warnings_area = QScrollArea(widgetResizable=True)
        self._warnings_area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._warnings_area.setWidget(self.warnings_label)
        self._warnings_area.setFixedHeight(self.fontMetrics().lineSpacing() * 5 + 4)
        self.warnings_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        left, side = QVBoxLayout(), QVBoxLayout(panel := QWidget())
        left.addWidget(self.preview, 1)
        for widget in (self._hover_label, self._warnings_heading, self._warnings_area):
            left.addWidget(widget)
        panel.setFixedWidth(_SIDE_WIDTH)
        side.setContentsMargins(10, 0, 0, 0)
        side.addLayout(self._questions)
        side.addWidget(self.numbering_choice)
        side.addWidget(_create_label("What is each terrain? Click a row to change it.", "heading"))
        side.addWidget(self.word_table, 1)
        columns = QHBoxLayout(preview_page := QWidget())
        columns.setContentsMargins(0, 6, 0, 0)
        columns.addLayout(left, 1)
        columns.addWidget(panel)

        main_layout, footer = QVBoxLayout(self), QHBoxLayout()
        main_layout.setContentsMargins(16, 12, 16, 12)
        main_layout.addWidget(self.title)
        main_layout.addWidget(self.summary)
        self._pages = QStackedLayout()
        main_layout.addLayout(self._pages, 1)
        self._pages.addWidget(loading_page)
        self._pages.addWidget(preview_page)
        footer.addWidget(self.status, 1)
        footer.addWidget(buttons)
        main_layout.addLayout(footer)
        status_palette = self.status.palette()
        status_palette.setColor(QPalette.ColorRole.WindowText, WARNING_COLOUR)
        self.status.setPalette(status_palette)
        resize_within_screen(self, 1140, 760)

    def _parse(self) -> None:
        encoding = self.encoding_choice.encoding if self.encoding_choice else self._previous_encoding
        options = self.numbering_choice.apply_to(ImportOptions(layout=self._layout, encoding=encoding))
        self._parsed = None  # a build that started now would cancel the parsing
        self._job_runner.start(lambda: parse_map_files(self._paths, options), self._on_parsed)
        self.import_button.setEnabled(False)

    def _on_parsed(self, parsed: ParsedMap) -> None:
        """Add a control for each thing that the files leave open."""
        self._parsed, current_map = parsed, self._current_map
        if parsed.scale is None and not self.scale_choice:
            self.scale_choice = ScaleChoice(self.preview, parsed.is_hex_map)
            if current_map and not current_map.is_globe:
                self.scale_choice.amount.setEditText(repr(current_map.scale).removesuffix(".0"))
            if parsed.is_gis_data and could_be_degrees(parsed):
                self.surface_choice = SurfaceChoice(self.scale_choice, current_map)
                self.surface_choice.surface_changed.connect(self._rebuild)
                self.surface_choice.radius_changed.connect(self._refresh)
                self._add_question("Is this world a globe, or flat?", self.surface_choice)
            else:
                self._add_question("What is the scale?", self.scale_choice)
            self.scale_choice.changed.connect(self._refresh)
        if parsed.is_gis_data and not self.background_choice:
            self.background_choice = create_terrain_class_combo_box(self)
            self.background_choice.setAccessibleName("Uncovered ground")
            self.background_choice.activated.connect(self._on_background_selected)
            self._add_question("What is the ground that no shape covers?", self.background_choice)
        if parsed.is_hex_map and not parsed.layout and not self.layout_choice:
            self.layout_choice = LayoutChoice()
            if current_map and current_map.grid:
                self.layout_choice.buttons[current_map.grid.layout].setChecked(True)
            self.layout_choice.changed.connect(self._on_layout_changed)
            self._add_question("How do the hexes lie? Compare with your map's top left corner.", self.layout_choice)
        if parsed.code_pages and not self.encoding_choice:
            self.encoding_choice = EncodingChoice(next(iter(parsed.code_pages.values())))
            self.encoding_choice.changed.connect(self._parse)
            self._add_question("Do these words look right? If not, choose another encoding.", self.encoding_choice)
        if self.encoding_choice:
            self.encoding_choice.show_sample(parsed.non_ascii_words)
        self.numbering_choice.show_questions(parsed.hex_numbering)
        self._rebuild()

    def _on_layout_changed(self) -> None:
        if self.numbering_choice.depends_on_layout:
            self._parse()
        else:
            self._rebuild()

    @property
    def _layout(self) -> Layout | None:
        """The layout that the GM chose, now or at the last import."""
        if self.layout_choice:
            return self.layout_choice.selected_layout
        return self._current_map.grid.layout if self._current_map and self._current_map.grid else None

    def _add_question(self, question: str, control: QWidget) -> None:
        self._questions.addWidget(_create_label(question, "heading"))
        self._questions.addWidget(control)
        self._questions.addSpacing(12)

    def _on_background_selected(self) -> None:
        assert self.background_choice
        self._background = self.background_choice.currentData()
        self._rebuild()

    def _set_alias(self, word: str, terrain_class: str) -> None:
        self._aliases[word] = terrain_class
        self._rebuild()

    def _rebuild(self) -> None:
        """Build the map in the background. The scale does not affect building, and is applied afterwards."""
        parsed, current_map = self._parsed, self._current_map
        if parsed is None:
            return
        encoding = self.encoding_choice.encoding if self.encoding_choice else None
        layout = (self._layout or "even-q") if self.layout_choice else None
        options = self.numbering_choice.apply_to(ImportOptions(None, layout, dict(self._aliases), encoding))
        options = replace(
            options,
            scale=None if parsed.scale or self._is_globe else 1,
            planet_radius=EARTH_RADIUS_MILES if self._is_globe else None,
            background=self._background,
        )

        def build() -> ImportResult:
            result = build_map(parsed, options)
            if current_map:
                result.warnings[:0] = merge_maps(current_map, result.map).warnings
            return result

        self._job_runner.start(build, self._on_built)
        self.import_button.setEnabled(False)

    def _on_built(self, result: ImportResult) -> None:
        self._result, self._error = result, ""
        self.title.setText(result.map.name)
        self.word_table.set_words(result.words)
        if self.background_choice:
            default = "ocean" if result.parsed.has_land else None if result.uncovered_features else OFF_MAP
            self.background_choice.setCurrentIndex(self.background_choice.findData(self._background or default))
        self.warnings_label.setText("\n".join(f"•  {warning}" for warning in result.warnings))
        for widget in (self._warnings_area, self._warnings_heading):
            widget.setVisible(bool(result.warnings))
        self._pages.setCurrentIndex(1)
        self._refresh()

    def _on_failed(self, message: str) -> None:
        self._error = message
        if self._result:
            self._refresh()
            return
        self.summary.setText("This cannot be imported.")
        self.error_label.setText(message)
        self.progress.hide()
        self.import_button.hide()
        self.cancel_button.setText("Close")

    @property
    def _is_globe(self) -> bool:
        return self.surface_choice is not None and self.surface_choice.globe_button.isChecked()

    @property
    def _scale(self) -> float | None:
        if self.surface_choice and self._is_globe:
            return self.surface_choice.miles_per_degree
        return self.scale_choice.miles if self.scale_choice else self._result.parsed.scale if self._result else None

    def _apply_scale(self, world: Map) -> Map:
        min_x, _, max_x, _ = world.terrain_layer.bounds
        scale = self._scale or (_PREVIEW_HEX_MILES if world.grid else _PREVIEW_WIDTH_MILES / (max_x - min_x))
        return replace(
            world, scale=scale, import_baseline=world.import_baseline and replace(world.import_baseline, scale=scale)
        )

    def _format_status(self) -> str:
        """Return the error or the questions that prevent importing; otherwise an empty string."""
        assert self._result
        unknown_words, tasks = self._result.unknown_words, []
        if self.surface_choice and not self.surface_choice.is_answered:
            tasks.append("say whether the world is a globe or flat")
        elif self._scale is None:
            tasks.append("give the planet’s radius" if self._is_globe else "give the scale")
        if self._result.uncovered_features:
            tasks.append("say what the uncovered ground is")
        if self.layout_choice and not self.layout_choice.selected_layout:
            tasks.append("choose how the hexes lie")
        if self.numbering_choice.pending_task:
            tasks.append(self.numbering_choice.pending_task)
        if len(unknown_words) == 1:
            tasks.append(f"say what “{unknown_words[0].text[:40]}” is")
        elif unknown_words:
            tasks.append(f"say what {len(unknown_words)} terrain words mean")
        listed = " and ".join(filter(None, [", ".join(tasks[:-1]), *tasks[-1:]]))
        return self._error or (f"To go on, {listed}." if tasks else "")

    def _refresh(self) -> None:
        if not self._result:
            return
        world, has_scale = self._apply_scale(self._result.map), self._scale is not None
        is_dark = self.palette().window().color().lightness() < 128
        self.preview.set_style(Style(DARK if is_dark else LIGHT, legend=False, scale_bar=has_scale))
        has_same_bounds = (
            self.preview.map is not None and self.preview.map.terrain_layer.bounds == world.terrain_layer.bounds
        )
        self.preview.set_map(world, keep_view=has_same_bounds)
        self.summary.setText(_format_summary(self._result, self._scale))
        self.status.setText(missing := self._format_status())
        self.import_button.setEnabled(not missing and not self._job_runner.is_busy)
        self._show_hover_text(None)

    def _show_hover_text(self, point: Point | None) -> None:
        world = self.preview.map
        if point and world and (terrain := world.get_terrain(point)):
            self._hover_label.setText(f"{world.get_location_name(point)}  ·  {terrain.label}"[:90])
        else:
            self._hover_label.setText("Scroll to zoom, and drag to look around.")


def _format_summary(result: ImportResult, scale: float | None) -> str:
    parsed, places = result.parsed, result.map.places
    counts = {
        ("hex", "hexes") if parsed.is_hex_map else ("area", "areas"): count_cells(result.words),
        ("known place", "known places"): sum(place.is_known for place in places),
        ("undiscovered place", "undiscovered places"): sum(not (place.is_known or place.secret) for place in places),
        ("GM-only place", "GM-only places"): sum(place.secret for place in places),
        ("road", "roads"): parsed.line_counts["road"] + parsed.line_counts["trail"],
        ("river", "rivers"): parsed.line_counts["river"],
    }
    parts = [f"{count:,} {singular if count == 1 else plural}" for (singular, plural), count in counts.items() if count]
    if scale and result.map.is_globe:
        parts.append(f"a globe {format_number(360 * scale, 0)} miles around")
    elif scale:
        min_x, min_y, max_x, max_y = result.map.terrain_layer.bounds
        parts.append(
            f"{format_number((max_x - min_x) * scale, 0)} by {format_number((max_y - min_y) * scale, 0)} miles"
        )
    return "  ·  ".join([parsed.format[0].upper() + parsed.format[1:], *parts])
