"""Runs a trip at the table: steps along its itinerary, the GM’s commands, and the log."""
