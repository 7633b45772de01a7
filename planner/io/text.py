"""Decodes text files, in a detected or a specified encoding."""

import codecs

lazy import chardet

from planner.errors import InvalidInputError

# Each further code page makes the detector misread some short Western files: cp1250 and Mac Roman both do.
_CANDIDATE_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "cp932",
)  # fmt: skip


def detect_encoding(content: bytes) -> str:
    result = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_CANDIDATE_ENCODINGS)
    return result["encoding"] or "utf-8"


def decode_text(content: bytes, encoding: str | None = None) -> str:
    """Decode `content` without its byte order mark. With no `encoding`, it is detected."""
    return content.decode(encoding or detect_encoding(content), "replace").removeprefix("\ufeff")


def normalize_encoding(encoding: str) -> str:
    """Return Python's canonical name for `encoding`, such as cp1252 for Windows-1252."""
    return codecs.lookup(encoding).name


def is_unicode(encoding: str) -> bool:
    return normalize_encoding(encoding).startswith("utf")


def check_encoding(encoding: str) -> None:
    """Raise InvalidInputError unless `encoding` names a character encoding."""
    try:
        b"\xff".decode(encoding, "replace")
    except LookupError, ValueError:
        raise InvalidInputError(
            f"--encoding {encoding} is not a known text encoding. Use one such as utf-8, cp1252, cp1250 or mac-roman."
        ) from None


def strip_unprintable(text: str) -> str:
    """Remove control characters, with which a name from a file could send commands to a terminal."""
    return "".join(filter(str.isprintable, text))
