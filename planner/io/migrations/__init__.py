"""Numbered migrations of the campaign file's JSON. Each upgrades plain data by one format version."""

from collections.abc import Callable

from planner.io.migrations import v1_to_v2
from planner.io.migrations.json_paths import JsonObject

_MIGRATIONS: dict[int, Callable[[JsonObject], None]] = {1: v1_to_v2.upgrade_campaign}  # by source version

FORMAT_VERSION = max(_MIGRATIONS) + 1


def migrate_campaign(campaign: JsonObject, version: int) -> None:
    """Upgrade `campaign` in place from format `version` to FORMAT_VERSION."""
    for source_version in range(version, FORMAT_VERSION):
        _MIGRATIONS[source_version](campaign)
