"""The combo box for the background terrain, which covers the unpainted parts of the picture."""

from planner.editing.terrains import BUILTIN_TERRAINS, get_custom_terrains
from planner.ui.document import Document
from planner.ui.editing.swatches import populate_terrain_choice
from planner.ui.widgets import ValueComboBox, connect_and_call
lazy from planner.digitizing.samples import set_background_terrain


class BackgroundChoice(ValueComboBox):
    LABEL = "Unmarked ground is"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setObjectName("background_terrain")
        self.setAccessibleName("Terrain of unmarked ground")
        self.setPlaceholderText("Off the map")
        self.activated.connect(self._on_activated)
        connect_and_call([document.changed], self._sync_with_document)

    def _sync_with_document(self) -> None:
        world = self._document.map
        if world.picture:
            terrain = world.picture.background_terrain
            terrains = *get_custom_terrains(world), *BUILTIN_TERRAINS
            populate_terrain_choice(self, terrains, terrain or terrains[0])
            self.set_value(terrain)

    def _on_activated(self) -> None:
        self._document.edit_map("Change the unmarked ground", set_background_terrain(self._document.map, self.value))
