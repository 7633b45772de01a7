"""Shows the current day's weather on the GM's map."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QIcon, QPainter

from planner.model.clock import get_day
from planner.model.weather import Sky
from planner.render.camera import Camera
from planner.simulation.trip_calendar import TripCalendar
from planner.ui.canvas.layer_cache import LayerCache
from planner.ui.icons import get_icon
from planner.ui.task_runner import TaskRunner
from planner.ui.workspace import Workspace
lazy from planner.render.weather import WeatherGrid, paint_weather, paint_weather_key, sample_weather_grid
lazy from planner.simulation.weather import WeatherSource

_SKY_ICON_NAMES: dict[Sky, str] = {
    "clear": "weather-sunny",
    "cloud": "weather-cloudy",
    "fog": "weather-fog",
    "rain": "weather-pouring",
    "storm": "weather-lightning",
    "snow": "weather-snowy",
    "blizzard": "weather-snowy-heavy",
}


def get_sky_icons() -> dict[Sky, QIcon]:
    return {sky: get_icon(name) for sky, name in _SKY_ICON_NAMES.items()}


class WeatherLayer(QObject):
    """Samples the weather off the GUI thread when its inputs change. It is hidden while the map is being edited."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace, self._document = workspace, workspace.document
        self.is_enabled = True
        self.grid: WeatherGrid | None = None
        self._inputs: object = None
        self._runner, self._cache = TaskRunner(self), LayerCache(self._paint_layer)
        workspace.document.changed.connect(self._refresh)
        workspace.tools.changed.connect(self._refresh)
        workspace.canvas.underlays.append(self._paint_underlay)
        workspace.canvas.overlays.append(self._paint_key)

    def toggle_visibility(self) -> None:
        self.is_enabled = not self.is_enabled
        self._refresh()

    def _refresh(self) -> None:
        campaign, trip, tools = self._document.campaign, self._document.trip, self._workspace.tools
        is_editing_map = tools.current in tools.entries and tools.entries[tools.current].menu_group[0] == "Map"
        if is_editing_map or not (self.is_enabled and trip.wilderness.weather):
            self._inputs = None
            self._runner.cancel()
            self._set_grid(None)
            return
        world, calendar = campaign.map, TripCalendar(self._document.rules.calendar, trip)
        day = get_day(trip.play.state.day_start if trip.play else trip.departure)
        inputs = (
            world.terrain_layer,
            world.scale,
            campaign.weather,
            calendar.to_day_index(day),
            calendar.get_season(day),
        )
        if inputs != self._inputs:
            self._inputs, source = inputs, WeatherSource(world, campaign.weather, calendar)
            self._runner.submit(
                lambda: sample_weather_grid(world, day, source.get_weather),
                self._set_grid,
                self._workspace.banner.show_error,
            )

    def _set_grid(self, grid: WeatherGrid | None) -> None:
        if grid is not self.grid:
            self.grid = grid
            self._workspace.canvas.update()

    def _paint_underlay(self, painter: QPainter, view: Camera) -> None:
        if self.grid:
            canvas = self._workspace.canvas
            self._cache.paint(painter, view, canvas.devicePixelRatioF(), (self.grid, canvas.map_style.theme))

    def _paint_layer(self, painter: QPainter, view: Camera, pixel_ratio: float) -> None:
        assert self.grid
        paint_weather(painter, view, self.grid, get_sky_icons(), self._workspace.canvas.map_style.theme)

    def _paint_key(self, painter: QPainter, view: Camera) -> None:
        if self.grid:
            paint_weather_key(painter, self.grid, get_sky_icons(), self._workspace.canvas.map_style.theme)
