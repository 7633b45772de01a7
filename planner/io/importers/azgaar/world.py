"""A whole Azgaar world, as both a save and the full JSON hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from planner.io.importers.azgaar import terms
from planner.io.importers.azgaar.schema import Entities, Entity, Note, Settings
from planner.io.importers.input_file import DamagedFileError, convert_html_to_text
from planner.io.importers.parsed_map import TerrainTag
from planner.model.base import FloatArray, Point


@dataclass(frozen=True)
class World:
    settings: Settings
    size: Point | None
    biome_names: Sequence[str]
    entities: Entities
    # Indexed by cell
    sites: FloatArray
    shapes: NDArray[np.object_]
    heights: Sequence[float]
    lake_types: Sequence[str | None]  # None outside lakes
    biomes: Sequence[int]
    river_ids: Sequence[int]
    flux: Sequence[float]
    state_ids: Sequence[int]

    def __post_init__(self) -> None:
        if not len(self.sites) == len(self.biomes) == len(self.river_ids) == len(self.flux) == len(self.state_ids):
            raise DamagedFileError("its lists of cell values differ in length")
        if any(burg.cell >= len(self.sites) for burg in self.entities.burgs):
            raise DamagedFileError("a burg is in a cell that does not exist")

    @cached_property
    def tags(self) -> list[TerrainTag]:
        """The terrain of each cell."""
        return [
            terms.get_cell_tag(biome, height, lake_type, self.biome_names)
            for biome, height, lake_type in zip(self.biomes, self.heights, self.lake_types, strict=True)
        ]

    @cached_property
    def _cell_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    @cached_property
    def _notes_by_id(self) -> dict[str, Note]:
        return {note.id: note for note in self.entities.notes}

    def is_water(self, cell: int) -> bool:
        """Return whether `cell` is below sea level, as dry, frozen and lava lakes also are."""
        return self.heights[cell] < terms.SEA_LEVEL

    def find_touching_cells(self, cell: int) -> list[int]:
        return [*self._cell_tree.query(self.shapes[cell], "intersects").tolist()]

    def find_open_water(self, cell: int) -> list[int]:
        """Return the cells that touch `cell` and that ships can sail."""
        return [other for other in self.find_touching_cells(cell) if self.tags[other] in terms.WATER_TAGS]

    def get_name_and_notes(self, entity: Entity, note_id: str) -> tuple[str, str]:
        note = self._notes_by_id.get(note_id) or Note.model_validate({})
        return entity.name or note.name, convert_html_to_text(entity.note or note.legend)
