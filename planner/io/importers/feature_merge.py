"""Three-way merge of a map's features: the last import (base), the GM's map (current) and the new import (incoming).

Features have no IDs in most formats, so they are matched by name and geometry. Matching can be wrong, so it does not
decide secrecy alone: any new or changed feature that may be a copy of one that the GM hid is hidden too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from planner.io.importers.parsed_map import SETTLEMENT_KINDS
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.terrain_layers import Region

type Feature = Place | LineFeature | Shortcut | Region
type Matches = dict[int, int]

_LINE_TOLERANCE_FRACTION = 0.02  # of the shorter line's length: lines this near each other coincide
_MIN_MATCH_OVERLAP = 0.5  # of the smaller feature
_MIN_COPY_OVERLAP = 0.15  # of the smaller feature; a line that only crosses another stays below it


@dataclass(frozen=True)
class FeatureMerge[F: Feature]:
    features: tuple[F, ...]  # the incoming ones in their order, then the GM's own
    successors: dict[int, F]  # by index in `current`
    newly_hidden: list[F]  # possible copies of a hidden feature


def merge_features[F: Feature](base: Sequence[F], current: Sequence[F], incoming: Sequence[F]) -> FeatureMerge[F]:
    """Keep the GM's changes field by field, including additions and removals. All else follows `incoming`."""
    current_by_base = _match_features(base, current)
    removed_indexes = set(range(len(base))) - current_by_base.keys()
    base_by_incoming = _match_features(incoming, base, removed_indexes)
    originals = {current_index: base[base_index] for base_index, current_index in current_by_base.items()}
    # A feature that the GM added here and then in the other program too is one feature.
    current_by_incoming: Matches = {}
    _match_by_keys(incoming, current, (_get_identity, _get_name), current_by_incoming, base_by_incoming, originals)

    merged: dict[int, F] = {}
    for index, feature in enumerate(incoming):
        if index in current_by_incoming:
            duplicate = current[current_by_incoming[index]]
            merged[index] = _replace_fields(duplicate, {"secret": True}) if feature.secret else duplicate
        elif index not in base_by_incoming:
            merged[index] = feature
        elif (current_index := current_by_base.get(base_by_incoming[index])) is not None:
            current_by_incoming[index] = current_index
            merged[index] = _merge_fields(originals[current_index], current[current_index], feature)

    newly_hidden = _hide_possible_copies(merged, current, originals, current_by_incoming)
    successors = {current_index: merged[index] for index, current_index in current_by_incoming.items()}
    retained = [
        feature
        for index, feature in enumerate(current)
        if index not in successors and (index not in originals or _find_changes(originals[index], feature))
    ]
    return FeatureMerge((*merged.values(), *retained), successors, newly_hidden)


def _replace_fields[F: Feature](feature: F, changes: dict[str, Any]) -> F:
    return feature.__replace__(**changes)  # type: ignore[return-value]


def _find_changes(before: Feature, after: Feature) -> dict[str, Any]:
    names = [field.name for field in fields(before)]
    return {name: getattr(after, name) for name in names if getattr(after, name) != getattr(before, name)}


def _merge_fields[F: Feature](base: F, current: F, incoming: F) -> F:
    changes = _find_changes(base, current)
    # Version 1 imported every place as known. Those places stay known, although a new import would not make them so.
    if isinstance(base, Place) and base.discovered and base.kind not in SETTLEMENT_KINDS:
        changes.setdefault("discovered", True)
    if isinstance(current, Shortcut) and not changes.keys().isdisjoint(("kind", "difficulty")):
        changes |= {"kind": current.kind, "difficulty": current.difficulty}  # valid only together
    return _replace_fields(incoming, changes)


# Secrecy


def _get_restrictions(feature: Feature) -> dict[str, bool]:
    """Return the field values that hide `feature` from the players."""
    restrictions = {"secret": True} if feature.secret else {}
    if isinstance(feature, Place) and not feature.discovered:
        restrictions["discovered"] = False
    return restrictions


def _hide_possible_copies[F: Feature](
    merged: dict[int, F], current: Sequence[F], originals: dict[int, F], current_by_incoming: Matches
) -> list[F]:
    """Apply each restriction that the GM made to the features in `merged` that may be copies. Return those changed."""
    predecessors = {index: current[current_index] for index, current_index in current_by_incoming.items()}
    changed_indexes = [
        index
        for index, feature in merged.items()
        if index not in predecessors or _get_identity(feature) != _get_identity(predecessors[index])
    ]
    surviving_indexes = set(current_by_incoming.values())
    hidden_indexes = set()
    for current_index, hidden in enumerate(current):
        original_restrictions = _get_restrictions(originals[current_index]) if current_index in originals else {}
        restrictions = dict(_get_restrictions(hidden).items() - original_restrictions.items())
        if not restrictions:
            continue
        copies = [index for index in changed_indexes if _may_be_copy(merged[index], predecessors.get(index), hidden)]
        if not copies and current_index in originals and current_index not in surviving_indexes:
            # It left the file without a trace, so it may have been both moved and renamed.
            copies = [
                index
                for index in changed_indexes
                if index not in predecessors and _get_kind(merged[index]) == _get_kind(hidden)
            ]
        for index in copies:
            if not restrictions.items() <= _get_restrictions(merged[index]).items():
                merged[index] = _replace_fields(merged[index], restrictions)
                hidden_indexes.add(index)
    return [merged[index] for index in sorted(hidden_indexes)]


def _may_be_copy(feature: Feature, predecessor: Feature | None, hidden: Feature) -> bool:
    """Return whether `feature` has the name of `hidden`, or has come to cover a substantial part of it."""
    if _get_name(feature) and _get_name(feature) == _get_name(hidden):
        return True
    if isinstance(feature, Place) or isinstance(hidden, Place):
        return predecessor is None and _get_geometry(feature) == _get_geometry(hidden)
    if isinstance(feature, Region) and _get_kind(feature) != _get_kind(hidden):
        return False
    overlap = _measure_overlap(hidden.shape, feature.shape)
    if predecessor and not isinstance(predecessor, Place):
        overlap -= _measure_overlap(hidden.shape, predecessor.shape)
    return overlap > _MIN_COPY_OVERLAP * min(_measure_size(hidden.shape), _measure_size(feature.shape))


# Matching


def _get_name(feature: Feature) -> Hashable:
    return feature.name.casefold()


def _get_kind(feature: Feature) -> Hashable:
    if isinstance(feature, Region):
        return feature.terrain and feature.terrain.biome
    return feature.kind


def _get_geometry(feature: Feature) -> Hashable:
    match feature:
        case Place():
            return feature.point
        case Shortcut():
            return feature.start, feature.end
        case LineFeature():
            return feature.points
        case Region():
            return feature.outline


def _get_identity(feature: Feature) -> Hashable:
    return _get_name(feature), _get_geometry(feature), _get_kind(feature)


def _get_endpoints(feature: Feature) -> Hashable:
    """Identifies a line that was rerouted between the same ends."""
    if isinstance(feature, LineFeature):
        return feature.kind, frozenset((feature.points[0], feature.points[-1]))
    return None


def _match_features(
    sources: Sequence[Feature], targets: Sequence[Feature], removed_targets: Collection[int] = ()
) -> Matches:
    """Map indexes of `sources` to indexes of `targets`, taking the most certain evidence first."""
    matches: Matches = {}
    _match_by_keys(sources, targets, (_get_identity,), matches)
    _match_by_overlap(sources, targets, matches, removed_targets, require_same_name=True)
    _match_by_keys(sources, targets, (_get_name, _get_geometry), matches)
    _match_by_overlap(sources, targets, matches, removed_targets, require_same_name=False)
    _match_by_keys(sources, targets, (_get_endpoints,), matches)
    return matches


def _match_by_keys(
    sources: Sequence[Feature],
    targets: Sequence[Feature],
    key_functions: Sequence[Callable[[Feature], Hashable]],
    matches: Matches,
    excluded_sources: Collection[int] = (),
    excluded_targets: Collection[int] = (),
) -> None:
    """Add to `matches` the unmatched features that have equal, non-empty keys, pairing duplicates in order."""
    for get_key in key_functions:
        unavailable, candidates = {*matches.values(), *excluded_targets}, defaultdict(list)
        for index in reversed(range(len(targets))):
            if index not in unavailable and (key := get_key(targets[index])):
                candidates[key].append(index)
        for index, feature in enumerate(sources):
            if index not in matches and index not in excluded_sources and (indexes := candidates.get(get_key(feature))):
                matches[index] = indexes.pop()


def _match_by_overlap(
    sources: Sequence[Feature],
    targets: Sequence[Feature],
    matches: Matches,
    removed_targets: Collection[int],
    *,
    require_same_name: bool,
) -> None:
    """Add to `matches` the unmatched lines or regions that mostly coincide, greedily by similarity."""
    source_shapes, target_shapes = _get_shapes(sources, matches.keys()), _get_shapes(targets, set(matches.values()))
    if not source_shapes or not target_shapes:
        return
    target_indexes, tree = list(target_shapes), shapely.STRtree(list(target_shapes.values()))
    candidates = []
    for source_index, shape in source_shapes.items():
        source = sources[source_index]
        tolerance = 0 if shape.area else shape.length * _LINE_TOLERANCE_FRACTION
        for tree_index in tree.query(shape, "dwithin", distance=tolerance):
            target_index = target_indexes[tree_index]
            target = targets[target_index]
            if (require_same_name and _get_name(source) != _get_name(target)) or not _are_compatible(source, target):
                continue
            overlap = _measure_overlap(shape, target_shapes[target_index])
            min_size, max_size = sorted((_measure_size(shape), _measure_size(target_shapes[target_index])))
            # Matching a removed feature discards the new one, so the two must coincide over most of both.
            is_strict = target_index in removed_targets or _get_kind(source) != _get_kind(target)
            if overlap > 0 and overlap >= _MIN_MATCH_OVERLAP * (max_size if is_strict else min_size):
                candidates.append((-overlap / max_size, source_index, target_index))
    matched_targets = set()
    for _, source_index, target_index in sorted(candidates):
        if source_index not in matches and target_index not in matched_targets:
            matches[source_index] = target_index
            matched_targets.add(target_index)


def _get_shapes(features: Sequence[Feature], excluded_indexes: Collection[int]) -> dict[int, BaseGeometry]:
    return {
        index: feature.shape
        for index, feature in enumerate(features)
        if index not in excluded_indexes and not isinstance(feature, Place)
    }


def _are_compatible(first: Feature, second: Feature) -> bool:
    """A trail may become a road, but a road along a river is not that river."""
    if isinstance(first, LineFeature) and isinstance(second, LineFeature):
        return first.kind == second.kind or (first.is_road and second.is_road)
    return True


def _measure_size(shape: BaseGeometry) -> float:
    return shape.area or shape.length


def _measure_overlap(first: BaseGeometry, second: BaseGeometry) -> float:
    """Return the area that two regions share, or the length of line `first` that runs along line `second`."""
    if first.area or second.area:
        return first.intersection(second).area if first.intersects(second) else 0
    tolerance = _LINE_TOLERANCE_FRACTION * min(first.length, second.length)
    return first.intersection(second.buffer(tolerance)).length if first.dwithin(second, tolerance) else 0
