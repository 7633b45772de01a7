"""Reads and writes rules files. `planner.rules.rules_file` defines their format."""

from pathlib import Path

from planner.errors import InvalidInputError
from planner.io.disk import read_bytes, write_bytes
from planner.io.text import decode_text
from planner.model.campaign import Campaign
from planner.model.house_rules import MAX_RULES_BYTES
from planner.rules.loader import get_rules
from planner.rules.rules_file import write_rules
from planner.rules.switching import RulesChange, add_rules_file


def load_rules(campaign: Campaign, path: Path) -> RulesChange:
    """Embed the rules file at `path` in `campaign`, and switch to it."""
    text = decode_text(read_bytes(path, limit=MAX_RULES_BYTES))
    try:
        return add_rules_file(campaign, path.stem, text)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path.name}: {error}") from None


def save_rules(campaign: Campaign, path: Path) -> None:
    """Write the active rules, including the GM's overrides, to `path`."""
    write_bytes(path, write_rules(get_rules(campaign)).encode())
