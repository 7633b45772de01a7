"""The types of transport, and the ID of a mode of travel."""

from typing import Literal, NamedTuple

TransportType = Literal["ground", "ship", "barge", "train", "skyship", "flight", "soaring"]


class ModeId(NamedTuple):
    """Identifies one of a party's modes of travel."""

    transport: TransportType = "ground"
    vehicle: str = ""  # the name of the mode's first vehicle; empty for walking, flying and hired vessels


ON_FOOT = ModeId()
