"""Memoization by content, which carries geometric work from one version of a map to the next."""

import pickle
from collections.abc import Callable
from hashlib import blake2b

from cachetools import LRUCache

_MAX_CACHED_BYTES = 24 * 2**20


class ContentMemo:
    """Results are kept as pickles, which gives them an exact size and shares no mutable array between callers."""

    def __init__(self) -> None:
        self._results = LRUCache[tuple[object, bytes], bytes](_MAX_CACHED_BYTES, len)

    def call_function[*A, R](self, function: Callable[[*A], R], *arguments: *A) -> R:
        """Return `function(*arguments)`, which must be pure, from the cache if equal arguments were seen before."""
        key = function, blake2b(pickle.dumps(arguments)).digest()
        if key in self._results:
            cached_result: R = pickle.loads(self._results[key])
            return cached_result
        result = function(*arguments)
        if len(data := pickle.dumps(result)) <= _MAX_CACHED_BYTES // 4:
            self._results[key] = data
        return result
