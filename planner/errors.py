"""Errors that the user can correct. Each message names the cause and the remedy."""

from enum import Enum


class ErrorRemedy(Enum):
    """What the window offers to do about an error. The value is the label of its button."""

    READ_MANUAL = "Show me how"
    PLAN_TRIP = "Plan a trip"
    EDIT_PARTY = "Edit the party…"
    EDIT_RULES = "Edit the rules…"
    OPEN_PLAY = "Go to the trip in play"
    EDIT_MAP = "Edit the map"
    EDIT_KNOWN_LAND = "Choose what the players know"
    OPEN_PICTURE = "Open a picture as a new map…"
    REPLACE_PICTURE = "Choose another picture…"
    SAVE = "Save now"
    REPLAN = "Try again"


class PlannerError(Exception):
    """An error whose message is shown to the user verbatim, without a traceback."""

    def __init__(self, message: str, remedy: ErrorRemedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class InvalidInputError(PlannerError):
    """A file, option or party is invalid, or a file cannot be read or written."""


class NoRouteError(PlannerError):
    """No route exists, or the party cannot travel."""
