"""The table of export formats."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from planner.errors import InvalidInputError
from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.writers.csv import write_csv
from planner.export.writers.discord import write_discord
from planner.export.writers.json import format_json
from planner.export.writers.markdown import write_markdown
from planner.export.writers.plain_text import write_plain_text


class ExportFormat(NamedTuple):
    name: str
    title: str
    suffix: str
    option_names: tuple[str, ...]  # the fields of Options that it reads
    write_text: Callable[[ItineraryFormatter, ExportOptions], str] | None = (
        None  # None if it contains a map; render.paper writes those
    )
    encoding: str = "utf-8"

    @property
    def supports_journal(self) -> bool:
        return self.name not in ("discord", "csv", "json")

    def validate_content(self, formatter: ItineraryFormatter) -> None:
        """Raise InvalidInputError if this format cannot represent the content of `formatter`."""
        if formatter.is_journal and not self.supports_journal:
            names = ", ".join(
                output_format.name for output_format in FORMATS.values() if output_format.supports_journal
            )
            raise InvalidInputError(f"A journal cannot be written as {self.name}. Give --format one of: {names}.")

    def encode_text(self, text: str) -> bytes:
        return text.encode(self.encoding, "replace")


FORMATS = {
    output_format.name: output_format
    for output_format in (
        ExportFormat("pdf", "PDF", ".pdf", ("detail", "paper", "area")),
        ExportFormat("html", "Web page", ".html", ("detail", "area")),
        ExportFormat("png", "Map picture", ".png", ("area", "width", "height", "route", "legend")),
        ExportFormat("md", "Markdown", ".md", ("detail",), write_markdown),
        ExportFormat("discord", "Discord message", ".txt", ("detail",), write_discord),
        # Excel needs a byte order mark to read UTF-8.
        ExportFormat("csv", "Spreadsheet", ".csv", ("detail", "decimal_comma"), write_csv, "utf-8-sig"),
        ExportFormat("table", "Plain text", ".txt", ("detail",), write_plain_text),
        ExportFormat("json", "JSON", ".json", (), format_json),
    )
}
_FORMATS_BY_SUFFIX = {output_format.suffix: output_format for output_format in FORMATS.values()} | {
    ".htm": FORMATS["html"],
    ".markdown": FORMATS["md"],
}


def choose_format(name: str | None, path: Path | None) -> ExportFormat:
    """Return the format called `name`, else the one for the suffix of `path`, else plain text."""
    output_format = (
        FORMATS.get(name.lower()) if name else _FORMATS_BY_SUFFIX.get(path.suffix.lower()) if path else FORMATS["table"]
    )
    if output_format is None:
        problem = f"There is no format called {name!r}" if name else f"The suffix of {path} names no format"
        raise InvalidInputError(f"{problem}. Give --format one of: {', '.join(FORMATS)}.")
    return output_format
