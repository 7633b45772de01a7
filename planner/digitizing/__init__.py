"""Digitizing of a map picture: grid detection, georeferencing and terrain classification."""
