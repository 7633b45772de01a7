"""Transitions of a party's strain, and the pace that its strain allows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from planner.model.events import Immobilized, StrainLimitReached
from planner.model.party import Member
from planner.model.travel_state import TIME_EPSILON_HOURS, StrainByName, StrainState
from planner.rules.checks import Check
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels
from planner.rules.travel_model import ExtraHourCost, Strain, TravelModel, TravelRate

_DECIMALS = 10  # amounts are rounded, so that the order of additions cannot make equal states differ
_STRAIN_EPSILON = 1e-9

type PaceChoice = tuple[str | None, StrainLimitReached | Immobilized | None]


class StrainModel:
    """With `counts_expected`, the mean cost of unrolled checks counts toward penalties and limits, as if certain."""

    def __init__(self, travel_model: TravelModel, *, counts_expected: bool) -> None:
        self._travel_model, self._counts_expected = travel_model, counts_expected
        self._names = [traveler.name for traveler in travel_model.travelers]
        # A search meets the same few states again and again.
        self.get_amounts, self.get_totals = cache(self._compute_amounts), cache(self._compute_totals)
        self.get_penalty_levels = cache(self._compute_penalty_levels)
        self.add_strain, self.rest_overnight = cache(self._add_strain), cache(self._rest_overnight)
        self.get_expected_cost = cache(self._compute_expected_cost)

    def resolve_state(self, state: StrainState) -> StrainState:
        """Give each traveller that `state` does not list the starting strain on their sheet."""
        sheets = frozendict(zip(self._names, self._travel_model.starting_strain, strict=True))
        return replace(state, taken=sheets | state.taken)

    def choose_pace(
        self, state: StrainState, mode: Mode, pace: str, get_rate: Callable[[str], TravelRate], extra: ExtraHourCost
    ) -> PaceChoice:
        """Return the fastest pace up to `pace` at which a full hour passes no limit, or None; and the constraint."""
        cause = None
        candidate: str | None = pace
        while candidate:
            rate = get_rate(candidate)
            if rate.mph == 0:
                return None, Immobilized(rate.explanation)
            slower = self._travel_model.rules.paces[candidate].fallback_pace
            if exceeded := self._find_exceeded_limit(state, mode, self.compute_hour_cost(rate, extra)):
                cause = exceeded
            elif not (cause and slower and get_rate(slower).mph >= rate.mph):
                return candidate, cause
            candidate = slower
        return None, cause

    def compute_hour_cost(self, rate: TravelRate, extra: ExtraHourCost) -> Strain:
        """Return the strain of a full hour; empty if it is free."""
        certain = _add_vectors(_add_vectors(rate.strain, rate.deferred_strain), extra.strain)
        if not self._counts_expected:
            return certain
        return _add_vectors(certain, self.get_expected_cost(rate.checks + extra.checks))

    def charge_deferred(self, state: StrainState) -> StrainState:
        if not state.deferred:
            return state
        return StrainState(self._add_amounts(state.taken, self._to_vector(state.deferred)), state.expected)

    def add_up_to_limits(self, state: StrainState, mode: Mode, addition: Strain) -> StrainState:
        """Add certain strain, but take nobody past their limit: collapse is for the GM to rule on."""
        room = zip(addition, self.get_totals(state), self._travel_model.get_strain_limits(mode), strict=False)
        capped = tuple(min(amount, max(0, limit - total)) for amount, total, limit in room)
        return replace(state, taken=self._add_amounts(state.taken, capped))

    def charge_failures(self, state: StrainState, failed: tuple[Check, ...]) -> StrainState:
        names = [check.traveler_name for check in failed]
        addition = tuple(float(names.count(name)) for name in self._names)
        return replace(state, taken=self._add_amounts(state.taken, addition))

    def replace_mounts(self, state: StrainState, mode: Mode) -> StrainState:
        movers = self._travel_model.get_movers(mode)
        fresh = {mover.name: 0.0 for mover in movers if isinstance(mover, Member) and mover.animal}
        expected = frozendict({name: amount for name, amount in state.expected.items() if name not in fresh})
        return replace(state, taken=state.taken | fresh, expected=expected)

    def _compute_amounts(self, state: StrainState) -> Strain:
        """Return each traveller's strain as the itinerary shows it."""
        taken = self._to_vector(state.taken)
        return _add_vectors(taken, self._to_vector(state.expected)) if self._counts_expected else taken

    def _compute_totals(self, state: StrainState) -> Strain:
        """Return each traveller's strain with what is deferred."""
        return _add_vectors(self.get_amounts(state), self._to_vector(state.deferred))

    def _compute_penalty_levels(self, state: StrainState) -> PenaltyLevels:
        return self._travel_model.get_penalty_levels(self.get_amounts(state))

    def _compute_expected_cost(self, checks: tuple[Check, ...]) -> Strain:
        """A check that is sure to fail is part of the certain strain instead."""
        uncertain = [check for check in checks if check.expected_strain < 1]
        return self._travel_model.build_strain(
            lambda traveler: sum(check.expected_strain for check in uncertain if check.traveler_name == traveler.name)
        )

    def _add_strain(
        self, state: StrainState, hours: float, per_hour: Strain, deferred_per_hour: Strain, checks: tuple[Check, ...]
    ) -> StrainState:
        state = StrainState(
            self._add_amounts(state.taken, per_hour, hours),
            self._add_amounts(state.expected, self.get_expected_cost(checks)),
            self._add_amounts(state.deferred, deferred_per_hour, hours),
            round(state.deferred_hours + hours, _DECIMALS) if deferred_per_hour else state.deferred_hours,
        )
        is_due = state.deferred_hours > self._travel_model.time_model.deferred_strain_hours - TIME_EPSILON_HOURS
        return self.charge_deferred(state) if is_due else state

    def _rest_overnight(self, state: StrainState, unrested_names: frozenset[str] = frozenset()) -> StrainState:
        taken = dict(state.taken)
        expected = {name: amount for name, amount in state.expected.items() if name in unrested_names}
        for traveler in self._travel_model.travelers:
            if traveler.name in unrested_names:
                continue
            name, recover = traveler.name, self._travel_model.recover_overnight
            total = recover(traveler, taken[name] + state.expected.get(name, 0))
            taken[name] = round(recover(traveler, taken[name]), _DECIMALS)
            if total > taken[name] + _STRAIN_EPSILON:
                expected[name] = round(total - taken[name], _DECIMALS)
        return replace(state, taken=frozendict(taken), expected=frozendict(expected))

    def _find_exceeded_limit(self, state: StrainState, mode: Mode, costs: Strain) -> StrainLimitReached | None:
        amounts, travel_model = self.get_amounts(state), self._travel_model
        if not costs and not any(amounts):
            return None
        totals = _add_vectors(self.get_totals(state), costs)
        for index, (total, limit) in enumerate(zip(totals, travel_model.get_strain_limits(mode), strict=True)):
            traveler = travel_model.travelers[index]
            is_working = bool(costs and costs[index]) or traveler in travel_model.get_movers(mode)
            if total > limit + _STRAIN_EPSILON and is_working:
                return StrainLimitReached(traveler.name, limit, is_past=amounts[index] > limit)
        return None

    def _to_vector(self, amounts: Mapping[str, float]) -> Strain:
        return tuple([float(amounts.get(name, 0)) for name in self._names])

    def _add_amounts(self, amounts: StrainByName, addition: Strain, factor: float = 1) -> StrainByName:
        pairs = zip(self._names, addition, strict=False)  # an empty `addition` is all zeros
        return amounts | {name: round(amounts.get(name, 0) + more * factor, _DECIMALS) for name, more in pairs if more}


def _add_vectors(first: Strain, second: Strain) -> Strain:
    """An empty vector is all zeros."""
    if not (first and second):
        return first or second
    return tuple([a + b for a, b in zip(first, second, strict=True)])
