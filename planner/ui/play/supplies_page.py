"""The Supplies tab: the food and water needed between consecutive settlements."""

from dataclasses import fields, replace

from PySide6.QtWidgets import QSizePolicy

from planner.analysis.supplies import Supplies, SupplyGap, compute_supplies, format_volume, format_weight
from planner.errors import PlannerError
from planner.export.remarks import list_shortage_warnings
from planner.model.provisions import Provisions
from planner.model.units import format_number
from planner.simulation.paces import get_trip_model
from planner.ui.controls import create_button
from planner.ui.forms import Form
from planner.ui.play.controller import PlayController
from planner.ui.play.page import PlayPanelPage
from planner.ui.text_table import Row, TextTable
from planner.ui.widgets import Popup, create_label
from planner.ui.workspace import Workspace


class SuppliesPage(PlayPanelPage):
    def __init__(self, workspace: Workspace, controller: PlayController) -> None:
        super().__init__(workspace, controller)
        self.summary, self.animals_note = (
            create_label(wrap=True),
            create_label("The second figures are for the animals.", "muted"),
        )
        self.warnings = create_label(role="problem", wrap=True)
        self.gaps = TextTable("Gaps between settlements", ("Between", "Days", "Food", "Water"), 0)
        self.gaps.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.rates_label = create_label(role="muted", wrap=True)
        self.rates_button = create_button("Change a day's needs…", self._show_rates_popup, role="link")
        self.column_layout.addWidget(self.summary)
        self.column_layout.addWidget(self.warnings)
        self.column_layout.addWidget(self.gaps, 1)
        for widget in (self.animals_note, self.rates_label, self.rates_button):
            self.column_layout.addWidget(widget)
        self.gaps.selection_changed.connect(self._highlight_selected_gap)

    def refresh(self) -> None:
        campaign, itinerary = self._document.campaign, self._route_itinerary
        self.rates_label.setText(self._format_rates())
        if not self._workspace.plan_controller.is_up_to_date:
            return
        supplies = compute_supplies(campaign, itinerary) if itinerary else None
        self.summary.setText(supplies.format_summary(campaign.units) if supplies else self._get_placeholder())
        warnings = list_shortage_warnings(itinerary) if itinerary else []
        self.warnings.setText("\n".join(warnings))
        self.warnings.setVisible(bool(warnings))
        self.animals_note.setVisible(bool(supplies and supplies.animal_count))
        self.gaps.set_rows(self._build_rows(supplies) if supplies else [])

    def _build_rows(self, supplies: Supplies) -> list[Row]:
        units, line_count = self._document.campaign.units, 2 if supplies.animal_count else 1

        def build_row(name: str, gap: SupplyGap, *, is_total: bool = False) -> Row:
            food = [format_weight(gap.food, units), format_weight(gap.feed, units)][:line_count]
            water = [format_volume(gap.water, units), format_volume(gap.animal_water, units)][:line_count]
            suffix = ", the longest" if gap is supplies.longest_gap and len(supplies.gaps) > 1 else ""
            cells = (
                f"{name}\n{units.format_distance(gap.miles)}{suffix}",
                f"{gap.days:,}",
                "\n".join(food),
                "\n".join(water),
            )
            return Row(
                cells,
                "muted" if is_total else "strong" if gap is supplies.longest_gap else "plain",
                (gap.start, gap.end),
            )

        rows = [build_row(f"{gap.origin} → {gap.destination}", gap) for gap in supplies.gaps]
        if len(rows) > 1:
            rows.append(build_row("The whole way", supplies.whole_trip, is_total=True))
        return rows

    def _highlight_selected_gap(self) -> None:
        itinerary, clock_range = self._controller.itinerary, self.gaps.selected_key
        entry_indices = []
        if itinerary and clock_range:
            entry_indices = [
                index for index, entry in enumerate(itinerary.entries) if clock_range[0] <= entry.start < clock_range[1]
            ]
        self._workspace.canvas_controller.highlight_entries(
            range(entry_indices[0], entry_indices[-1] + 1) if entry_indices else None
        )

    def _format_rates(self) -> str:
        """State the rates in effect: the GM's, and otherwise the game's."""
        campaign, units = self._document.campaign, self._document.campaign.units
        try:
            rates = get_trip_model(campaign, self._document.trip).wilderness.resolve_provisions(campaign.provisions)
        except PlannerError:  # the plan reports an invalid party
            return ""
        heat_remark = f" Heat takes {format_number(rates.desert)} times the water." if rates.desert != 1 else ""
        return (
            f"Each day a person needs {format_weight(rates.food, units)} of food and "
            f"{format_volume(rates.water, units)} of water, and an animal {format_weight(rates.feed, units)} and "
            f"{format_volume(rates.animal_water, units)}.{heat_remark}"
        )

    def _show_rates_popup(self) -> None:
        popup, form = (
            Popup(self),
            Form(self._document.campaign.provisions, [field.name for field in fields(Provisions)]),
        )
        form.edited.connect(self._set_rates)
        popup.column_layout.addWidget(create_label("A day's needs", "heading"))
        popup.column_layout.addWidget(form)
        popup.show_under(self.summary)

    def _set_rates(self, rates: Provisions) -> None:
        self._document.edit("Change a day's needs", replace(self._document.campaign, provisions=rates))
