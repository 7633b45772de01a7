"""Classifies other programs' words for terrain, places and lines. The words are in resources/vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, cast

from planner.bundled import RESOURCES_DIRECTORY
from planner.errors import InvalidInputError
from planner.model.features import LineKind, PlaceKind
from planner.model.terrain import BIOMES, Terrain

# A terrain class is what a terrain word is read as: the name of a biome, a bare TE, NO_GO or OFF_MAP.
TE_CLASSES = tuple(f"TE{te}" for te in range(5, -1, -1))
NO_GO = "no-go"
OFF_MAP = "none"
TERRAIN_CLASSES = (*BIOMES, *TE_CLASSES, NO_GO, OFF_MAP)

BLANK = "(blank)"  # the word of a hex or polygon that has none

type Phrase = tuple[str, ...]  # word stems

_MAX_PHRASE_WORDS = 4
_MAX_TEXT_LENGTH = 500
_TE_PATTERN = re.compile(r"\bTE[ _:=-]?([0-5])\b", re.IGNORECASE)
_PART_SEPARATOR = re.compile(r"[,;/|+&()]|\s(?:with|and|[-–—])\s", re.IGNORECASE)
_DANGER_NUMBER = re.compile(r"([x×]?[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?) ?[x×]?", re.IGNORECASE)
_DATA = tomllib.loads((RESOURCES_DIRECTORY / "vocabulary.toml").read_text(encoding="utf-8"))
COLOUR_TERRAINS: Mapping[str, str] = frozendict(_DATA["colours"])


def normalize_text(text: str) -> str:
    """Remove differences of letter case, spacing and character width."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=4096)
def tokenize(text: str) -> Phrase:
    """Split `text` into stems on which singular and plural agree."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text[:_MAX_TEXT_LENGTH])
    words = re.findall(r"[^\W\d_]+|\d+", normalize_text(spaced))
    singulars = (re.sub(r"(?<=sh|ch|ss|no)es$|(?<!s)s$", "", word) for word in words)
    return tuple(re.sub(r"ie$", "y", word) for word in singulars)  # as in citie and prairie


def _load_phrases(section: str) -> dict[Phrase, str]:
    return {tokenize(word): name for name, words in _DATA[section].items() for word in (name, *words)}


_TERRAIN_PHRASES = _load_phrases("terrain") | _load_phrases("qualifiers")
_PLACE_PHRASES = _load_phrases("places")
_LINE_PHRASES = _load_phrases("lines")
_LAND_PHRASES = {tokenize(word): word for word in _DATA["land"]}
_WEAK_PHRASES = frozenset(map(tokenize, _DATA["weak_words"]))
_DANGER_PHRASES = frozendict(
    (tokenize(word), float(factor)) for factor, words in _DATA["danger"].items() for word in words
)
_CLEARING_PHRASES = frozenset(map(tokenize, _DATA["clearings"]))
_ROAD_NAME_WORDS = frozenset(
    ("", *tokenize(" ".join(_DATA["road_adjectives"]))),  # the stem of a possessive s is empty
).union(*(phrase for phrase, value in _TERRAIN_PHRASES.items() if value in TE_CLASSES))
_NO_GO_PHRASES = frozenset(map(tokenize, ("no-go", "no-go area", "blocked", "impassable")))


def _find_phrases(text: str, table: Mapping[Phrase, str]) -> Iterator[Phrase]:
    """Yield the phrases of `table` that occur in `text`, by greedy longest match."""
    words = tokenize(text)
    while words:
        length = next((length for length in range(_MAX_PHRASE_WORDS, 0, -1) if words[:length] in table), 0)
        if length:
            yield words[:length]
        words = words[length or 1 :]


def _split_parts(name: str) -> list[str]:
    """Split a compound such as `Hills / Forest` or `Plains with road`, dropping parts that have no letters."""
    return [part for part in _PART_SEPARATOR.split(name[:_MAX_TEXT_LENGTH]) if any(map(str.isalpha, part))]


def is_water(terrain_class: str | None) -> bool:
    return terrain_class in BIOMES and BIOMES[terrain_class].family == "water"


def create_terrain(terrain_class: str) -> Terrain:
    if terrain_class in BIOMES:
        return Terrain(terrain_class)
    return Terrain(te=int(terrain_class[-1])) if terrain_class in TE_CLASSES else Terrain(blocked=True)


def get_terrain_class(terrain: Terrain) -> str:
    return terrain.biome or (NO_GO if terrain.te is None else f"TE{terrain.te}")


def parse_te(text: str) -> int | None:
    """Return the TE in text such as `TE3` or `forest (TE 3)`."""
    match = _TE_PATTERN.search(text)
    return int(match[1]) if match else None


class _Term(NamedTuple):
    """A known phrase within a terrain name."""

    value: str  # a terrain class or a qualifier
    is_weak: bool


class Vocabulary:
    """The built-in terrain words, overridden by the GM's `aliases` (word to terrain class)."""

    def __init__(self, aliases: Mapping[str, str] | None = None) -> None:
        self._aliases = {
            BLANK if normalize_text(word) == "blank" else normalize_text(word): _parse_alias(word, target)
            for word, target in (aliases or {}).items()
        }
        # An alias also applies to a whole part of a compound, but never to a word within a longer name.
        self._part_aliases = {
            tokenize(word): target for word, target in self._aliases.items() if target not in (NO_GO, OFF_MAP)
        }

    def get_alias(self, word: str) -> str | None:
        """Return the terrain class that the GM gave to exactly this word."""
        key = normalize_text(word)
        return self._aliases.get(BLANK if key == "blank" else key)

    def classify(self, word: str) -> str | None:
        """Return the terrain class of `word`, or None if it is unknown or ambiguous."""
        if alias := self.get_alias(word):
            return alias
        if word == BLANK:
            return OFF_MAP
        if tokenize(word) in _NO_GO_PHRASES:
            return NO_GO
        te = parse_te(word)
        return self._classify_parts(_split_parts(_TE_PATTERN.sub("", word))) or (None if te is None else f"TE{te}")

    def classify_land(self, word: str) -> str | None:
        """Return the terrain class of the parts of `word` that are land: forest for `Lake / Forest`."""
        parts = [
            part for part in _split_parts(word) if not any(is_water(term.value) for term in self._find_terms(part))
        ]
        terrain_class = self._classify_parts(parts)
        return terrain_class if terrain_class in BIOMES else None

    def find_unused_aliases(self, words: Iterable[str]) -> list[str]:
        """Return the aliases that apply to none of `words`, either whole or as part of a compound."""
        if not self._aliases:
            return []
        whole_words = {BLANK if normalize_text(word) == "blank" else word for word in words}
        used_phrases = {
            tokenize(part) for word in whole_words for part in _split_parts(word)
        } & self._part_aliases.keys()
        used_words = set(map(normalize_text, whole_words))
        return [alias for alias in self._aliases if alias not in used_words and tokenize(alias) not in used_phrases]

    def _classify_parts(self, texts: list[str]) -> str | None:
        """Classify the parts of a compound. The first known part decides between land and water."""
        parts = list(filter(None, map(self._find_terms, texts)))
        if not parts:
            return None
        if len(parts) < len(texts) and all(term.is_weak for part in parts for term in part):
            return None  # in "Glass Blight + Old Highway", the unknown part is the terrain
        water_flags = set(map(is_water, _select_classes(parts[0])))
        if len(water_flags) > 1:
            return None  # "forest lake" is ambiguous
        terms = [term for part in parts for term in part if not water_flags or is_water(term.value) in water_flags]
        values = _select_classes(terms)
        if not values:
            return None
        values += [term.value for term in terms if term.value in _DATA["qualifiers"]]
        for first, second, mixture in _DATA["mixtures"]:
            if first in values and second in values:
                values = [mixture, *(value for value in values if value not in (first, second))]
        terrain_classes = [value for value in values if value in TERRAIN_CLASSES]
        return min(terrain_classes, key=lambda terrain_class: create_terrain(terrain_class).get_te("summer"))

    def _find_terms(self, part: str) -> list[_Term]:
        words = tokenize(part)
        if alias := self._part_aliases.get(words):
            return [_Term(alias, is_weak=False)]
        phrases = list(_find_phrases(part, _TERRAIN_PHRASES))
        terms = [
            _Term(_TERRAIN_PHRASES[phrase], phrase in _WEAK_PHRASES or _TERRAIN_PHRASES[phrase] in _DATA["weak"])
            for phrase in phrases
        ]
        if not _ROAD_NAME_WORDS.issuperset(words):
            terms = [term for term in terms if term.value not in TE_CLASSES]
        if not _CLEARING_PHRASES.isdisjoint(phrases):
            terms = [term for term in terms if not _is_wooded(term.value)]
        return terms


def _is_wooded(terrain_class: str) -> bool:
    return terrain_class in BIOMES and BIOMES[terrain_class].family in ("forest", "jungle")


def _select_classes(terms: list[_Term]) -> list[str]:
    """Return the terrain classes of the strong terms or, if there are none, of the weak ones."""
    class_terms = [term for term in terms if term.value in TERRAIN_CLASSES]
    return [term.value for term in class_terms if not term.is_weak] or [term.value for term in class_terms]


def _parse_alias(word: str, target: str) -> str:
    exact = next((name for name in TERRAIN_CLASSES if tokenize(name) == tokenize(target)), None)
    terrain_class = exact or _TERRAIN_PHRASES.get(tokenize(target))
    if terrain_class not in TERRAIN_CLASSES:
        raise InvalidInputError(
            f"--terrain {word}={target}: {target!r} is not a biome. Use one of: {', '.join(TERRAIN_CLASSES)}."
        )
    return terrain_class


classify_terrain = lru_cache(maxsize=4096)(Vocabulary().classify)


@lru_cache(maxsize=4096)
def is_land_word(text: str) -> bool:
    """Return whether `text` says "dry land" and nothing more specific."""
    return any(_find_phrases(text, _LAND_PHRASES)) and classify_terrain(text) == "plains"


def normalize_danger(text: str) -> str | None:
    """Return the factor in `2x`, `3 (high)` or `Perilous` as a number's text, or None if there is none."""
    if number := _DANGER_NUMBER.fullmatch(normalize_text(text).partition("(")[0].strip()):
        return number[1].lstrip("xX×")
    factor = _DANGER_PHRASES.get(tokenize(next(iter(_split_parts(text)), "")))
    return None if factor is None else f"{factor:g}"


@lru_cache(maxsize=4096)
def classify_place(text: str) -> PlaceKind | None:
    """Return the kind of place that `text` names. `Settlement` and `port` count only if nothing says more."""
    phrases = sorted(_find_phrases(text, _PLACE_PHRASES), key=lambda phrase: phrase in (("settlement",), ("port",)))
    kinds = [_PLACE_PHRASES[phrase] for phrase in phrases]
    return cast("PlaceKind | None", "landmark" if "landmark" in kinds else next(iter(kinds), None))


@lru_cache(maxsize=4096)
def classify_line(text: str) -> LineKind | None:
    """Return the kind of line that `text` names. The last word decides: a river road is a road."""
    kinds = [_LINE_PHRASES[phrase] for phrase in _find_phrases(text, _LINE_PHRASES)]
    return cast("LineKind | None", kinds[-1] if kinds else None)
