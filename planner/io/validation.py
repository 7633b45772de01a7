"""Validates plain data against type annotations."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from planner.errors import InvalidInputError
from planner.model.validation_errors import format_error_message, select_primary_error


def validate_as[T](value_type: type[T], data: object, labels: Mapping[str, str] = frozendict()) -> T:
    """Build a `value_type` from `data`, or raise InvalidInputError naming the entry and the field that is invalid.

    `labels` gives the names to show for fields. A field with an empty label is left out of the message.
    """
    try:
        value: T = _get_adapter(value_type).validate_python(data)  # type: ignore[arg-type]
    except ValidationError as validation_error:
        error = select_primary_error(validation_error)
        location, message = _format_location(error, data, labels), format_error_message(error)
        raise InvalidInputError(f"{location}: {message}." if location else f"{message}.") from None
    return value


def to_json(value: object) -> bytes:
    return _get_adapter(type(value)).dump_json(value)  # type: ignore[arg-type]


@cache
def _get_adapter(value_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(value_type)


def _format_location(error: ErrorDetails, data: Any, labels: Mapping[str, str]) -> str:
    """Return the path to the invalid field, starting from the last list item that has a name."""
    parts: list[str] = []
    for depth, key in enumerate(error["loc"], 1):
        if key in (range(len(data)) if isinstance(data, list | tuple) else data if isinstance(data, Mapping) else ()):
            data = data[key]
        elif not (error["type"] == "missing" and depth == len(error["loc"])):
            continue  # pydantic's tag for a member of a union
        if isinstance(key, str):
            parts.append(labels.get(key, key))
        elif isinstance(data, Mapping) and data.get("name"):
            parts = [str(data["name"])[:60]]
        else:
            parts.append(f"number {key + 1}")
    return ", ".join(filter(None, parts))
