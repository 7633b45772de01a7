"""Paints maps and routes with QPainter, on any device."""
