"""The options that define a trip, which `route` and every what-if share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from typer import Option

from planner.cli.options import MapOptions, warn_no_effect
from planner.cli.output import ForceOption, OutputOption, check_output_path

_OPTION_NAMES = frozendict(start="--from", end="--to", settings="--set")  # those that differ from their fields'


@dataclass(frozen=True, kw_only=True)
class TripOptions(MapOptions):
    """A field that is None keeps the value of the saved trip, or the default of a new one."""

    start: Annotated[str | None, Option("--from", metavar="POINT", help="A place, a hex or x,y.")] = None
    end: Annotated[str | None, Option("--to", metavar="POINT")] = None
    via: Annotated[list[str] | None, Option(metavar="POINT", help="A stop on the way; repeatable.")] = None
    trip: Annotated[str | None, Option(metavar="NAME", help="A saved trip. [default, with no --from: the first]")] = (
        None
    )
    party: Annotated[str | None, Option(metavar="FILE", help="A party file, or a party in the campaign.")] = None
    rules: Annotated[
        str | None, Option(help="legends, wyrlde, dnd2014, dnd2024, old-school, wwn, or a rules file.")
    ] = None
    pace: Annotated[str | None, Option(help="One of the game's paces, or best. [default: normal]")] = None
    goal: Annotated[Literal["fastest", "safest", "drawn"] | None, Option(case_sensitive=False)] = None
    depart: Annotated[str | None, Option(metavar='"DAY HH:MM"', help='[default: "1 08:00"]')] = None
    arrive: Annotated[str | None, Option(metavar='"DAY HH:MM"', help="A deadline, met with the least strain.")] = None
    hours: Annotated[float | None, Option(help="Hours of travel a day. [default: 8]")] = None
    season: Annotated[str | None, Option(help="spring, summer, autumn or winter. [default: summer]")] = None
    date: Annotated[str | None, Option(metavar='"DAY MONTH YEAR"', help="Day 1 by the calendar.")] = None
    by: Annotated[str | None, Option(metavar="LIST", help="Ways allowed, such as ground,ship,train.")] = None
    stay: Annotated[list[str] | None, Option(metavar="POINT=TIME", help="Rest at a stop: Ford=2d.")] = None
    lodging: Annotated[bool | None, Option(help="End a day a little early or late to sleep in a settlement.")] = None
    roads: Annotated[bool | None, Option(help="Keep to roads and trails wherever there are any.")] = None
    avoid: Annotated[list[str] | None, Option(metavar="POINT", help="A place or realm to stay out of; repeatable.")] = (
        None
    )
    weather: Annotated[
        int | None, Option(min=0, max=2**63 - 1, metavar="SEED", help="Plan through generated weather. [default: calm]")
    ] = None
    food: Annotated[
        float | None, Option(min=0, max=3650, metavar="DAYS", help="Count food and water, carrying this much food.")
    ] = None
    water: Annotated[float | None, Option(min=0, max=3650, metavar="DAYS", help="Likewise, this much water.")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A condition: check_minutes=90.")
    ] = None
    units: Annotated[
        Literal["mi", "km", "lg"] | None, Option(help="Miles, kilometres or leagues. [default: the campaign's]")
    ] = None
    output_path: OutputOption = None
    force: ForceOption = False

    def check_output_path(self, *other_inputs: str | None) -> None:
        """Refuse an `-o` that would replace a source file. `other_inputs` are values of options that may name files."""
        named_paths = [Path(value) for value in (self.party, self.rules, *other_inputs) if value]
        check_output_path(self.output_path, [*self.maps, *named_paths], force=self.force)

    def warn_unused(self, *field_names: str, reason: str) -> None:
        """Report that each of the options `field_names` has no effect, if it was given."""
        for name in field_names:
            if (value := getattr(self, name)) is not None:
                warn_no_effect(_OPTION_NAMES.get(name, f"--no-{name}" if value is False else f"--{name}"), reason)

    def discard(self, *field_names: str, reason: str) -> Self:
        """Like `warn_unused`, and return a copy without those options."""
        self.warn_unused(*field_names, reason=reason)
        changes: dict[str, Any] = dict.fromkeys(field_names)
        return replace(self, **changes)
