"""The planning service's requests for the window's plan. The worker imports this module, so it must not import Qt."""

from typing import NamedTuple

from planner.analysis.suggestions import get_useful_alternative
from planner.export.headline import HeadlineText, format_headline
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.planning.trip_planner import Plan, TripPlanner
from planner.render.route_marks import RouteMarks, build_route_marks
from planner.simulation.itinerary import Itinerary


class PlanSummary(NamedTuple):
    """What the map and the headline show of a plan. Unpickling a whole plan would take most of a frame."""

    marks: RouteMarks
    headline: HeadlineText


def plan_and_summarize(
    planner: TripPlanner, campaign: Campaign, trip: Trip, *, refine: bool
) -> tuple[Plan | None, PlanSummary]:
    """Plan for the trip's own goal. Without `refine`, return only the summary."""
    plan = planner.plan_trip(campaign, trip, refine=refine, compare=False)
    return plan if refine else None, _summarize_plan(plan, numbers_steps=refine)


def compare_goals(planner: TripPlanner, campaign: Campaign, trip: Trip) -> tuple[Itinerary | None, PlanSummary]:
    """Return `Plan.other`, which can take far longer than the trip's own route, and a summary that includes it."""
    plan = planner.plan_trip(campaign, trip)
    return plan.other, _summarize_plan(plan, numbers_steps=True)


def prepare_searches(planner: TripPlanner, campaign: Campaign, trip: Trip) -> None:
    """Build the landmarks and distance fields that speed up the next search, on the graphs that the last plan used."""
    planner.get_router(campaign, trip.avoid).prepare_searches()


def _summarize_plan(plan: Plan, *, numbers_steps: bool) -> PlanSummary:
    marks = build_route_marks(plan.itinerary, get_useful_alternative(plan), numbers_steps=numbers_steps)
    return PlanSummary(marks, format_headline(plan.itinerary))
