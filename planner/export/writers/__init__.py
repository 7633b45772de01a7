"""One module per output format. Writers lay out a report and hold no game logic."""
