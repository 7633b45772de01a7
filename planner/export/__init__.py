"""Formats itineraries and analysis results as text, and redacts them for the players."""
