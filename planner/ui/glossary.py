"""Explanations of the rules' terms, for display beside any text that uses them."""

import re

_DEFINITIONS = frozendict(
    {
        r"\bTE\d?\b": "TE is terrain ease, from 5 (a highway) down to 0 (the worst ground).",
        r"\bSPD\b": "SPD is a traveller’s Speed score.",
        r"\bBoonies\b": "The Boonies are all land beyond the patrols of a settlement.",
        r"\b([Cc]ivilized|patrolled)\b": "Civilized land is patrolled from a settlement nearby.",
        r"\(house\)": "(house) marks a figure that the rulebook does not give. Change it with Edit, beside Game rules.",
        r"\bd100\b": "d100 is a roll of percentile dice.",
    }
)


def explain_terms(text: str) -> list[str]:
    """Return the definition of each glossary term that `text` uses."""
    return [definition for pattern, definition in _DEFINITIONS.items() if re.search(pattern, text)]
