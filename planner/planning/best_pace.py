"""Plans the pace of each hour and the length of each day on a fixed route: a beam search with Pareto dominance.

All labels advance together, an hour at a time. One is dropped when another is as far on, as early and no more
strained. That leaves few enough to keep them all on a trip of some days; on a longer one they are thinned to an even
spread until the goal is near.
"""

import math
from contextlib import suppress
from itertools import pairwise

import numpy as np

from planner.errors import NoRouteError
from planner.model.base import FloatArray
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.planning.pace_moves import HourTable, PaceLabel, PaceMoves, Sample
from planner.planning.pareto import find_pareto_front
from planner.planning.runner import ActionRunner, Progress
from planner.progress import report_progress
from planner.routing.segment_index import expand_counts

_MAX_BEAM_WIDTH, _MIN_BEAM_WIDTH = 60, 4
_LABEL_DAYS = 160  # the work to spend on a trip: the beam's width times the days
_FULL_WIDTH_DAYS = 3  # before the goal
_STRAIN_EPSILON = 1e-6


def optimize_pace(
    runner: ActionRunner, table: HourTable, deadline: float | None = None, *, refine: bool = True
) -> Progress:
    """Return the earliest arrival or, if it meets `deadline`, the arrival by then with the least strain."""
    moves = PaceMoves(runner, table)
    search, max_width = _BeamSearch(moves), _MAX_BEAM_WIDTH if refine else _MIN_BEAM_WIDTH
    easiest = search.finish_easily(moves.start)
    if easiest and deadline is not None and easiest.clock < deadline + TIME_EPSILON_HOURS and not easiest.total_strain:
        return moves.replay_choices(easiest)
    days = (easiest.clock - runner.start.state.clock) / 24 + 1 if easiest else 1
    best = search.run(easiest, days, None, max_width)
    if deadline is not None and best.clock < deadline + TIME_EPSILON_HOURS:
        best = search.relax(search.run(best, days, deadline, max_width), deadline)
    return moves.replay_choices(best)


def compute_progress_envelope(
    runner: ActionRunner, table: HourTable, until: float, max_width: int = _MAX_BEAM_WIDTH
) -> tuple[FloatArray, FloatArray]:
    """Return clocks up to about `until`, and the greatest route miles that the party can cover by each."""
    departure = runner.start.state.clock
    samples: list[Sample] = [(departure, 0, departure, 0)]
    with suppress(NoRouteError):
        _BeamSearch(PaceMoves(runner, table, samples), until).run(None, (until - departure) / 24 + 1, None, max_width)
    starts, start_miles, ends, end_miles = np.unique(samples, axis=0).T
    clocks = np.unique(np.r_[starts, ends])
    # Each sample is interpolated at every clock within it, so that progress is smooth between whole hours.
    first_indexes, last_indexes = np.searchsorted(clocks, starts), np.searchsorted(clocks, ends)
    sample, offsets = expand_counts(np.where(end_miles > start_miles, last_indexes - first_indexes + 1, 0))
    miles, indexes = np.zeros(len(clocks)), first_indexes[sample] + offsets
    elapsed, durations = clocks[indexes] - starts[sample], (ends - starts)[sample]
    fractions = np.divide(elapsed, durations, where=offsets > 0, out=np.zeros(len(offsets)))
    np.maximum.at(miles, indexes, start_miles[sample] + fractions * (end_miles - start_miles)[sample])
    np.maximum.at(miles, last_indexes, end_miles)
    return clocks, np.maximum.accumulate(miles)


class _BeamSearch:
    def __init__(self, moves: PaceMoves, until: float = math.inf) -> None:
        self._moves, self._until = moves, until

    def run(self, best: PaceLabel | None, days: float, deadline: float | None, max_width: int) -> PaceLabel:
        """Return a label that betters `best`, which is known to arrive, or else `best`."""

        def get_rank(label: PaceLabel) -> tuple[float, float]:
            clock, strain = round(label.clock, 6), round(label.total_strain, 6)
            return (clock, strain) if deadline is None else (strain, clock)

        moves, start = self._moves, self._moves.start
        if moves.has_arrived(start):
            return start
        buckets = {self._get_bucket(start): [start]}
        while buckets:
            labels = buckets.pop(min(buckets))
            labels.sort(key=lambda label: (-round(label.position, 9), label.total_strain))
            fraction = moves.get_route_miles(labels[0].position) / (moves.total_miles or 1)
            report_progress(max(fraction, (labels[0].clock - start.clock) / (self._until - start.clock or 1)))
            width = min(max_width, max(_MIN_BEAM_WIDTH, int(_LABEL_DAYS / days)))
            width = max_width if (1 - fraction) * days < _FULL_WIDTH_DAYS else width
            max_clock = (math.inf if not best else best.clock if deadline is None else deadline) + TIME_EPSILON_HOURS
            max_strain = best.total_strain + _STRAIN_EPSILON if best and deadline is not None else math.inf
            for label in _prune_labels(labels, width, ranks_strain=deadline is not None):
                for child in moves.list_successors(label):
                    if child.clock > max_clock or child.total_strain > max_strain:
                        continue
                    if moves.has_arrived(child):
                        best = min(best or child, child, key=get_rank)
                    elif child.clock <= self._until:
                        buckets.setdefault(self._get_bucket(child), []).append(child)
        if not best:
            raise moves.failure
        return best

    def relax(self, label: PaceLabel, deadline: float) -> PaceLabel:
        """Bisect for the earliest hour from which the easiest choices still meet `deadline`."""
        history = [label]
        while history[-1].previous:
            history.append(history[-1].previous)
        low, high = 0, len(history)
        while high - low > 1:
            middle = (low + high) // 2
            relaxed = self.finish_easily(history[middle])
            if relaxed and relaxed.clock < deadline + TIME_EPSILON_HOURS:
                low, label = middle, relaxed if relaxed.total_strain < label.total_strain - _STRAIN_EPSILON else label
            else:
                high = middle
        return label

    def finish_easily(self, label: PaceLabel) -> PaceLabel | None:
        """Return the arrival from `label` that takes no needless strain, if there is one."""
        while not self._moves.has_arrived(label):
            if not (successors := self._moves.list_successors(label, is_easiest_only=True)):
                return None
            label = successors[0]
        return label

    def _get_bucket(self, label: PaceLabel) -> tuple[object, ...]:
        """Labels are comparable only within one hour, leg and mode."""
        hour = math.ceil(label.clock - self._moves.start.clock - TIME_EPSILON_HOURS)
        return hour, self._moves.get_travel(label).settings.leg_index, label.phase.state.modes.mode_id


def _prune_labels(labels: list[PaceLabel], width: int, *, ranks_strain: bool) -> list[PaceLabel]:
    """Return the undominated `labels`, thinned to about `width`. They must be sorted, the furthest first.

    With `ranks_strain`, total strain is a criterion too.
    """
    distinct: dict[tuple[object, float], PaceLabel] = {}
    for label in labels:
        distinct.setdefault((label.phase, label.total_strain if ranks_strain else 0), label)
    if len(labels := [*distinct.values()]) == 1:
        return labels
    rows = [
        (-label.position, total_strain, label.clock, *label.phase.resources[1:])
        for (_, total_strain), label in distinct.items()
    ]
    table = np.array(rows)
    kept: list[int] = find_pareto_front(table[:, table.max(0) - table.min(0) > 1e-9]).tolist()
    if len(kept) > width:
        current_strain = [sum(label.phase.strain) for label in labels].__getitem__
        keys = (current_strain, [row[1] for row in rows].__getitem__) if ranks_strain else (current_strain,)
        band_count = width // (len(keys) + 1)
        edges = [-(-index * len(kept) // band_count) for index in range(band_count + 1)]
        band_minima = (min(kept[first:last], key=key) for first, last in pairwise(edges) for key in keys)
        kept = sorted({kept[0], *sorted(kept, key=current_strain)[: width // 4], *band_minima})
    return [labels[index] for index in kept]
