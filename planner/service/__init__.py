"""Worker processes for the window: one plans trips and owns the routing caches, and one serializes large campaigns."""
