"""Map edits, as pure functions from one immutable value to the next."""
