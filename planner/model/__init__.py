"""The data model: maps, parties and trips, as immutable values that `dataclasses.replace` updates."""
