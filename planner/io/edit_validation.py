"""Checks an edit against the limits that loading a campaign file enforces, so that whatever is saved can be opened."""

from dataclasses import fields
from functools import cache
from itertools import zip_longest
from typing import Any, get_type_hints

import numpy as np

from planner.errors import InvalidInputError
from planner.model.base import Model
lazy from planner.io.validation import validate_as


def validate_edit(edited: Model, original: Model | None) -> None:
    """Raise InvalidInputError if a field of `edited`, or of a nested model, violates its annotation.

    Models are immutable, so values shared with `original` are skipped and the cost depends on the size of the edit.
    """
    model_type: type = type(edited)
    for name, hint in _get_field_hints(model_type).items():
        value, original_value = getattr(edited, name), getattr(original, name, None)
        if value is original_value or isinstance(value, np.ndarray):  # an array's limits follow from its dtype and grid
            continue
        if isinstance(value, Model):
            validate_edit(value, original_value)
            continue
        try:
            validate_as(hint, value)  # checks only the type of a nested model, not its fields
        except InvalidInputError as error:
            raise InvalidInputError(
                f"That change was not made. {name.replace('_', ' ').capitalize()}: {error}"
            ) from None
        if isinstance(value, tuple) and value and isinstance(value[0], Model):
            _validate_items(value, original_value or ())


def _validate_items(items: tuple[Model, ...], original_items: tuple[Model, ...]) -> None:
    original_ids = set(map(id, original_items))
    for item, original_item in zip_longest(items, original_items):
        if isinstance(item, Model) and id(item) not in original_ids:
            validate_edit(item, original_item)


@cache
def _get_field_hints(model_type: type[Any]) -> dict[str, Any]:
    hints = get_type_hints(model_type, include_extras=True)
    return {field.name: hints[field.name] for field in fields(model_type)}
