"""Upgrades a version-1 trip in play, which named modes by their labels and held copies of the map's lines."""

from typing import Any, TypedDict

from pydantic import StrictFloat, StrictInt

from planner.io.migrations.json_paths import JsonObject, find_objects, rename_keys
from planner.io.validation import validate_as

_NIGHT_PREFIX = "In the night: "
_TRANSPORTS = ("ground", "ship", "barge", "train", "skyship", "flight", "soaring")
_VEHICLE_TRANSPORTS = {"cart": "ground", "wagon": "ground", "carpet": "flight"}  # any other kind is its own transport
_SESSION_KEYS = {
    "last_step": "last_step_index",
    "dues": "pending_checks",
    "targets": "encounter_targets",
    "checked": "last_check_ids",
}
_STATE_KEYS = {
    "morning": "day_start",
    "at": "point",
    "spot": "inner_point",
    "since_post": "miles_since_relay",
    "stage_miles": "ride_miles",
    "leaves": "departure_clock",
    "aloft": "flight_hours",
    "ridden": "mount_hours",
    "dark": "dark_hours",
    "extra": "extension_hours",
}


# What the conversion reads. Whatever it merely copies is validated afterward, as version 2.
type Point = tuple[StrictFloat, StrictFloat]
type _Pairs[T] = list[tuple[str, T]]


class _Line(TypedDict):
    kind: str
    points: list[Point]


class _Shortcut(TypedDict):
    kind: str
    start: Point
    end: Point


class _Footing(TypedDict):
    terrain: Any
    road: _Line | None


class _Tread(TypedDict):
    start: Point
    end: Point
    miles: StrictFloat
    footing: _Footing
    mode: str
    track: _Line | None
    barrier: _Line | None
    shortcut: _Shortcut | None


class _Approach(TypedDict):
    treads: list[_Tread]
    foothold: Point
    mode: str
    parked: _Pairs[Any]


class _Standing(TypedDict):
    footing: _Footing | None
    mode: str
    parked: _Pairs[Any]
    strain: _Pairs[Any]
    owed: _Pairs[Any]
    worked: _Pairs[Any]
    ridden: StrictFloat
    done: StrictFloat


class _LogEntry(TypedDict):
    kind: str
    text: str


class _Due(TypedDict):
    who: str
    roll: str


class _Session(TypedDict):
    now: _Standing
    log: list[_LogEntry]
    approaches: list[_Approach]
    dues: list[_Due]
    last_step: StrictInt


def assign_feature_ids(world: JsonObject) -> None:
    features = [feature for group in ("places", "lines", "shortcuts") for feature in find_objects(world, group)]
    for feature_id, feature in enumerate(features, 1):
        feature["feature_id"] = feature_id


def upgrade_session(session: JsonObject, world: JsonObject, party: JsonObject) -> None:
    """The features of `world` must have IDs. Raise InvalidInputError if `session` is not of version 1's shape."""
    validate_as(_Session, session)
    converter, old = _Converter(world, party), session.pop("now")
    rename_keys(session, {"": _SESSION_KEYS})
    session["connectors"] = [
        converter.convert_connector(approach, old.get("done", 0)) for approach in session.pop("approaches", [])
    ]
    session["state"] = converter.convert_state(old, session["connectors"])
    for entry in find_objects(session, "log"):
        if entry["kind"] == "travel":
            entry["labels"], entry["text"] = entry["text"].splitlines(), ""
        elif entry["kind"] == "encounter" and entry["text"].startswith(_NIGHT_PREFIX):
            entry["is_night"], entry["text"] = True, entry["text"].removeprefix(_NIGHT_PREFIX)
    for index, check in enumerate(session.get("pending_checks", [])):
        prefix = f"{check['who']} fails the {check['roll']}"
        for entry in session.get("log", [])[session.get("last_step_index", 0) :]:
            if check.get("failed") and entry["text"].startswith(prefix):
                entry["source"] = f"check {index}"


class _Converter:
    def __init__(self, world: JsonObject, party: JsonObject) -> None:
        self._lines, self._shortcuts = [*find_objects(world, "lines")], [*find_objects(world, "shortcuts")]
        self._vehicles = [*find_objects(party, "vehicles")]

    def convert_state(self, old: JsonObject, connectors: list[JsonObject]) -> JsonObject:
        state = {new_key: old[old_key] for old_key, new_key in _STATE_KEYS.items() if old_key in old}
        state |= {key: old[key] for key in ("clock", "miles") if key in old}
        modes, worked = self._convert_modes(old), dict(old.get("worked", []))
        is_vessel = modes["mode_id"] is not None and modes["mode_id"][0] not in ("ground", "flight", "soaring")
        if old.get("footing"):
            state["surface"] = self._convert_surface(old["footing"])
        tracks = (
            segment[6] for connector in connectors[:1] for segment in connector["segments"] if segment[5] == "track"
        )
        line = next((line for line_id in tracks for line in self._lines if line["feature_id"] == line_id), {})
        has_terms = any(line.get(key) for key in ("departures", "wait_minutes", "fare"))
        return state | {
            "modes": modes,
            "is_aboard": is_vessel and bool(old.get("underway")),
            "line_id": line["feature_id"] if has_terms else 0,
            "strain": {
                "taken": dict(old.get("strain", [])),
                "deferred": dict(old.get("owed", [])),
                "deferred_hours": old.get("owed_hours", 0),
            },
            "party_hours": worked.pop("", 0),
            "crew_hours": [
                [mode_id, hours] for label, hours in worked.items() if (mode_id := self._find_mode_id(label))
            ],
            "mount_check_count": int(old.get("ridden", 0) > 0),
        }

    def convert_connector(self, approach: JsonObject, done: float) -> JsonObject:
        """`done` is the fraction of a first crossing or shortcut that is behind the party."""
        segments = [self._convert_segment(tread) for tread in approach["treads"]]
        if segments and segments[0][5] in ("crossing", "shortcut"):
            start, end, miles = segments[0][:3]
            point = [origin + (target - origin) * done for origin, target in zip(start, end, strict=True)]
            segments[0] = [point, end, miles * (1 - done), *segments[0][3:7], None, [done, 1]]
        return {"segments": segments, "anchor": approach["foothold"], "modes": self._convert_modes(approach)}

    def _convert_segment(self, tread: JsonObject) -> list[Any]:
        kind, feature_id = "terrain", 0
        if road := tread["footing"].get("road"):
            feature_id = self._find_line_id(road)
            kind = "road" if feature_id else kind
        for old_key, line_kind in (("track", "track"), ("barrier", "crossing")):
            if line := tread.get(old_key):
                kind, feature_id = line_kind, self._find_line_id(line)
        if shortcut := tread.get("shortcut"):
            matches = (
                other
                for other in self._shortcuts
                if all(other.get(key) == shortcut[key] for key in ("kind", "start", "end"))
            )
            kind, feature_id = "shortcut", next(matches, {}).get("feature_id", 0)
        mode_id = self._find_mode_id(tread["mode"]) or ["ground", tread["mode"]]
        return [
            tread["start"],
            tread["end"],
            tread["miles"],
            self._convert_surface(tread["footing"]),
            mode_id,
            kind,
            feature_id,
        ]

    @staticmethod
    def _convert_surface(footing: JsonObject) -> list[Any]:
        road = footing.get("road")
        road_te = road and (road["te"] if road.get("te") is not None else 5 if road["kind"] == "road" else 4)
        return [footing["terrain"], footing.get("danger", 1), footing.get("civilized", False), road_te]

    def _convert_modes(self, old: JsonObject) -> JsonObject:
        parked = [[mode_id, point] for label, point in old.get("parked", []) if (mode_id := self._find_mode_id(label))]
        return {"mode_id": self._find_mode_id(old.get("mode", "")), "parked": parked}

    def _find_line_id(self, saved: JsonObject) -> int:
        """Version 1 kept a line's kind, name and two ends."""
        key = saved["kind"], saved.get("name"), saved["points"]
        for line in self._lines:
            points = line.get("points")
            if isinstance(points, list) and (line.get("kind"), line.get("name"), points[:1] + points[-1:]) == key:
                return int(line["feature_id"])
        return 0

    def _find_mode_id(self, label: str) -> list[str] | None:
        """A label was a transport, `the` and a hired vessel's kind, or vehicles' names joined by `and`."""
        for vehicle in self._vehicles:
            name, kind = str(vehicle.get("name")), str(vehicle.get("kind"))
            if label == name or label.startswith(f"{name} and "):
                return [_VEHICLE_TRANSPORTS.get(kind, kind), name]
        transport = label.removeprefix("the ")
        return [transport, ""] if transport in _TRANSPORTS else None
