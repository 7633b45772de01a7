"""Mutation fuzzing of map files. Every mutant must give a usable map or a PlannerError."""

import gzip
import io
import json
import random
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

from planner.errors import PlannerError
from planner.export.map_info import describe_map
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.weather import Weather, WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.play.moves import Sleep, play_move
from tests.io.importers.test_azgaar import FILE_VARIANTS
from tests.support.map_files import add_proportional_features, build_map_files, encode_zip
from tests.support.maps import PLANNER, add_line, add_shortcut, build_hex_map, build_trip, plan_trip
from tests.support.play import MANUAL_DICE, PlayDriver
from tests.support.random_maps import generate_hex_map, generate_polygon_map, sample_land_points

_FAILED_ROLL = 1
_NUMBERS = ["0", "-1", "1e-300", "1e308", "1e999", "NaN", "99999", "100000000", "-8e8", "9" * 30, "0.5", "", "٣", "²"]
_WORDS = ["", "null", "true", "[]", "{}", "\0", '"', "<", "&", "é" * 300, "\\ud800", "river", "hex", "\n", "=1+1"]
_VALUES = [None, True, 0, -1, 1e-300, 1e8, -9e8, 10**30, "", "x", [], {}, [[]], [0, 0], [[0, 0]] * 3, {"type": "Point"}]


def build_seed_corpus(directory):
    """Return a small, valid file of each format, by name."""
    files = build_map_files(49) | {
        "full.json": FILE_VARIANTS["full JSON"].encode(),
        "old.map": FILE_VARIANTS["old"].encode(),
    }
    files["burgs.csv"] = b"Id,Burg,Population,Latitude,Longitude,Port\n1,Quay,1200,10.5,-3.25,port\n"
    party = Party("Carters", (Member("Ash", spd=8, speed=20),), (Vehicle("Gull", "ship"),))
    for name, terrain_map in {"hexes": generate_hex_map(49, clump=1), "polygons": generate_polygon_map(12)}.items():
        world = add_shortcut(add_proportional_features(terrain_map, 1), "ferry", "Place 0", "Place 2", minutes=30)
        world = add_line(world, "rail", "Place 1", "Place 2", departures=(600,))
        trip = build_trip(world, "Place 0", "Place 1", "Place 2", by="ground,train,barge,ship")
        drawn_stop = replace(trip.waypoints[1], drawn=True, shape_points=(world.places[2].point,))
        trips = trip, replace(trip, waypoints=(trip.waypoints[0], drawn_stop))
        save_campaign(Campaign(world, "wyrlde", (party,), trips), path := directory / f"{name}.overland")
        files[path.name] = path.read_bytes()
    save_campaign(_build_wilderness_campaign(), path := directory / "wilderness.overland")
    return files | {path.name: path.read_bytes()}


def _build_wilderness_campaign():
    """Return a campaign whose party travels freely, with weather and stock, and is lost."""
    world = build_hex_map(".....\n.A..B\n.....")
    options = WildernessOptions(weather=True, navigation=True, stock=True)
    driver = PlayDriver(world, "A", "B", wilderness=options, rolls=MANUAL_DICE).go("E", _FAILED_ROLL)
    assert driver.state.disorientation and driver.state.stock and driver.state.weather
    weather = WeatherSettings(7).with_override(3, Weather("storm", "cold", "strong"))
    return replace(driver.campaign, trips=(driver.trip,), weather=weather)


def mutate_file(content, seed):
    return _mutate(content, random.Random(seed))


def exercise_file(path):
    """Open, save and plan on `path`; return whether it opened. Any error but a PlannerError propagates."""
    import_options = ImportOptions() if path.suffix == ".overland" else ImportOptions(6, "odd-q")
    with suppress(PlannerError):
        describe_map([path], import_options)
    try:
        campaign = open_campaign([path], import_options)
    except PlannerError as error:
        assert len(str(error)) < 2000, "the message is too long to read"
        return False
    save_campaign(campaign, copy_path := path.with_name("copy.overland"))
    world = load_campaign(copy_path).map
    stops = [place.point for place in world.places[:2]] + sample_land_points(world, 1)
    for trip in [trip for trip in (*campaign.trips, build_trip(world, *stops)) if len(trip.waypoints) > 1][:2]:
        with suppress(PlannerError):
            if trip.play:
                play_move(PLANNER, campaign, trip, Sleep())
            plan_trip(campaign, trip)
    return True


def _mutate(content, rng):
    """Mutate mostly inside any compression, so that the mutation reaches the parser."""
    if rng.random() < 0.15:
        return _mutate_bytes(content, rng)
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(_mutate(gzip.decompress(content), rng), 1)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        largest_name = max(entries, key=lambda name: len(entries[name]))
        return encode_zip(entries | {largest_name: _mutate(entries[largest_name], rng)})
    encoding = "utf-16" if b"\0" in content[:8] else "utf-8"
    text = content.decode(encoding, "replace")
    if text.startswith("{") and rng.random() < 0.6:
        return json.dumps(_mutate_json(json.loads(text), rng)).encode()
    for _ in range(rng.choice([1, 1, 2, 5])):
        pattern, replacements = rng.choice([(r"-?[\d.]+", _NUMBERS), (r"-?[\d.]+", _NUMBERS), (r"[A-Za-z]+", _WORDS)])
        start, end = rng.choice([match.span() for match in re.finditer(pattern, text)] or [(0, 0)])
        text = text[:start] + rng.choice(replacements) + text[end:]
    return text.encode(encoding)


def _mutate_bytes(content, rng):
    start = rng.randrange(len(content))
    end = start + rng.choice([1, 4, 40, len(content)])
    return content[:start] + rng.choice([b"", rng.randbytes(4), content[start:end] * 3]) + content[end:]


def _mutate_json(data, rng):
    container = data
    while True:
        key = rng.choice([*container] if isinstance(container, dict) else range(len(container)))
        if not (isinstance(container[key], dict | list) and container[key] and rng.random() < 0.9):
            break
        container = container[key]
    if rng.random() < 0.2:
        del container[key]
    else:
        container[key] = rng.choice(_VALUES)
    return data
