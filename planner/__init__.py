"""Overland Planner: trips on a game master's own map, hour by hour."""
