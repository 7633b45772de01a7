"""Makes the hex of a settlement passable on foot where the file names only the water beside it."""

from dataclasses import replace

from planner.io.importers.parsed_map import ParsedMap
from planner.io.importers.vocabulary import Vocabulary, is_water


def convert_settled_water_to_shore(parsed: ParsedMap, vocabulary: Vocabulary) -> ParsedMap:
    """Return `parsed` with each water hex that holds a settlement changed to land, and add warnings.

    The hex of a GM-only settlement is unchanged unless it is hidden too: land would reveal the settlement.
    """
    if not parsed.is_hex_map:
        return parsed
    shore_tags, converted_names, secret_names = {}, [], []
    for place in parsed.places:
        if place.kind == "landmark" or not (tag := parsed.hexes.get(hex_ := parsed.find_hex(place.point))):
            continue
        terrain_class = (
            vocabulary.get_alias(tag.word) or vocabulary.classify(tag.lookup_word) or vocabulary.classify(tag.word)
        )
        if not is_water(terrain_class):
            continue
        if place.secret and hex_ not in parsed.secret_hexes:
            secret_names.append(place.name)
            continue
        land_class = vocabulary.classify_land(tag.word) or "coast"
        shore_tags[hex_] = tag._replace(word=f"{tag.word} (shore)", lookup_word=land_class)
        converted_names.append(place.name)
    parsed.warn("Water hexes read as land, since they hold a settlement", converted_names)
    parsed.warn("GM-only settlements left in water, since land there would reveal them", secret_names)
    return replace(parsed, hexes=parsed.hexes | shore_tags) if shore_tags else parsed
