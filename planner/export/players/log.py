"""Redacts text that may name hidden features: a trip's name and its play log."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from planner.export.players.maps import get_secret_regions
from planner.model.base import Point
from planner.model.map import Map
from planner.model.play import LogEntry
from planner.model.units import Units


class NameRedactor:
    """Matches hidden names as whole words, with or without a leading "The"."""

    def __init__(self, all_names: Iterable[str], public_names: Iterable[str], texts: Iterable[str]) -> None:
        """Only names that occur in `texts` are compiled, since a map can have thousands."""
        corpus = "\n".join(texts).lower()
        self._public_names = set(map(_normalize_name, public_names))
        # Public names are matched too, longest first, so that a hidden "Ayr" leaves "Port Ayr" intact.
        names = [name for name in set(map(_normalize_name, all_names)) if name and name in corpus]
        alternatives = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<!\w)(?:the\s+)?({alternatives})(?!\w)", re.IGNORECASE)

    def contains_hidden_name(self, text: str) -> bool:
        return any(map(self._is_hidden, self._pattern.finditer(text)))

    def replace_hidden_names(self, text: str, replacement: str) -> str:
        return self._pattern.sub(lambda match: replacement if self._is_hidden(match) else match[0], text)

    def _is_hidden(self, match: re.Match[str]) -> bool:
        return match[1].lower() not in self._public_names


def build_name_redactor(world: Map, public_map: Map, texts: Iterable[str]) -> NameRedactor:
    """Return a redactor for the names that `world` has and `public_map` lacks."""
    names = [*(feature.name for feature in world.features), *(region.name for region in get_secret_regions(world))]
    return NameRedactor(names, (feature.name for feature in public_map.features), texts)


def redact_log(
    log: tuple[LogEntry, ...], origin: Point, world: Map, public_map: Map, units: Units
) -> Iterator[LogEntry]:
    """Yield the entries of `log` without the features that `public_map` lacks. The GM's own notes are kept."""
    texts = [text for entry in log for text in (entry.text, entry.where, *entry.labels)]
    redactor = build_name_redactor(world, public_map, texts)
    link_redactor = NameRedactor(_get_link_names(world), _get_link_names(public_map), texts)
    hidden_terrain_labels = {region.terrain.label for region in get_secret_regions(world) if region.terrain}
    hidden_terrain_labels -= {terrain.label for terrain in public_map.terrain_layer.terrains}
    position = origin
    for entry in log:
        position = entry.path[-1] if entry.path else position
        text, location = entry.text, entry.where
        if redactor.contains_hidden_name(location):
            # Masking the name would still give a bearing to the place, so the position is described again.
            location = public_map.describe_location(position, units)
            location = f"hex {location}" if world.grid else location
        if entry.kind == "travel":
            text = link_redactor.replace_hidden_names(text, "an unnamed way")
        elif entry.kind != "note":
            is_passing = entry.kind == "place" and not text.startswith("Arrived")
            if is_passing and redactor.contains_hidden_name(text):
                continue
            text = redactor.replace_hidden_names(text.replace(entry.where, location), "an unnamed place")
        labels = (
            link_redactor.replace_hidden_names(label, "an unnamed way")
            for label in entry.labels
            if label not in hidden_terrain_labels
        )
        yield replace(entry, text=text, where=location, labels=tuple(dict.fromkeys(labels)))


def _get_link_names(world: Map) -> list[str]:
    return [line.name for line in world.lines] + [shortcut.name for shortcut in world.shortcuts]


def _normalize_name(name: str) -> str:
    return re.sub(r"^the\s+", "", name.strip().lower())
