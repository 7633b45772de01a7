"""Chooses the actions of a trip: the search over simulator states, lodging, and the best pace."""
