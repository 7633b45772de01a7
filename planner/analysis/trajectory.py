"""A party's position on its route as a function of the clock."""

import numpy as np
from numpy.typing import ArrayLike

from planner.model.base import FloatArray, Point, to_point
from planner.simulation.itinerary import Itinerary

MILES_EPSILON = 1e-7


class Trajectory:
    """Positions are in miles along the route as drawn. Before departure and after arrival the party is stationary."""

    def __init__(self, itinerary: Itinerary) -> None:
        self.itinerary, route = itinerary, itinerary.route
        clocks, miles = [itinerary.trip.departure], [0.0]
        for entry in itinerary.hours:
            clocks.append(entry.start)
            miles.append(miles[-1])
            for part in entry.parts:
                clocks.append(clocks[-1] + part.hours)
                miles.append(miles[-1] + part.segment.miles)
        self.clocks: FloatArray = np.maximum.accumulate(clocks)
        self.miles: FloatArray = np.array(miles)
        self.vertex_miles: FloatArray = np.cumsum([0.0, *(segment.miles for segment in route.segments)])
        # Both ends of each segment, since consecutive segments do not meet on the map at a globe's antimeridian.
        self._vertices = np.array([route.start, *(end for segment in route.segments for end in segment[:2])])
        self._end_miles: FloatArray = np.repeat(self.vertex_miles, 2)[:-1]

    def get_miles(self, clock: ArrayLike) -> FloatArray:
        return np.asarray(np.interp(np.asarray(clock, float), self.clocks, self.miles))

    def get_point(self, clock: float) -> Point:
        return to_point(self.locate_miles(self.get_miles(clock)))

    def get_first_clock(self, miles: float) -> float:
        """Return when the party reaches the position `miles`."""
        return float(np.interp(miles - MILES_EPSILON / 100, self.miles, self.clocks))

    def get_last_clocks(self, miles: ArrayLike) -> FloatArray:
        """Return when the party leaves each position in `miles`."""
        return np.asarray(np.interp(np.asarray(miles, float) + MILES_EPSILON / 100, self.miles, self.clocks))

    def locate_miles(self, miles: ArrayLike) -> FloatArray:
        """Return the map point of each position in `miles`."""
        positions = np.asarray(miles, float)
        return np.stack([np.interp(positions, self._end_miles, axis) for axis in self._vertices.T], axis=-1)

    def get_path(self, until: float) -> FloatArray:
        """Return the polyline that is travelled by the clock `until`."""
        miles = self.get_miles(until)
        return np.vstack([self._vertices[self._end_miles < miles], self.locate_miles(miles)])
