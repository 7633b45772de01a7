"""The list of a party's members and vehicles."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from planner.model.party import Member, Party, Vehicle, VehicleKind
from planner.model.units import format_number
from planner.rules.games import get_game_class
from planner.rules.rule_set import RuleSet
from planner.ui.icons import get_icon

_ICONS: dict[VehicleKind, str] = {
    "cart": "dolly",
    "wagon": "caravan",
    "ship": "sail-boat",
    "barge": "ferry",
    "train": "train",
    "skyship": "airballoon",
    "carpet": "rug",
}


def get_traveler_icon(traveler: Member | Vehicle) -> QIcon:
    if isinstance(traveler, Vehicle):
        return get_icon(_ICONS[traveler.kind])
    return get_icon("account" if not traveler.animal else "bird" if traveler.flies else "horse-variant")


class TravelerList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setIconSize(QSize(22, 22))
        self.setAccessibleName("Members and vehicles")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._travelers: list[Member | Vehicle] = []

    @property
    def selected_traveler(self) -> Member | Vehicle | None:
        return self._travelers[self.currentRow()] if self.currentRow() >= 0 else None

    def show_party(self, party: Party, rules: RuleSet) -> None:
        """Update the rows in place, preserving the selection and the scroll position."""
        self._travelers = [*party.members, *party.vehicles]
        row_index = min(max(self.currentRow(), 0), len(self._travelers) - 1)
        riders_by_carrier: dict[str, list[str]] = {}
        for member in party.members:
            riders_by_carrier.setdefault((member.rides or "").casefold(), []).append(member.name)
        with QSignalBlocker(self):
            while self.count() > len(self._travelers):
                self.takeItem(self.count() - 1)
            for index, traveler in enumerate(self._travelers):
                item = self.item(index) or QListWidgetItem(self)
                role = _describe_role(traveler, riders_by_carrier.get(traveler.name.casefold(), []), rules)
                item.setText(f"{traveler.name}\n{role}")
                item.setIcon(get_traveler_icon(traveler))
                item.setSizeHint(QSize(0, self.fontMetrics().height() * 2 + 8))
            self.setCurrentRow(row_index)


def _describe_role(traveler: Member | Vehicle, rider_names: list[str], rules: RuleSet) -> str:
    parts = [f"carries {', '.join(rider_names)}"] if rider_names else []
    if isinstance(traveler, Vehicle):
        parts = [traveler.kind, *parts, *([f"at {traveler.at}"] if traveler.at else [])]
    elif traveler.rides:
        parts.insert(0, f"rides {traveler.rides}")
    else:
        parts = parts or ["pack animal" if traveler.animal else "walks"]
        speed = traveler.stats.get(get_game_class(rules).STAT)
        parts.append(
            "default speed" if speed is None else get_game_class(rules).STAT_TEXT.format(format_number(float(speed)))
        )
    if traveler.strain:
        parts.append(f"{format_number(traveler.strain)} {rules.strain_name}")
    return " · ".join(parts)
