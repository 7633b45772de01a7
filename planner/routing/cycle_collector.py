"""Frees evicted graphs in time.

A graph and its caches form reference cycles. Python schedules their collection by the number of objects, and a few
arrays of many megabytes count for almost nothing.
"""

import gc

_MAX_GARBAGE_NODES = 100_000  # about 50 MB on a polygon map; a collection takes some tens of milliseconds


class CycleCollector:
    def __init__(self) -> None:
        self._garbage_node_count = 0

    def add_garbage(self, node_count: int) -> None:
        """Record that graphs of `node_count` nodes have been evicted."""
        self._garbage_node_count += node_count

    def collect_if_due(self) -> None:
        if self._garbage_node_count >= _MAX_GARBAGE_NODES:
            self._garbage_node_count = 0
            gc.collect()
