"""One member's or vehicle's sheet, with only the fields that the rules in use read."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QFormLayout, QFrame, QScrollArea, QTabWidget

from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.units import format_number
from planner.rules.games import get_game_class, get_member_fields, get_vehicle_fields
from planner.rules.loader import get_rules
from planner.rules.rule_set import RuleSet
from planner.rules.sheets import to_sheet
from planner.ui.forms import Form, Options
from planner.ui.widgets import ValueComboBox


class TravelerSheet(QTabWidget):
    edited = Signal(object, str)  # the edited sheet and the field's name

    def __init__(self) -> None:
        super().__init__()
        self.forms: list[Form] = []
        self._layout_key: object = None

    def show_traveler(self, campaign: Campaign, party: Party, traveler: Member | Vehicle) -> None:
        rules = get_rules(campaign)
        pages = _get_pages(rules, traveler)
        if (pages, campaign.units) != self._layout_key:  # rebuilding would take the focus from the active field
            self._layout_key = pages, campaign.units
            self._build_pages(campaign, traveler, pages)
        for form in self.forms:
            for field_name, options in _get_name_options(campaign, party, traveler).items():
                if combo_box := form.findChild(ValueComboBox, field_name):
                    # Item 0 is the blank option.
                    combo_box.set_options([(combo_box.itemText(0), None), *options])
            for field_name, placeholder in _get_placeholders(rules, traveler).items():
                if spin_box := form.findChild(QAbstractSpinBox, field_name):
                    spin_box.setSpecialValueText(placeholder)
            form.set_value(to_sheet(traveler))

    def _build_pages(self, campaign: Campaign, traveler: Member | Vehicle, pages: dict[str, tuple[str, ...]]) -> None:
        tab_index, focus_widget = self.currentIndex(), self.focusWidget()
        focused_name = focus_widget.objectName() if focus_widget and focus_widget.hasFocus() else ""
        for form in self.forms:  # a field loses focus on deletion, and must not edit the next traveler
            form.blockSignals(True)
        while page := self.widget(0):
            self.removeTab(0)
            page.deleteLater()
        empty_options: dict[str, Options] = {"rides": [], "assisted_by": [], "at": []}
        self.forms = [
            Form(to_sheet(traveler), fields, choices=empty_options, units=campaign.units) for fields in pages.values()
        ]
        for title, form in zip(pages, self.forms, strict=True):
            form.edited.connect(self.edited)
            form.form_layout.setContentsMargins(12, 12, 12, 12)
            form.form_layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
            for combo_box in form.findChildren(QComboBox):  # a long name must not widen the sheet
                combo_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            page = QScrollArea(widgetResizable=True)
            page.setFrameShape(QFrame.Shape.NoFrame)
            page.setWidget(form)
            self.addTab(page, title)
        self.setCurrentIndex(tab_index)
        if focused_name and (replacement := self.forms[0].findChild(QComboBox, focused_name)):
            replacement.setFocus()


def _get_pages(rules: RuleSet, traveler: Member | Vehicle) -> dict[str, tuple[str, ...]]:
    if isinstance(traveler, Vehicle):
        return {"Vehicle": get_vehicle_fields(rules, traveler)}
    pages = get_member_fields(rules, [traveler])
    # `assisted_by` is validated under every game, so the GM must be able to clear it.
    if traveler.assisted_by and "assisted_by" not in pages["Travel"]:
        pages["Travel"] += ("assisted_by",)
    return pages


def _get_name_options(campaign: Campaign, party: Party, traveler: Member | Vehicle) -> dict[str, Options]:
    """Return the options of each name field, including its current value."""
    if isinstance(traveler, Vehicle):
        needs_port = traveler.kind == "ship"
        names_by_field = {
            "at": sorted(place.name for place in campaign.map.places if place.name and (place.port or not needs_port))
        }
    else:
        other_members = [member for member in party.members if member is not traveler]
        mount_names = [member.name for member in sorted(other_members, key=lambda member: not member.animal)]
        vehicle_names = [vehicle.name for vehicle in party.vehicles if vehicle.on_land]
        names_by_field = {
            "rides": vehicle_names + mount_names,
            "assisted_by": [member.name for member in other_members],
        }
    return {
        field_name: [(name, name) for name in dict.fromkeys([*candidates, getattr(traveler, field_name)]) if name]
        for field_name, candidates in names_by_field.items()
    }


def _get_placeholders(rules: RuleSet, traveler: Member | Vehicle) -> dict[str, str]:
    """Return the placeholder of each field whose default depends on `rules`."""
    game_class = get_game_class(rules)
    if isinstance(traveler, Vehicle):
        default = rules.parameters.get(f"vehicle.{traveler.kind}")
        if not default or (traveler.on_land and game_class.VEHICLE_STAT == "mph"):
            return {}
        if traveler.mph and game_class.VEHICLE_STAT != "mph":
            return {game_class.VEHICLE_STAT: "From the hourly speed"}
        return {game_class.VEHICLE_STAT: f"Default: {format_number(default.value)}{default.source_suffix}"}
    speed_key = "default.animal" if traveler.animal else "default.person"
    return {
        **{stat: f"Default: {rules.format_parameter(key)}" for stat, key in game_class.STAT_DEFAULT_KEYS.items()},
        game_class.STAT: f"Default: {rules.format_parameter(speed_key)}",
        game_class.FLYING_STAT: "As the speed on foot" if traveler.flies else "Does not fly",
    }
