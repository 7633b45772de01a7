"""The View menu's layer toggles and choropleth modes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from planner.errors import ErrorRemedy, InvalidInputError, PlannerError
from planner.render.choropleth import Choropleth, build_ease_choropleth, build_risk_choropleth, build_speed_choropleth
from planner.simulation.paces import get_trip_model
from planner.ui.actions import Action
from planner.ui.workspace import Workspace

_LAYER_LABELS = {  # menu text by `Style` field
    "picture": "Your &picture",
    "symbols": "Terrain &symbols",
    "grid": "Hex &grid",
    "numbers": "Hex n&umbers",
    "lines": "&Roads, rivers and lines",
    "realms": "Real&ms",
    "places": "P&laces",
    "labels": "&Names",
    "hazards": "&Danger, no-go and GM-only areas",
    "patrolled": "Pa&trol ranges",
    "legend": "L&egend",
    "scale_bar": "Scale &bar",
}
_COLOURING_LABELS = {
    "biome": "Colour by &biome",
    "ease": "Colour by terrain &ease",
    "speed": "Colour by this party’s &speed",
    "risk": "Colour by &risk",
}


def install(workspace: Workspace) -> None:
    _add_layer_actions(workspace)
    controller = _ColouringController(workspace)
    workspace.actions.add(
        Action(
            f"colour_by_{name}",
            ("View", 2),
            text,
            partial(controller.select, name),
            f"Alt+{number}",
            checked=partial(controller.is_selected, name),
        )
        for number, (name, text) in enumerate(_COLOURING_LABELS.items(), 1)
    )
    workspace.canvas.image_load_failed.connect(
        lambda message: workspace.banner.show_error(InvalidInputError(message, ErrorRemedy.REPLACE_PICTURE))
    )


def _add_layer_actions(workspace: Workspace) -> None:
    canvas_controller, document, actions = workspace.canvas_controller, workspace.document, workspace.actions
    availability: dict[str, Callable[[], bool]] = {
        "picture": lambda: bool(document.map.picture),
        "realms": lambda: bool(document.map.realms),
        **dict.fromkeys(("grid", "numbers"), lambda: bool(document.map.grid)),
    }

    def is_visible(layer: str) -> bool:
        return bool(getattr(canvas_controller.style, layer))

    def toggle_layer(layer: str) -> None:
        canvas_controller.update_style(**{layer: not is_visible(layer)})

    menu = QMenu("Sh&ow", workspace.window)
    actions.insert(("View", 1), menu.menuAction())
    for layer, text in _LAYER_LABELS.items():
        name, handler, checked = f"show_{layer}", partial(toggle_layer, layer), partial(is_visible, layer)
        actions.add([Action(name, ("View", 1), text, handler, enabled=availability.get(layer), checked=checked)])
        actions.menus["View"].removeAction(actions[name])
        menu.addAction(actions[name])
    canvas_controller.style_changed.connect(actions.refresh)


class _ColouringController:
    """Recomputes the choropleth when the party, pace, season or rules change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._mode = "biome"
        self._cache_key: object = None
        workspace.document.changed.connect(lambda: self._refresh())

    def is_selected(self, name: str) -> bool:
        return self._mode == name

    def select(self, name: str) -> None:
        self._mode, self._cache_key = name, None
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        campaign, trip = document.campaign, document.trip
        cache_key = (
            document.rules,
            document.season,
            campaign.units,
            campaign.get_party(trip),
            trip.pace,
            trip.conditions,
        )
        if cache_key == self._cache_key:
            return
        self._cache_key = cache_key
        try:
            choropleth = self._build_choropleth()
        except PlannerError as error:
            self._mode, choropleth = "biome", None
            message, remedy = f"The map is coloured by biome. {error}", error.remedy or ErrorRemedy.EDIT_PARTY
            self._workspace.banner.show_error(PlannerError(message, remedy))
        self._workspace.canvas_controller.update_style(choropleth=choropleth)

    def _build_choropleth(self) -> Choropleth | None:
        if self._mode == "biome":
            return None
        campaign, trip = self._workspace.document.campaign, self._workspace.document.trip
        travel_model = get_trip_model(campaign, trip)
        if self._mode == "speed":
            return build_speed_choropleth(travel_model, trip.pace, campaign.units)
        return build_ease_choropleth(travel_model) if self._mode == "ease" else build_risk_choropleth(travel_model)
