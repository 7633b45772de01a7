"""Choices that shape a trip beyond its stops and its pace."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from planner.model.base import FieldMeta, Model

Leeway = Annotated[float, Ge(0), Le(8)]


@dataclass(frozen=True)
class ScheduleOptions(Model):
    deadline: Annotated[float, Ge(0), Le(24 * 110_000)] | None = None  # on the clock; the in-time pace aims at it
    max_elapsed_hours: Annotated[float, Ge(0)] | None = None  # the safest route must take no longer than this
    pushes_on: Annotated[
        bool, FieldMeta("Push on at the end", "Travel up to an hour longer rather than camp just short of the goal.")
    ] = False
    lodging: Annotated[bool, FieldMeta("Sleep in settlements", "End a day a little early or late to do so.")] = False
    early_hours: Annotated[Leeway, FieldMeta("Stop early by up to", unit="h")] = 2
    late_hours: Annotated[Leeway, FieldMeta("Press on by up to", unit="h")] = 1
