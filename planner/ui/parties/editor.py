"""The party editor: a party selector, the list of travelers, the selected traveler's sheet, and the speed table."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QPushButton

from planner.editing import parties
from planner.io.party_file import load_party, load_preset_parties, load_roster, save_party
from planner.model.party import DEFAULT_PARTY, Member, Party, Vehicle
from planner.rules.games import get_game_class
from planner.rules.sheets import replace_field
from planner.ui.controls import create_row
from planner.ui.parties.live_dialog import LiveDialog
from planner.ui.parties.sheet import TravelerSheet
from planner.ui.parties.speed_table import SpeedTable
from planner.ui.parties.traveler_list import TravelerList, get_traveler_icon
from planner.ui.widgets import ValueComboBox, create_label, escape_mnemonics, set_properties
from planner.ui.workspace import Workspace

_FILE_FILTER = "Party file (*.toml)"


class PartyEditor(LiveDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Parties")
        self._party_index = 0
        self.party_box, self.name_edit = (
            ValueComboBox(),
            set_properties(QLineEdit(maxLength=200), accessibleName="The party’s name"),
        )
        self.traveler_list, self.sheet, self.speed_table = TravelerList(), TravelerSheet(), SpeedTable()
        self.new_button = self._create_menu_button("&New", "plus", self._populate_new_menu)
        self.delete_button = self.create_button("Delete", self._delete_party)
        self.assign_button = self.create_button("&Take on this trip", self._assign_party_to_trip, "map-marker-path")
        self.add_button = self._create_menu_button("&Add", "account-plus", self._populate_add_menu)
        self.copy_button, self.remove_button = (
            self.create_button("&Copy", self._copy_traveler),
            self.create_button("&Remove", self._remove_traveler),
        )
        self.save_button = self.create_button("&Save as a file…", self._save_party)
        self._build_layout()
        self.party_box.activated.connect(self._select_party)
        self.name_edit.textEdited.connect(lambda: self.run_handler(self._rename_party))
        self.name_edit.editingFinished.connect(lambda: self.name_edit.setText(self.party.name))
        self.traveler_list.currentRowChanged.connect(self._show_sheet)
        self.sheet.edited.connect(self._on_sheet_edited)

    @property
    def party(self) -> Party:
        parties = self.document.campaign.parties
        return parties[min(self._party_index, len(parties) - 1)]

    def activate(self) -> None:
        campaign = self.document.campaign
        self._party_index = campaign.parties.index(campaign.get_party(self.document.trip))
        super().activate()

    def refresh(self) -> None:
        campaign, party = self.document.campaign, self.party
        self.party_box.set_options((other.name, other.name) for other in campaign.parties)
        self.party_box.set_value(party.name)
        if self.name_edit.text().strip() != party.name:
            self.name_edit.setText(party.name)
        self.delete_button.setEnabled(len(campaign.parties) > 1)
        is_on_trip = campaign.get_party(self.document.trip) == party
        self.assign_button.setEnabled(not is_on_trip)
        self.assign_button.setText("On this trip" if is_on_trip else "&Take on this trip")
        self.traveler_list.show_party(party, self.document.rules)
        self.speed_table.show_party(self.document, party)
        self._show_sheet()

    def _build_layout(self) -> None:
        self.party_box.setAccessibleName("Party")
        self.party_box.setMinimumWidth(200)
        self.party_box.setMaximumWidth(320)
        self.content_layout.addLayout(
            create_row(
                create_label("Party", "muted"),
                self.party_box,
                self.new_button,
                self.delete_button,
                self.save_button,
                None,
                self.assign_button,
            )
        )
        grid_layout = QGridLayout()
        grid_layout.setContentsMargins(0, 8, 0, 0)
        grid_layout.setHorizontalSpacing(14)
        grid_layout.addLayout(create_row(create_label("Name", "muted"), self.name_edit), 0, 0)
        grid_layout.addWidget(self.traveler_list, 1, 0)
        grid_layout.addLayout(create_row(self.add_button, self.copy_button, self.remove_button), 2, 0)
        grid_layout.addWidget(self.sheet, 0, 1, 3, 1)
        grid_layout.addWidget(self.speed_table, 0, 2, 3, 1)
        for column, width in enumerate((260, 340, 430)):
            grid_layout.setColumnStretch(column, width)
            grid_layout.setColumnMinimumWidth(column, width - 40)
        self.content_layout.addLayout(grid_layout, 1)
        self.resize(1100, 600)

    def _create_menu_button(self, text: str, icon_name: str, populate: Callable[[QMenu], None]) -> QPushButton:
        button, menu = self.create_button(text, icon_name=icon_name), QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: populate(menu))
        button.setMenu(menu)
        return button

    # Parties

    def _populate_new_menu(self, menu: QMenu) -> None:
        def add_action(text: str, handler: Callable[[], object]) -> None:
            menu.addAction(escape_mnemonics(text), lambda: self.run_handler(handler))

        add_action("One traveller", partial(self._add_party, Party("New party", load_roster().members[:1])))
        for party in (DEFAULT_PARTY, *load_preset_parties()):
            add_action(party.name, partial(self._add_party, party))
        menu.addSeparator()
        add_action("A copy of this party", partial(self._add_party, self.party))
        add_action("From a party file…", self._load_party)

    def _add_party(self, party: Party) -> None:
        campaign = parties.add_party(self.document.campaign, party)
        self._party_index = len(campaign.parties) - 1
        self.document.edit("Add a party", campaign)
        self.traveler_list.setCurrentRow(0)
        self.name_edit.setFocus()
        self.name_edit.selectAll()

    def _load_party(self) -> None:
        for path in self.workspace.files.choose_open_paths("Open a party file", _FILE_FILTER):
            self._add_party(load_party(path))

    def _save_party(self) -> None:
        if path := self.workspace.files.choose_save_path("Save the party", f"{self.party.name}.toml", _FILE_FILTER):
            save_party(self.party, path)
            self.show_message(f"Saved {path.name}.")

    def _select_party(self, index: int) -> None:
        self._party_index = index
        self.show_message("")
        self.refresh()
        self.traveler_list.setCurrentRow(0)

    def _rename_party(self) -> None:
        campaign = parties.rename_party(self.document.campaign, self.party, self.name_edit.text())
        self.document.edit("Rename the party", campaign, gesture=(self.name_edit, self._party_index))

    def _delete_party(self) -> None:
        self.document.edit("Delete a party", parties.remove_party(self.document.campaign, self.party))

    def _assign_party_to_trip(self) -> None:
        self.document.edit_trip("Change the party", replace(self.document.trip, party=self.party.name))

    # Members and vehicles

    def _populate_add_menu(self, menu: QMenu) -> None:
        uses_mph = get_game_class(self.document.rules).VEHICLE_STAT == "mph"
        vehicles = load_roster().vehicles
        groups: Iterable[Iterable[Member | Vehicle]] = (
            load_roster().members,
            [vehicle for vehicle in vehicles if vehicle.mph is None],
            [vehicle for vehicle in vehicles if vehicle.mph and uses_mph],
        )
        for group in groups:
            menu.addSeparator()
            for traveler in group:
                menu.addAction(
                    get_traveler_icon(traveler),
                    traveler.name,
                    partial(self.run_handler, partial(self._add_traveler, traveler)),
                )

    def _add_traveler(self, traveler: Member | Vehicle) -> None:
        campaign, name = parties.add_traveler(self.document.campaign, self.party, traveler)
        self.document.edit(f"Add {name}", campaign)
        self.traveler_list.setCurrentRow([*self.party.by_name].index(name.casefold()))

    def _copy_traveler(self) -> None:
        if traveler := self.traveler_list.selected_traveler:
            self._add_traveler(traveler)

    def _remove_traveler(self) -> None:
        if traveler := self.traveler_list.selected_traveler:
            self.document.edit(
                f"Remove {traveler.name}", parties.remove_traveler(self.document.campaign, self.party, traveler)
            )

    def _show_sheet(self) -> None:
        if traveler := self.traveler_list.selected_traveler:
            self.sheet.show_traveler(self.document.campaign, self.party, traveler)

    def _on_sheet_edited(self, sheet: object, field_name: str) -> None:
        if not (original := self.traveler_list.selected_traveler):
            return
        with self.report_errors():
            edited = replace_field(original, field_name, getattr(sheet, field_name))
            campaign = parties.update_traveler(self.document.campaign, self.party, original, edited)
            self.document.edit(
                "Edit the party", campaign, gesture=(self._party_index, self.traveler_list.currentRow(), field_name)
            )
        if field_name != "name":  # a rejected name may be a prefix of a valid one
            self._show_sheet()
