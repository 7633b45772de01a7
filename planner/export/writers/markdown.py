"""Writes a report as Markdown with tables, plus Obsidian's front matter and callouts."""

import json
import re
from collections.abc import Iterable, Iterator

from planner.export.formatter import ItineraryFormatter, strip_control_characters
from planner.export.journal import build_report
from planner.export.options import ExportOptions
from planner.export.report import Table

type Block = list[str]  # the lines of one paragraph, list or table

_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&^{}]|=(?==)|(?<==)=|%(?=%)|(?<=%)%|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")


def write_markdown(formatter: ItineraryFormatter, options: ExportOptions, *, include_front_matter: bool = True) -> str:
    """Return the report as Markdown. Front matter works only at the top of a file, so pasted text omits it."""
    report = build_report(formatter, options)
    format_section = _format_journal_day if formatter.is_journal else format_table
    tables = (report.directions, report.overview, *report.supplies, *report.days)
    blocks = [
        _format_front_matter(formatter) if include_front_matter and not formatter.is_journal else [],
        [f"# {escape_markdown(report.title)}"],
        [f"*{escape_markdown(report.settings)} · {report.edition}*"],
        [f"**{escape_markdown(report.warning)}**"] if report.warning else [],
        [f"- **{label}:** {escape_markdown(value)}" for label, value in report.summary],
        *([f"> {escape_markdown(remark)}"] for remark in report.remarks),
        *(block for table in tables for block in format_section(table)),
    ]
    if report.house_rules:
        blocks += [["## House rules"], [f"- {escape_markdown(rule)}" for rule in report.house_rules]]
    if report.attribution:
        blocks.append([f"*{escape_markdown(report.attribution)}*"])
    return join_blocks(blocks)


def join_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with everything escaped that would be parsed as markup."""
    line = " ".join(strip_control_characters(text).split())
    return _MARKUP.sub(lambda match: f"\\{match[0]}" if _is_markup(match) else match[0], line)


def format_table(table: Table) -> Iterator[Block]:
    """Yield a heading and a table. The GM's notes can be long, so they follow it as callouts."""
    if not table.lines:
        return
    headings = [column.heading for column in table.columns]
    alignments = ["---:" if column.is_numeric else "---" for column in table.columns]
    rows = [line.cells for line in table.lines]
    events = ["; ".join(str(note) for note in line.notes if note.kind != "gm") for line in table.lines]
    if any(events):
        headings.append("Notes")
        alignments.append("---")
        rows = [[*cells, event_text] for cells, event_text in zip(rows, events, strict=True)]
    yield [f"## {escape_markdown(table.title)}"]
    if table.subtitle:
        yield [f"*{escape_markdown(table.subtitle)}*"]
    yield [_format_row(headings), f"|{'|'.join(alignments)}|", *map(_format_row, rows)]
    for line in table.lines:
        for note in (note for note in line.notes if note.kind == "gm"):
            time_label = line.cells[0] if ":" in line.cells[0] else f"day {line.cells[0]}"
            title = f"> [!note] {escape_markdown(note.subject)} ({escape_markdown(time_label)})"
            yield [title, *(f"> {escape_markdown(text)}".rstrip() for text in note.text.splitlines())]


def _format_front_matter(formatter: ItineraryFormatter) -> Block:
    # Obsidian parses links and tags in text properties, so these hold nothing that the GM typed.
    properties = {
        "days": len(formatter.itinerary.days),
        "distance": round(formatter.itinerary.miles * formatter.units.per_mile, 1),
        "units": formatter.units.value,
    }
    return ["---", *(f"{key}: {json.dumps(value)}" for key, value in properties.items()), "---"]


def _is_markup(match: re.Match[str]) -> bool:
    """Return whether `match` needs escaping; "1." and "1)" start a list only at the start of a line."""
    prefix = match.string[: match.start()]
    return match[0] not in ".)" or prefix.isdigit() or prefix.endswith("www")


def _format_journal_day(day: Table) -> Iterator[Block]:
    if day.lines:
        yield [f"## {escape_markdown(day.title)}"]
        yield [f"- **{time}** {escape_markdown(text)}" for time, text in (line.cells for line in day.lines)]


def _format_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(escape_markdown, cells)) + " |"
