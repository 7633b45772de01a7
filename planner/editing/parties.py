"""Edits to a campaign's parties. Riders, helpers and trips refer to names, so each edit updates those references."""

import string
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, count
from typing import Any

from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.play import ConnectorPath, PlaySession
from planner.model.transport import ModeId
from planner.model.travel_state import ModeState, StrainByName

_MAX_STEM_LENGTH = 190  # leaves room for a suffix within the limit on a name's length


def add_party(campaign: Campaign, party: Party) -> Campaign:
    """Append `party`, with a numeric suffix if its name is in use."""
    name = _make_unique_name(party.name, [other.name.casefold() for other in campaign.parties])
    return replace(campaign, parties=(*campaign.parties, replace(party, name=name)))


def remove_party(campaign: Campaign, party: Party) -> Campaign:
    """Remove `party`, and assign its trips to the first remaining party."""
    if any(trip.play and campaign.get_party(trip) == party for trip in campaign.trips):
        raise InvalidInputError(
            f"{party.name} is in the middle of a trip. End that trip's play first.", ErrorRemedy.OPEN_PLAY
        )
    trips = tuple(replace(trip, party="") if campaign.get_party(trip) == party else trip for trip in campaign.trips)
    return replace(campaign, parties=tuple(other for other in campaign.parties if other != party), trips=trips)


def rename_party(campaign: Campaign, party: Party, name: str) -> Campaign:
    if not (name := name.strip()):
        raise InvalidInputError("A party needs a name.")
    if campaign.find_party(name) not in (None, party):
        raise InvalidInputError(f"Another party is called {name}. Choose another name.")
    trips = tuple(
        replace(trip, party=name) if campaign.find_party(trip.party) == party else trip for trip in campaign.trips
    )
    return replace(_replace_party(campaign, party, replace(party, name=name)), trips=trips)


def add_traveler(campaign: Campaign, party: Party, traveler: Member | Vehicle) -> tuple[Campaign, str]:
    """Return the updated campaign and the unique name that the traveler was given."""
    traveler = replace(traveler, name=_make_unique_name(traveler.name, party.by_name))
    if isinstance(traveler, Member):
        updated = replace(party, members=(*party.members, replace(traveler, assisted_by=None)))
    else:
        updated = replace(party, vehicles=(*party.vehicles, traveler))
    return _replace_party(campaign, party, updated), traveler.name


def remove_traveler(campaign: Campaign, party: Party, traveler: Member | Vehicle) -> Campaign:
    """Remove the traveler, and clear the references to it."""
    return _replace_party(campaign, party, _replace_traveler(party, traveler, None))


def update_traveler(campaign: Campaign, party: Party, old: Member | Vehicle, new: Member | Vehicle) -> Campaign:
    if not new.name.strip():
        raise InvalidInputError(f"{old.name}, name: it cannot be blank.")
    trips = tuple(
        replace(trip, play=_rename_in_session(trip.play, old.name, new.name))
        if trip.play and campaign.get_party(trip) == party
        else trip
        for trip in campaign.trips
    )
    return replace(_replace_party(campaign, party, _replace_traveler(party, old, new)), trips=trips)


def _replace_party(campaign: Campaign, old: Party, new: Party) -> Campaign:
    """Reject an edit that makes a valid party invalid. An invalid party may need several edits to repair."""
    if (error_message := new.validation_error) and not old.validation_error:
        raise InvalidInputError(error_message)
    return replace(campaign, parties=tuple(new if party == old else party for party in campaign.parties))


def _replace_traveler(party: Party, old: Member | Vehicle, new: Member | Vehicle | None) -> Party:
    def update_reference(name: str | None) -> str | None:
        return (new.name if new else None) if party.find_traveler(name) == old else name

    def replace_in_group(travelers: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(filter(None, (new if traveler == old else traveler for traveler in travelers)))

    members = (
        replace(traveler, rides=update_reference(traveler.rides), assisted_by=update_reference(traveler.assisted_by))
        for traveler in replace_in_group(party.members)
    )
    return replace(party, members=tuple(members), vehicles=replace_in_group(party.vehicles))


def _rename_in_session(session: PlaySession, old_name: str, new_name: str) -> PlaySession:
    """Rename a traveler in the session's strain records, mode IDs and pending checks."""

    def rename(name: str) -> str:
        return new_name if name == old_name else name

    def rename_keys(amounts: StrainByName) -> StrainByName:
        return frozendict({rename(name): amount for name, amount in amounts.items()})

    def rename_mode(mode_id: ModeId) -> ModeId:
        return mode_id._replace(vehicle=rename(mode_id.vehicle))

    def rename_modes(modes: ModeState) -> ModeState:
        parked = sorted((rename_mode(mode_id), point) for mode_id, point in modes.parked)
        return ModeState(modes.mode_id and rename_mode(modes.mode_id), tuple(parked))

    state, strain = session.state, session.state.strain
    state = replace(
        state,
        modes=rename_modes(state.modes),
        strain=replace(strain, taken=rename_keys(strain.taken), deferred=rename_keys(strain.deferred)),
        crew_hours=tuple((rename_mode(mode_id), hours) for mode_id, hours in state.crew_hours),
    )
    connectors = tuple(
        ConnectorPath(
            tuple(segment._replace(mode_id=rename_mode(segment.mode_id)) for segment in connector.segments),
            connector.anchor,
            rename_modes(connector.modes),
        )
        for connector in session.connectors
    )
    checks = tuple(replace(check, who=rename(check.who)) for check in session.pending_checks)
    return replace(session, state=state, connectors=connectors, pending_checks=checks)


def _make_unique_name(name: str, used_names: Collection[str]) -> str:
    """Return `name`, with the lowest numeric suffix that is needed to avoid the case-folded `used_names`."""
    stem = name[:_MAX_STEM_LENGTH].rstrip(string.digits).rstrip() or name
    candidates = chain([name], (f"{stem} {number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate.casefold() not in used_names)
