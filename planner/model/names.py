"""Normalization of names, for matching typed text against the names of features."""

import re
import unicodedata

# Punctuation before a digit is kept, so that a position such as `1,2` or `-0100` never matches a numeric name.
_HYPHEN = re.compile(r"-(?!\d)|(?<=\w)-")
_PUNCTUATION = re.compile(r"[^\w\s](?!\d)|[^\w\s,.-]")


def fold_case(name: str) -> str:
    """Return `name` without differences of case, spacing or apostrophe style."""
    return " ".join(unicodedata.normalize("NFC", name).replace("’", "'").casefold().split())


def normalize_name(name: str) -> str:
    """Return `name` without differences of case, spacing, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return " ".join(_PUNCTUATION.sub("", _HYPHEN.sub(" ", decomposed)).split())
