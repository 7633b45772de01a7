"""Imports other programs' maps, in two stages.

`formats.parse_map_files` reads files into a ParsedMap, which keeps the files' own terrain words. `building.build_map`
turns a ParsedMap and the import options into a Map. Parsing is the slow stage, and most options affect only building.
"""
