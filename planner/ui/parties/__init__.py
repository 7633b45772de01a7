"""The party editor."""

from functools import cache

from planner.ui.actions import Action
from planner.ui.workspace import Workspace
lazy from planner.ui.parties.editor import PartyEditor


def install(workspace: Workspace) -> None:
    @cache
    def get_editor() -> PartyEditor:
        return PartyEditor(workspace)

    action = Action(
        "edit_parties", ("Trip", 2), "&Parties…", lambda: get_editor().activate(), "Ctrl+Shift+P", "account-group"
    )
    workspace.actions.add([action])
