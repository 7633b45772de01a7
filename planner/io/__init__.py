"""The campaign file, the party file, and readers for other programs' maps."""
