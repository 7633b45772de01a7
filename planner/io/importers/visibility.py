"""Reads what a file says about the players' knowledge of a feature. Every reader uses it, and it fails closed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from planner.io.importers.input_file import clean_text


@dataclass(frozen=True)
class Visibility:
    secret: bool = False
    discovered: bool | None = None  # None if the file does not say
    notes: tuple[str, ...] = ()  # text under a secrecy heading, to be kept among the GM's notes
    unclear_values: tuple[str, ...] = ()  # neither a yes nor a no, and therefore read as secret

    @property
    def is_hidden(self) -> bool:
        """Whether a line, polygon or hex is GM only. These have no undiscovered level."""
        return self.secret or self.discovered is False


_UNSTATED = Visibility()


class VisibilityRole(Enum):
    """What a column or a property says about visibility."""

    SECRET_NOTES = auto()  # "Secrets", "GM": text for the GM; only a clear yes hides the feature
    PUBLIC = auto()  # "Visible to players": anything but a clear yes hides it
    SECRET = auto()  # "GM only": anything but a clear no hides it
    UNDISCOVERED = auto()
    DISCOVERED = auto()
    AUDIENCE = auto()  # "Visibility": a clear no, or a value that mentions secrecy, hides it
    DESCRIPTOR = auto()  # "Type": a value that mentions secrecy hides it


# The patterns match text with only its letters left, so that `GM only`, `gm_only` and `isGMOnly` are alike.
_GM = r"(?:gm|dm|referee|judge|keeper|gamemaster|dungeonmaster)s?"
_PLAYERS = r"(?:the)?(?:players?|pcs?|party)"
_SECRECY = (
    r"secre(?:t(?!ar)|cy)|hidden|conceal|spoiler|confidential|invisible|geheim|versteckt|oculto|caché"
    rf"|{_GM}(?:eyes)?only|only(?:for)?(?:the)?{_GM}|(?:notfor|no){_PLAYERS}$|(?:hide|keep)from"
)
_SECRECY_TERM = rf"(?:is|for)?(?:the)?(?:{_GM}|private|hide)"  # means secrecy only as the whole text
_NOTES = r"note|text|desc|info|detail|lore|comment|content"
_ROLE_PATTERNS = frozendict(
    {
        VisibilityRole.SECRET_NOTES: rf"(?=.*(?:{_SECRECY})).*(?:{_NOTES}).*|(?:{_GM})?secrets|{_GM}",
        VisibilityRole.PUBLIC: (
            rf"(?:is)?(?:public|visible|shown?|not(?:secret|hidden))(?:(?:to|on|in|for)?{_PLAYERS}(?:map)?)?"
            rf"|{_PLAYERS}(?:(?:can)?see|visible|facing)"
        ),
        VisibilityRole.SECRET: rf".*(?:{_SECRECY}).*|{_SECRECY_TERM}|hide(?:on|in|for).*|{_GM}eyes",
        VisibilityRole.UNDISCOVERED: rf"(?:is)?un(?:discovered|known|revealed)(?:(?:to|by){_PLAYERS})?",
        VisibilityRole.DISCOVERED: rf"(?:is)?(?:discovered|known|revealed)(?:(?:to|by){_PLAYERS})?|{_PLAYERS}known?",
        VisibilityRole.AUDIENCE: rf"(?:{_PLAYERS})?visibility|visibleto|audience|privacy|(?:for)?players",
        VisibilityRole.DESCRIPTOR: (
            r"(?:place|feature|location)?(?:kind|type)|class|category|group|layer|tags?|status|access"
        ),
    }
)

_BLANK_VALUES = frozenset(("", "-", "–", "—", "n/a", "null", "nan", "[]", "{}"))
_NO_VALUES = frozenset((
    "no", "n", "false", "f", "0", "0.0", "0,0", "off", "none", "☐", "[ ]",
    "nein", "non", "nee", "nej", "nie", "não", "нет", "falsch", "faux", "falso",
))  # fmt: skip
_YES_VALUES = frozenset((
    "yes", "y", "true", "t", "1", "1.0", "1,0", "on", "x", "✓", "✔", "☑", "✅", "[x]",
    "ja", "oui", "sí", "si", "sim", "tak", "да", "wahr", "vrai", "verdadero",
))  # fmt: skip
_PUBLIC_VALUES = frozenset(("public", "visible", "known", "discovered", "players", "not secret", "not hidden"))
_MAX_FLAG_WORDS = 3  # longer text under a heading such as "Public" is a description for the players


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:200].casefold()))


@lru_cache(maxsize=1024)
def mentions_secrecy(text: str) -> bool:
    """Return whether a name or a value, such as `secret trail` or `GM only`, says that something is secret."""
    letters = _extract_letters(text)
    return bool(re.search(rf"(?<!not)(?:{_SECRECY})", letters) or re.fullmatch(_SECRECY_TERM, letters))


def is_secrecy_marker(text: str) -> bool:
    """Return whether `text` is nothing but a word for secrecy."""
    return bool(re.fullmatch(_SECRECY, _extract_letters(text)))


def is_clear_no(value: object) -> bool:
    return _normalize_value(value) in _NO_VALUES


def is_flag_set(value: object) -> bool:
    """Return whether the value of a secrecy flag is anything but a blank or a clear no."""
    text = _normalize_value(value)
    return not (text in _BLANK_VALUES or text in _NO_VALUES or text in _PUBLIC_VALUES)


def _normalize_value(value: object) -> str:
    return clean_text(value).casefold().rstrip(".")


@lru_cache(maxsize=1024)
def classify_heading(heading: str) -> VisibilityRole | None:
    """Return the role of a column or property. A remark in parentheses, as in `Public (y/n)`, is ignored first."""
    for letters in (_extract_letters(heading.split("(")[0]), _extract_letters(heading)):
        for role, pattern in _ROLE_PATTERNS.items():
            if re.fullmatch(pattern, letters):
                return role
    return None


def parse_visibility(properties: Iterable[tuple[str, object]]) -> Visibility:
    """Combine a feature's (heading, value) pairs, and those of objects directly inside. The most restrictive wins."""
    if not (entries := _find_visibility_values(properties)):
        return _UNSTATED
    secret, discovered_values, notes, unclear_values = False, [], [], []
    for role, value in entries:
        if (text := _normalize_value(value)) in _BLANK_VALUES:
            continue
        is_yes, is_no = text in _YES_VALUES, text in _NO_VALUES
        is_public = is_yes or text in _PUBLIC_VALUES
        if text == "undiscovered" and role not in (VisibilityRole.SECRET, VisibilityRole.SECRET_NOTES):
            discovered_values.append(False)
            continue
        match role:
            case VisibilityRole.SECRET | VisibilityRole.SECRET_NOTES if is_yes or is_secrecy_marker(text):
                secret = True
            case VisibilityRole.SECRET | VisibilityRole.SECRET_NOTES if is_flag_set(text):
                notes.append(clean_text(value))
                if role is VisibilityRole.SECRET:
                    secret = True
                    unclear_values.append(clean_text(value))
            case VisibilityRole.PUBLIC:
                secret |= not is_public and (len(text.split()) <= _MAX_FLAG_WORDS or text.startswith(("no ", "not ")))
            case VisibilityRole.UNDISCOVERED if not is_no:
                discovered_values.append(False)
            case VisibilityRole.DISCOVERED:
                discovered_values.append(is_public)
                secret |= mentions_secrecy(text)
            case VisibilityRole.AUDIENCE:
                secret |= is_no or mentions_secrecy(text)
            case VisibilityRole.DESCRIPTOR:
                secret |= mentions_secrecy(text) and text != "private"  # a private road is no secret
    discovered = all(discovered_values) if discovered_values else None
    return Visibility(secret, discovered, tuple(notes), tuple(unclear_values))


def _find_visibility_values(properties: Iterable[tuple[str, object]]) -> list[tuple[VisibilityRole, object]]:
    """Return the role and the value of each property, or member of a property, whose heading has a role."""
    entries: list[tuple[VisibilityRole, object]] = []
    for heading, value in properties:
        if role := classify_heading(heading):
            entries.append((role, value))
        if isinstance(value, dict):
            entries += [(role, member) for name, member in value.items() if (role := classify_heading(name))]
    return entries
