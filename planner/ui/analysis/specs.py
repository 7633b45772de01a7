"""The names, labels and hints of the available analyses."""

from typing import NamedTuple

_DRAG_HINT = "Drag the route's stops, or click out a new trip."


class AnalysisSpec(NamedTuple):
    name: str
    short_label: str
    title: str
    icon: str
    hint: str

    @property
    def tool_name(self) -> str:
        return f"what_if_{self.name}"


ANALYSES = (
    AnalysisSpec(
        "options", "Routes", "What are our options?", "source-fork", f"Click a route to take it. {_DRAG_HINT}"
    ),
    AnalysisSpec("paces", "Pace", "How fast can we get there?", "run-fast", f"Click a pace to take it. {_DRAG_HINT}"),
    AnalysisSpec("deadline", "In time", "Can we make it in time?", "timer-sand", f"Set the deadline. {_DRAG_HINT}"),
    AnalysisSpec("forecast", "Odds", "What are the odds?", "chart-histogram", f"Tick what to roll. {_DRAG_HINT}"),
    AnalysisSpec(
        "reach", "Reach", "How far can we get?", "radar", "Click where the party starts. Point anywhere for the time."
    ),
    AnalysisSpec(
        "pursuit", "Chase", "Do they catch us?", "paw", "Click where the pursuers start. The slider moves both parties."
    ),
    AnalysisSpec(
        "times", "Table", "How far is everything?", "table-large", "Click places to add them, or take them away."
    ),
)
