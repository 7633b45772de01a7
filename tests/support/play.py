"""Plays moves as the window does, saving the trip and reading it back after each."""

from dataclasses import replace

from pydantic_core import from_json

from planner.editing.discovery import set_discovered
from planner.io.validation import to_json, validate_as
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Member, Party
from planner.model.rolls import Rolls
from planner.model.trip import Conditions, Trip
from planner.model.weather import WeatherOverride, WeatherSettings
from planner.play.dice import RollRequest
from planner.play.headings import list_headings
from planner.play.journal import build_journal
from planner.play.moves import FollowRoute, Go, play_move
from planner.play.session import count_entries_to_camp, has_arrived
from tests.support.maps import PLANNER, build_trip

NO_ENCOUNTERS = Conditions(encounter_frequency=0)
MANUAL_DICE = Rolls(manual_dice=True)


def build_solo_party(**stats):
    return Party("Solo", (Member("Ash", spd=8, speed=20, feet=30, **stats),))


def build_fixed_weather(*days):
    """Return settings in which the first days have the given weather."""
    return WeatherSettings(1, tuple(WeatherOverride(index, weather) for index, weather in enumerate(days)))


class PlayDriver:
    def __init__(self, world, *stops, rules="legends", party=DEFAULT_PARTY, weather=None, **trip_fields):
        trip = build_trip(world, *stops, **{"conditions": NO_ENCOUNTERS, "rolls": Rolls(1)} | trip_fields)
        self.campaign = Campaign(world, rules, (party,), (trip,), weather=weather or WeatherSettings())
        self.requests = []

    @property
    def trip(self):
        return self.campaign.trips[0]

    @property
    def state(self):
        return self.trip.play.state

    @property
    def true_hex(self):
        return self.campaign.map.geometry.format_position(self.state.point)

    @property
    def believed_hex(self):
        return self.campaign.map.geometry.format_position(self.state.believed_point)

    @property
    def journal_texts(self):
        return [line.text for day in build_journal(self.campaign, self.trip).days for line in day.lines]

    def plan_itinerary(self):
        return PLANNER.plan_itinerary(self.campaign, self.trip)

    def play(self, move, *totals):
        """`totals` answer the roll requests in order; the last one answers any further requests."""
        answers = {}
        while isinstance(result := play_move(PLANNER, self.campaign, self.trip, move, answers), RollRequest):
            self.requests.append(result)
            answers[result.key] = totals[min(len(answers), len(totals) - 1)]
        world = set_discovered(self.campaign.map, result.revealed_indexes, discovered=True)
        self.campaign = replace(self.campaign, map=world, trips=(validate_as(Trip, from_json(to_json(result.trip))),))
        return self

    def go(self, compass_point, *totals, miles=4):
        return self.play(Go(dict(list_headings(self.campaign.map, self.trip, miles))[compass_point]), *totals)

    def play_hour(self, *totals):
        return self.play(FollowRoute(self.plan_itinerary(), 1), *totals)

    def play_to_camp(self, *totals):
        itinerary = self.plan_itinerary()
        return self.play(FollowRoute(itinerary, count_entries_to_camp(itinerary)), *totals)

    def play_to_end(self, play_step, *totals):
        for _ in range(500):
            if has_arrived(self.trip):
                return self
            play_step(self, *totals)
        raise AssertionError("the party never arrives")
