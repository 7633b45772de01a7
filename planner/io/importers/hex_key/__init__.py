"""Hex keys: tables with one or more rows for each hex."""
