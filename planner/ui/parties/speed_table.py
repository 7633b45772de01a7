"""The party's speed on each of the map's terrains, and the member who limits it."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from planner.errors import PlannerError
from planner.model.party import Party
from planner.model.terrain import Terrain
from planner.model.units import Units, format_number
from planner.rules.modes import Mode
from planner.rules.speeds import SpeedTableRow, build_speed_table, get_model_with_own_transports
from planner.simulation.paces import list_usable_paces
from planner.ui.controls import create_row
from planner.ui.document import Document
from planner.ui.editing.swatches import create_line_icon, create_terrain_icon
from planner.ui.widgets import ValueComboBox, create_label, escape_tooltip

_SWATCH_PIXELS = 20
_NUMERIC_COLUMNS = (1, 2, 3)
_VESSEL_ROW_NAMES = frozendict({0: "Under way", 1: "Downstream", -1: "Upstream"})  # by flow


class SpeedTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.mode_box, self.pace_box, self.table = ValueComboBox(), ValueComboBox(), QTreeWidget()
        self.explanation_label, self.remarks_label = create_label(wrap=True), create_label(role="muted", wrap=True)
        self._selections: dict[ValueComboBox, str] = {}  # the GM's selections, kept while they remain options
        for combo_box, name in ((self.mode_box, "Way of travel"), (self.pace_box, "Pace")):
            combo_box.setAccessibleName(name)
            combo_box.setMaximumWidth(190)
            combo_box.activated.connect(lambda _, combo_box=combo_box: self._on_option_selected(combo_box))
        self.table.setRootIsDecorated(False)
        self.table.setIconSize(QSize(_SWATCH_PIXELS, _SWATCH_PIXELS))
        self.table.setAccessibleName("Speed on each terrain")
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setMinimumSectionSize(44)
        self.table.header().setMaximumSectionSize(170)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.currentItemChanged.connect(self._show_explanation)
        self.explanation_label.setMinimumHeight(self.fontMetrics().height() * 2 + 2)
        self.explanation_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(create_row(create_label("Speed", "heading"), None, self.mode_box, self.pace_box))
        for widget in (self.table, self.explanation_label, self.remarks_label):
            layout.addWidget(widget)

    def show_party(self, document: Document, party: Party) -> None:
        """Show the speeds of `party` under the current trip's conditions, in the season of its departure."""
        self._document, self._party = document, party
        campaign, trip = document.campaign, document.trip
        conditions = replace(trip.conditions, season=document.season)
        row_index = max(0, self.table.currentIndex().row())
        with QSignalBlocker(self.table):
            self.table.clear()
        units = campaign.units
        self.table.setHeaderLabels(["Terrain", "TE", units.speed_unit, f"{units} a day", "  Held back by"])
        try:
            travel_model = get_model_with_own_transports(document.rules, party, conditions)
            paces = [pace for pace in travel_model.rules.paces if pace in list_usable_paces(travel_model)]
        except PlannerError as error:
            self.explanation_label.setText(str(error))
            self.remarks_label.hide()
            return
        modes = {
            _format_mode_title(mode): mode for mode in sorted(travel_model.modes, key=lambda mode: not mode.is_wheeled)
        }
        mode = modes[self._populate_options(self.mode_box, [*modes], next(iter(modes)))]
        self.mode_box.setVisible(len(modes) > 1)
        pace = self._populate_options(self.pace_box, paces, trip.pace if trip.pace in paces else "normal")
        terrains = dict.fromkeys(campaign.map.terrain_layer.terrains) or [Terrain(te=te) for te in range(6)]
        self.table.addTopLevelItems(
            [
                self._build_item(table_row, mode, units)
                for table_row in build_speed_table(travel_model, mode, pace, terrains)
            ]
        )
        self.table.setCurrentIndex(self.table.model().index(min(row_index, self.table.topLevelItemCount() - 1), 0))
        self.remarks_label.setText("\n".join(remark[:300] for remark in travel_model.get_remarks()[:3]))
        self.remarks_label.setVisible(bool(self.remarks_label.text()))

    def _on_option_selected(self, combo_box: ValueComboBox) -> None:
        self._selections[combo_box] = combo_box.value
        self.show_party(self._document, self._party)

    def _populate_options(self, combo_box: ValueComboBox, names: list[str], default: str) -> str:
        selected = previous if (previous := self._selections.get(combo_box, default)) in names else default
        combo_box.set_options((name[0].upper() + name[1:], name) for name in names)
        combo_box.set_value(selected)
        return selected

    def _build_item(self, table_row: SpeedTableRow, mode: Mode, units: Units) -> QTreeWidgetItem:
        rate, terrain, road_kind = table_row.rate, table_row.terrain, table_row.road_kind
        name = _VESSEL_ROW_NAMES[table_row.flow] if mode.is_vessel else road_kind or terrain.label
        item = QTreeWidgetItem(
            [
                name[0].upper() + name[1:],
                "" if terrain.is_water else str(table_row.te),
                format_number(rate.mph * units.per_mile) if rate.mph else "–",
                format_number(table_row.day_miles * units.per_mile, 1) if table_row.day_miles else "",
                f"  {rate.limiting_member}".rstrip(),
            ]
        )
        if not mode.is_vessel:
            item.setIcon(
                0,
                create_line_icon(road_kind, self, _SWATCH_PIXELS)
                if road_kind
                else create_terrain_icon(terrain, self, _SWATCH_PIXELS),
            )
        for column in _NUMERIC_COLUMNS:
            for row_item in (item, self.table.headerItem()):
                row_item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        speed_text = Units.MILES.format_speed(rate.mph)
        total_suffix = f" = {speed_text}" if rate.mph and not rate.explanation.endswith(speed_text) else ""
        item.setData(
            0, Qt.ItemDataRole.UserRole, ". ".join([rate.explanation + total_suffix, *rate.remarks])[:400] + "."
        )
        item.setToolTip(4, escape_tooltip(rate.limiting_member))
        return item

    def _show_explanation(self, item: QTreeWidgetItem | None) -> None:
        self.explanation_label.setText(item.data(0, Qt.ItemDataRole.UserRole) if item else "")


def _format_mode_title(mode: Mode) -> str:
    if mode.vehicles:
        return f"{'with' if mode.is_wheeled else 'aboard'} {mode.label}"
    return {"ground": "over land", "flight": "flying"}.get(mode.transport, mode.transport)
