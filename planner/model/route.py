"""A route: legs of straight segments, each on one surface and by one mode of travel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from planner.model.base import FloatArray, Model, Point
from planner.model.features import NO_FEATURE, FeatureId
from planner.model.map import Surface
from planner.model.transport import ModeId

# What a segment follows. A track is a rail, a skyway or a river that is ridden; a crossing has no length.
SegmentKind = Literal["terrain", "road", "track", "crossing", "shortcut"]

_Fraction = Annotated[float, Ge(0), Le(1)]
_POINT_EPSILON = 1e-9


class RouteSegment(NamedTuple):
    start: Point
    end: Point
    miles: Annotated[float, Ge(0)]  # as drawn; a shortcut may have another length
    surface: Surface
    mode_id: ModeId
    kind: SegmentKind = "terrain"
    feature_id: FeatureId = NO_FEATURE  # the line or shortcut that `kind` refers to
    anchor: Point | None = None  # the graph point at `end`, if there is one; in a hex with a river, it gives the bank
    span: tuple[_Fraction, _Fraction] = (0, 1)  # the part that this is of the segment that it was split from

    @property
    def heading(self) -> complex:
        """The unit direction vector, or 0 for a segment of no length."""
        offset = complex(*self.end) - complex(*self.start)
        return offset and offset / abs(offset)

    @property
    def is_free(self) -> bool:
        """Whether the party can turn off it at will."""
        return self.kind in ("terrain", "road")

    def interpolate(self, fraction: float) -> Point:
        (start_x, start_y), (end_x, end_y) = self.start, self.end
        return start_x + (end_x - start_x) * fraction, start_y + (end_y - start_y) * fraction

    def split(self, fraction: float) -> tuple[RouteSegment, RouteSegment]:
        """Return the parts before and after `fraction` of the segment."""
        start, end, miles, surface, mode_id, kind, feature_id, anchor, (first, last) = self
        point, cut = self.interpolate(fraction), first + (last - first) * fraction
        return (
            RouteSegment(start, point, miles * fraction, surface, mode_id, kind, feature_id, None, (first, cut)),
            RouteSegment(point, end, miles * (1 - fraction), surface, mode_id, kind, feature_id, anchor, (cut, last)),
        )

    def reverse(self) -> RouteSegment:
        surface = self.surface._replace(flow=-self.surface.flow)
        span = 1 - self.span[1], 1 - self.span[0]
        return self._replace(start=self.end, end=self.start, surface=surface, anchor=None, span=span)


Leg = tuple[RouteSegment, ...]


@dataclass(frozen=True)
class Route(Model):
    start: Point
    legs: tuple[Leg, ...]

    @cached_property
    def segments(self) -> list[RouteSegment]:
        return [segment for leg in self.legs for segment in leg]

    @cached_property
    def midpoints(self) -> FloatArray:
        return np.asarray(np.mean([(segment.start, segment.end) for segment in self.segments], axis=1))

    @cached_property
    def path(self) -> FloatArray:
        return segments_to_path(self.segments) if self.segments else np.array([self.start])


def segments_to_path(segments: Sequence[RouteSegment]) -> FloatArray:
    """Return the segments as one polyline without repeated points."""
    points = np.array([(*segment.start, *segment.end) for segment in segments]).reshape(-1, 2)
    has_moved = np.r_[True, np.abs(np.diff(points, axis=0)).max(1, initial=0) > _POINT_EPSILON]
    return np.asarray(points[has_moved[: len(points)]])


def join_segments(pieces: Sequence[RouteSegment]) -> list[RouteSegment]:
    """Undo `RouteSegment.split` wherever consecutive pieces were travelled by the same mode."""
    joined: list[RouteSegment] = []
    for piece in pieces:
        if joined and 0 < piece.span[0] == joined[-1].span[1] and piece.mode_id == joined[-1].mode_id:
            first = joined.pop()
            span = first.span[0], piece.span[1]
            joined.append(piece._replace(start=first.start, miles=first.miles + piece.miles, span=span))
        else:
            joined.append(piece)
    return joined
