"""The house rules window: the parameters of the active rules, by section."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget

from planner.errors import InvalidInputError
from planner.io.rules_file import load_rules, save_rules
from planner.rules import switching
from planner.rules.parameters import RuleParameter
from planner.ui.controls import create_row
from planner.ui.house_rules.parameter_list import ParameterList
from planner.ui.parties.live_dialog import LiveDialog
from planner.ui.widgets import ValueComboBox, create_label, set_properties
from planner.ui.workspace import Workspace

_FILE_FILTER = "Rules file (*.toml)"
_OVERRIDES_TITLE = "Changed by you"


class HouseRulesWindow(LiveDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "House rules")
        self.rules_box, self.section_list, self.parameter_list = ValueComboBox(), QListWidget(), ParameterList()
        self.search_edit = set_properties(
            QLineEdit(placeholderText="Find a rule", clearButtonEnabled=True), accessibleName="Find"
        )
        self.load_button = self.create_button("&Load a rules file…", self._load_file)
        self.save_button = self.create_button("&Save as a rules file…", self._save_file)
        self.remove_file_button = self.create_button("&Forget this file", self._remove_file)
        self.reset_all_button = self.create_button(
            "&Reset all", lambda: self._reset_parameters([*self._get_overrides()]), "restore"
        )
        self._section_titles: list[str] = []
        self._build_layout()
        self.rules_box.activated.connect(lambda: self.run_handler(self._switch_rules))
        self.search_edit.textChanged.connect(self._show_parameters)
        self.section_list.currentRowChanged.connect(self._show_section)
        self.section_list.clicked.connect(self.search_edit.clear)
        self.parameter_list.edited.connect(
            lambda key, text: self.run_handler(lambda: self._override_parameter(key, text))
        )
        self.parameter_list.reset_requested.connect(lambda key: self.run_handler(lambda: self._reset_parameters([key])))

    def refresh(self) -> None:
        campaign, overrides = self.document.campaign, self._get_overrides()
        self.rules_box.set_options(switching.list_available_rules(campaign))
        self.rules_box.set_value(campaign.rules)
        self.remove_file_button.setVisible(any(file.name == campaign.rules for file in campaign.house_rules.files))
        self.reset_all_button.setEnabled(bool(overrides))
        titles = [
            _OVERRIDES_TITLE,
            *dict.fromkeys(parameter.section for parameter in self.document.rules.parameters.values()),
        ]
        with QSignalBlocker(self.section_list):
            if titles != self._section_titles:
                self._section_titles = titles
                self.section_list.clear()
                self.section_list.addItems(titles)
                self.section_list.setCurrentRow(1)
            for row_index, title in enumerate(titles):
                override_count = sum(title in (_OVERRIDES_TITLE, parameter.section) for parameter in overrides.values())
                item, font = self.section_list.item(row_index), self.font()
                font.setBold(override_count > 0)
                item.setFont(font)
                item.setText(f"{title} ({override_count})" if override_count else title)
        self._show_parameters()

    def _build_layout(self) -> None:
        self.rules_box.setAccessibleName("Rules")
        self.rules_box.setMaximumWidth(240)
        self.section_list.setAccessibleName("Sections")
        self.section_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.section_list.setSpacing(3)
        for widget in (self.search_edit, self.section_list):
            widget.setFixedWidth(320)
        legend_label = create_label(
            "Book: as printed.  Site: the game’s web pages.  House: ours, where the book is silent.", "muted"
        )
        body_layout = QHBoxLayout()
        body_layout.addWidget(self.section_list)
        body_layout.addWidget(self.parameter_list, 1)
        self.content_layout.addLayout(
            create_row(
                create_label("Rules", "muted"),
                self.rules_box,
                self.load_button,
                self.save_button,
                self.remove_file_button,
                None,
                self.reset_all_button,
            )
        )
        self.content_layout.addSpacing(6)
        self.content_layout.addLayout(create_row(self.search_edit, legend_label, None))
        self.content_layout.addLayout(body_layout, 1)
        self.resize(1000, 620)

    def _get_overrides(self) -> dict[str, RuleParameter]:
        return {
            key: parameter for key, parameter in self.document.rules.parameters.items() if parameter.source == "changed"
        }

    def _show_section(self) -> None:
        with QSignalBlocker(self.search_edit):
            self.search_edit.clear()
        self._show_parameters()

    def _show_parameters(self) -> None:
        parameters, title = self.document.rules.parameters.items(), self._section_titles[self.section_list.currentRow()]
        if search_terms := self.search_edit.text().casefold().split():
            matches = {
                key: parameter
                for key, parameter in parameters
                if all(
                    word in f"{key} {parameter.section} {parameter.label} {parameter.source}".casefold()
                    for word in search_terms
                )
            }
            self.parameter_list.show_parameters(matches, "No rule has those words.")
        elif title == _OVERRIDES_TITLE:
            self.parameter_list.show_parameters(self._get_overrides(), "You have changed nothing in these rules.")
        else:
            self.parameter_list.show_parameters(
                {key: parameter for key, parameter in parameters if parameter.section == title}, ""
            )

    def _apply_change(self, text: str, change: switching.RulesChange) -> None:
        self.document.edit(text, change.campaign)
        self.show_message(" ".join(change.notes))

    def _switch_rules(self) -> None:
        self._apply_change("Change the rules", switching.switch_rules(self.document.campaign, self.rules_box.value))

    def _override_parameter(self, key: str, text: str) -> None:
        try:
            self._apply_change("Change a house rule", switching.override_parameter(self.document.campaign, key, text))
        except InvalidInputError as error:
            raise InvalidInputError(f"{self.document.rules.parameters[key].label}: {error}") from None
        finally:
            self._show_parameters()

    def _reset_parameters(self, keys: list[str]) -> None:
        self._apply_change("Reset house rules", switching.reset_parameters(self.document.campaign, keys))

    def _load_file(self) -> None:
        for path in self.workspace.files.choose_open_paths("Load a rules file", _FILE_FILTER):
            self._apply_change("Load a rules file", load_rules(self.document.campaign, path))

    def _save_file(self) -> None:
        if path := self.workspace.files.choose_save_path(
            "Save the rules", f"{self.document.rules.title}.toml", _FILE_FILTER
        ):
            save_rules(self.document.campaign, path)
            self.show_message(f"Saved {path.name}. Whoever loads it has these rules, with your changes.")

    def _remove_file(self) -> None:
        self._apply_change("Forget a rules file", switching.remove_rules_file(self.document.campaign))
