"""The dialog that imports other programs' maps."""

from planner.ui.importing.dialog import run_import_dialog

__all__ = ["run_import_dialog"]
