"""A game as data: its paces, transports and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from planner.errors import InvalidInputError
from planner.model.calendar import COMMON_CALENDAR, Calendar
from planner.model.terrain import Ground, Season, Terrain
from planner.model.transport import TransportType
from planner.rules.parameters import RuleParameter, Source

_ENCOUNTER_PREFIXES = ("encounters.", "camp.", "patrol.", "encounter_die.", "encounter_on.", "encounter_sides.")
_DIE_SIZE_PREFIXES = ("encounter_die.sides", "encounter_die.patrolled_sides", "encounter_sides.")


@dataclass(frozen=True)
class Pace:
    name: str
    help: str
    fallback_pace: str | None = None  # the fallback when this pace would exceed a strain limit


@dataclass(frozen=True, eq=False)
class RuleSet:
    name: str
    title: str
    game: str  # the key in `games.GAMES`
    strain_name: str  # such as "exhaustion"
    transports: tuple[TransportType, ...]
    paces: dict[str, Pace]
    parameters: dict[str, RuleParameter]  # by `section.key`
    attribution: str = ""  # the statement that its licence requires
    calendar: Calendar = COMMON_CALENDAR
    file_text: str = ""  # the rules file that defines it, if one does

    def __getitem__(self, key: str) -> float:
        return self.parameters[key].value

    def get(self, key: str, default: float) -> float:
        return self[key] if key in self.parameters else default

    def format_parameter(self, key: str) -> str:
        """Return the parameter's text, with a marker if its source is not the book."""
        return self.parameters[key].text + self.parameters[key].source_suffix

    def get_section(self, name: str) -> dict[str, float]:
        prefix = f"{name}."
        return {key.removeprefix(prefix): self[key] for key in self.parameters if key.startswith(prefix)}

    # Overrides

    def apply_overrides(self, values: Mapping[str, object], source: Source) -> RuleSet:
        """Return a copy with `values` applied. An error names the key and its valid range."""
        parameters = dict(self.parameters)
        for key, raw_value in values.items():
            if key not in parameters:
                raise InvalidInputError(f"{key}: {self.title} has no such number.")
            try:
                parameters[key] = parameters[key].override(raw_value, source)
            except InvalidInputError as error:
                raise InvalidInputError(f"{key}: {error}") from None
        rules = replace(self, parameters=parameters)
        rules._validate_constraints()
        return rules

    def describe_overrides(self, *, odds: bool = True) -> list[str]:
        """Return a line for each parameter that the GM or a rules file has changed."""
        return [
            f"{parameter.section}. {parameter.label}: {parameter.text} (usually {(original.original or original).text})"
            for key, parameter in self.parameters.items()
            if (original := parameter.original) and (odds or not key.startswith(_ENCOUNTER_PREFIXES))
        ]

    def _validate_constraints(self) -> None:
        if self["day.hours"] + self["day.rest"] > 24:
            raise InvalidInputError(
                f"day.hours: {self['day.hours']:g} hours of travel and {self['day.rest']:g} of rest (day.rest) "
                "are more than a day. Together they must be 24 or less."
            )
        if self["forage.minimum"] > self["forage.maximum"]:
            raise InvalidInputError(
                f"forage.minimum: {self['forage.minimum']:g} is more than forage.maximum, {self['forage.maximum']:g}."
            )
        die_sizes = [(self[key], key) for key in self.parameters if key.startswith(_DIE_SIZE_PREFIXES) and self[key]]
        for terrain, threshold in self.get_section("encounter_on").items():
            sides, key = min(die_sizes)
            if threshold >= sides:
                raise InvalidInputError(
                    f"encounter_on.{terrain}: {threshold:g} in {sides:g} would be certain. It must be less than the "
                    f"die's sides ({key})."
                )

    # Terrain

    def get_te(self, terrain: Terrain, season: Season) -> int:
        parameter = self.get_te_parameter(terrain, season)
        return int(parameter.value) if parameter else terrain.te or 0

    def get_te_parameter(self, terrain: Terrain, season: Season) -> RuleParameter | None:
        """Return the parameter for the TE of `terrain`, or None if the map gives its TE directly."""
        if terrain.te is not None or terrain.biome is None:
            return None
        key = f"biome.{terrain.biome}"
        return self.parameters.get(f"{key} in {season}") or self.parameters.get(key)

    def get_ground(self, terrain: Terrain, season: Season) -> Ground:
        return replace(terrain, te=self.get_te(terrain, season)).get_ground(season)

    def get_terrain_key(self, section: str, terrain: Terrain, season: Season) -> str:
        """Return the key in `section` for the terrain's biome, else for its family, else for its TE.

        A TE that differs from the biome's default, on the map or by a house rule, takes precedence over both.
        """
        te = self.get_te(terrain, season)
        has_default_te = terrain.biome and (terrain.is_water or te == Terrain(terrain.biome).get_te(season))
        names = (terrain.biome, terrain.family) if has_default_te else ()
        return next((key for name in names if (key := f"{section}.{name}") in self.parameters), f"{section}.te{te}")
