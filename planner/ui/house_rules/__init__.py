"""The house rules window, and the opener for rules files and party files."""

from functools import cache, partial
from pathlib import Path

from planner.ui.actions import Action
from planner.ui.workspace import Workspace
lazy from planner.editing.parties import add_party
lazy from planner.io.party_file import is_party_file, load_party
lazy from planner.io.rules_file import load_rules
lazy from planner.ui.house_rules.window import HouseRulesWindow


def install(workspace: Workspace) -> None:
    @cache
    def get_window() -> HouseRulesWindow:
        return HouseRulesWindow(workspace)

    action = Action(
        "house_rules", ("Trip", 2), "&House rules…", lambda: get_window().activate(), "Ctrl+Shift+H", "book-edit"
    )
    workspace.actions.add([action])
    workspace.files.openers[".toml"] = partial(_open_toml_file, workspace)


def _open_toml_file(workspace: Workspace, path: Path) -> None:
    document = workspace.document
    if is_party_file(path):
        document.edit("Add a party", add_party(document.campaign, load_party(path)))
        workspace.banner.show_message(f"{document.campaign.parties[-1].name} is now in the Party list.")
    else:
        campaign, notes = load_rules(document.campaign, path)
        document.edit("Load a rules file", campaign)
        workspace.banner.show_message(" ".join([f"The rules are now {document.rules.title}.", *notes]))
