"""The map widget and the interface of its tools."""
