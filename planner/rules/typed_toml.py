"""Lenient parsing of hand-typed TOML, for rules files and party files."""

import re
import tomllib
from typing import Any

from planner.errors import InvalidInputError


def normalize_text(text: str) -> str:
    """Remove what copying from a chat or web page adds: code fences, no-break spaces and foreign line endings."""
    lines = re.split(r"\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))
    return "\n".join("" if line.startswith("```") else line for line in lines)


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return normalize_keys(tomllib.loads(normalize_text(text)))
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(
            f'it is not valid TOML: {error}. Words and fractions go in straight quotes: "1/3".'
        ) from None


def normalize_keys(table: dict[str, Any], key_prefix: str = "") -> dict[str, Any]:
    normalized: dict[str, Any] = {}
    for key, value in table.items():
        if normalize_key(key) in normalized:
            raise InvalidInputError(f"{key_prefix}{key}: it is given twice. Remove one.")
        normalized[normalize_key(key)] = value
    return normalized


def normalize_key(key: str) -> str:
    """Fold case, and treat spaces and hyphens as underscores."""
    return re.sub(r"[\s_-]+", "_", key.strip().casefold())
