"""Navigation of unvalidated JSON. Values of an unexpected type are skipped, so that validation reports them."""

from collections.abc import Iterator
from typing import Any

type JsonObject = dict[str, Any]


def find_objects(root: object, path: str) -> Iterator[JsonObject]:
    """Yield every object at the dotted `path`, descending into each list on the way. An empty path is `root`."""
    if isinstance(root, list):
        for item in root:
            yield from find_objects(item, path)
    elif isinstance(root, dict) and path:
        key, _, remainder = path.partition(".")
        yield from find_objects(root.get(key), remainder)
    elif isinstance(root, dict):
        yield root


def rename_keys(root: object, renames: dict[str, dict[str, str]]) -> None:
    """Apply `renames` (path to old key to new key) in order; a path uses the keys that earlier entries left."""
    for path, new_keys in renames.items():
        for target in find_objects(root, path):
            for old_key in new_keys.keys() & target.keys():
                target[new_keys[old_key]] = target.pop(old_key)
