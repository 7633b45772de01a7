"""Rewrites pydantic's validation errors for a GM."""

import reprlib
from collections.abc import Mapping

from pydantic_core import ErrorDetails, ValidationError

_UNKNOWN_FIELD = "unexpected_keyword_argument"
# By pydantic's error type or, failing that, its first word. Fields are those of the error's context, and `input`.
_MESSAGES = frozendict(
    {
        _UNKNOWN_FIELD: "there is no such field. Check its spelling",
        "missing": "this is missing. Add it",
        "too_long": "{actual_length} are past the limit of {max_length}. Remove some",
        "too_short": "there must be at least {min_length}. Add more",
        "string_too_long": "it is past the limit of {max_length} characters. Shorten it",
        "string_too_short": "it is empty. Fill it in",
        "greater_than": "it must be more than {gt}, not {input}",
        "greater_than_equal": "it must be at least {ge}, not {input}",
        "less_than": "it must be less than {lt}, not {input}",
        "less_than_equal": "it must be at most {le}, not {input}",
        "literal_error": "it must be {expected}, not {input}",
        "enum": "it must be {expected}, not {input}",
        "value_error": "{error}",
        "int": "it must be a whole number, not {input}",
        "float": "it must be a number, not {input}",
        "finite": "it must be a finite number, not {input}",
        "bool": "it must be true or false, not {input}",
        "string": "it must be text in quotes, not {input}",
        "tuple": "it must be a list in square brackets, not {input}",
        "list": "it must be a list in square brackets, not {input}",
        "dataclass": "it must be a table of fields and values, not {input}",
    }
)
_DEFAULT_MESSAGE = "{input} is not allowed here"


def select_primary_error(validation_error: ValidationError) -> ErrorDetails:
    # The deepest error belongs to the union member that matched best. A misspelt key is also a missing one.
    return max(validation_error.errors(), key=lambda error: (len(error["loc"]), error["type"] == _UNKNOWN_FIELD))


def format_error_message(error: ErrorDetails) -> str:
    template = _MESSAGES.get(error["type"]) or _MESSAGES.get(error["type"].partition("_")[0], _DEFAULT_MESSAGE)
    context = {key: _format_value(value) for key, value in error.get("ctx", {}).items()}
    value = error["input"]
    return template.format(**context, input=reprlib.repr(value) if isinstance(value, str) else _format_value(value))


def _format_value(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.10g}"
        case None:
            return "empty"
        case Mapping():
            return "a table"
        case list() | tuple():
            return "a list"
    return str(value)
