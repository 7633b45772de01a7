"""A file being imported, with its size limits, its decoding and the validation of its structure."""

import gzip
import html
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Le
from pydantic import BeforeValidator, TypeAdapter, ValidationError

from planner.errors import InvalidInputError
from planner.io.disk import read_bytes
from planner.io.importers.options import ImportOptions
from planner.io.text import decode_text, detect_encoding, is_unicode, normalize_encoding
from planner.progress import report_progress

MAX_BYTES = 200_000_000  # compressed or not
MAX_DEPTH = 100
MAX_COORDINATE = 9e8  # leaves room for a surrounding sea within the limits of a campaign file
_PROGRESS_INTERVAL = 256  # items
_SURROGATE = re.compile(r"[\ud800-\udfff]")

type Coordinate = Annotated[float, Ge(-MAX_COORDINATE), Le(MAX_COORDINATE)]
# Further elements, such as an elevation, are discarded.
type Position = Annotated[
    tuple[Coordinate, Coordinate], BeforeValidator(lambda value: value[:2] if isinstance(value, list) else value)
]


class DamagedFileError(Exception):
    """The file breaks the rules of its format. The optional argument says where; `formats` adds the file's name."""


class InputFile:
    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.path = path
        self.name = path.name
        self.options = options
        self.encoding: str | None = None  # set when `text` is first read
        self.content = read_bytes(path, limit=MAX_BYTES)
        if self.content.startswith(b"\x1f\x8b"):
            self.content = self._decompress()

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))

    @cached_property
    def ascii_prefix(self) -> str:
        """The ASCII characters at the start, in any encoding: enough to detect the format."""
        return self.content[:8192].replace(b"\0", b"").decode("ascii", "ignore").lstrip()

    @cached_property
    def text(self) -> str:
        detected, requested = detect_encoding(self.content), self.options.encoding
        # The code page chosen for one layer must not garble another layer that is valid Unicode.
        use_requested = requested and (is_unicode(requested) or not is_unicode(detected))
        self.encoding = normalize_encoding(requested if requested and use_requested else detected)
        return _normalize_characters(decode_text(self.content, self.encoding))

    @cached_property
    def json(self) -> Any:
        return parse_json(strip_json_wrapper(self.text))

    def create_error(self, predicate: str) -> InvalidInputError:
        """Return an error whose message is the file's name followed by `predicate`."""
        return InvalidInputError(f"{self.name} {predicate}")

    def create_format_error(self) -> InvalidInputError:
        return self.create_error(
            "is not a map that Overland Planner can read. It reads Azgaar (.map, full JSON, GeoJSON), "
            "Worldographer (.wxx), Text Mapper, GeoJSON and hex keys (CSV, xlsx, ods). "
            "From any other program, export a picture of the map and open that."
        )

    def create_size_error(self) -> InvalidInputError:
        return self.create_error(f"unpacks past the limit of {MAX_BYTES / 1e6:g} MB. Save a smaller map.")

    def create_limit_error(self, limit: int, item_name: str) -> InvalidInputError:
        return self.create_error(f"is past the limit of {limit:,} {item_name}. Save a smaller or a simpler map.")

    def _decompress(self) -> bytes:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(self.content)).read(MAX_BYTES + 1)
        except OSError, EOFError, zlib.error:
            raise DamagedFileError from None
        if len(content) > MAX_BYTES:
            raise self.create_size_error()
        return content


class NestingError(Exception):
    """The file nests deeper than MAX_DEPTH."""


def strip_json_wrapper(text: str) -> str:
    """Remove the leading comments or the code fence of JSON that was copied from a page, keeping line numbers."""
    wrapper = re.match(r"(?:\s*+(?://|```).*+)+", text)
    return "\n" * wrapper[0].count("\n") + text[wrapper.end() :].rstrip().removesuffix("```") if wrapper else text


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise NestingError from None
    except json.JSONDecodeError as error:
        raise DamagedFileError(f"its JSON breaks at line {error.lineno}, column {error.colno}") from None
    except ValueError:  # Python's limit on the digits of an integer
        raise DamagedFileError("a number is too long") from None


@cache
def _get_adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def validate_structure[T](schema: type[T], data: object, location: str) -> T:
    """Return `data` converted to `schema`, or raise DamagedFileError naming `location` and the invalid field."""
    try:
        value: T = _get_adapter(schema).validate_python(data)  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        path = ".".join(map(str, problem["loc"]))[:80]
        raise DamagedFileError(f"{location} {path}".strip() + f": {problem['msg'].lower()}") from None
    return value


def iterate_with_progress[T](items: Sequence[T]) -> Iterator[T]:
    def get_batch(start: int) -> Sequence[T]:
        report_progress(start / len(items))
        return items[start : start + _PROGRESS_INTERVAL]

    return chain.from_iterable(map(get_batch, range(0, len(items), _PROGRESS_INTERVAL)))


def clean_text(value: object) -> str:
    """Return `value` as text that can be saved: JSON may hold lone surrogates, which UTF-8 cannot."""
    text = "" if value is None else str(value)
    if text.isascii() and "\0" not in text:
        return text.strip()
    return _normalize_characters(_SURROGATE.sub("", text)).strip()


def _normalize_characters(text: str) -> str:
    """Remove NULs, and compose accents (NFC) so that a name matches what the GM types."""
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def convert_html_to_text(markup: str) -> str:
    text = re.sub(r"<(script|style)\b[^<]*", "", clean_text(markup), flags=re.IGNORECASE)
    text = re.sub(r"<(?:br|/p|/div|/li|/tr|/h\d)\b[^<>]*>", "\n", text, flags=re.IGNORECASE)
    lines = html.unescape(re.sub(r"</?[a-zA-Z!][^<>]*>", "", text)).splitlines()
    return "\n".join(filter(None, map(collapse_whitespace, lines)))
