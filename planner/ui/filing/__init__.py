"""Opening, saving, autosaving and recovering campaigns."""
