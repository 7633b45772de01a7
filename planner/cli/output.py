"""Writes a command's result to standard output or to `-o`, and protects existing files from `-o`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from planner.cli.options import warn_no_effect
from planner.errors import InvalidInputError
lazy from planner.export.formats import ExportFormat, choose_format
lazy from planner.io.disk import is_stream, write_bytes
lazy from planner.io.file_kinds import identify_source_file

OutputOption = Annotated[Path | None, Option("-o", "--output", metavar="FILE", readable=False)]
ForceOption = Annotated[bool, Option("--force", help="Let -o replace a campaign, or a map, party or rules file.")]

_STDOUT_PATHS = (Path("/dev/stdout"), Path("/dev/fd/1"), Path("/proc/self/fd/1"))


def check_output_path(output_path: Path | None, input_paths: Iterable[Path], *, force: bool) -> None:
    """Raise InvalidInputError if `output_path` is one of `input_paths` or another source file, unless `force`."""
    if output_path is None:
        if force:
            warn_no_effect("--force", "there is no -o")
        return
    if force or not output_path.is_file() or is_stream(output_path):
        return
    if any(path.exists() and path.samefile(output_path) for path in input_paths):
        description = "a file that this command reads"
    elif kind := identify_source_file(output_path):
        description = f"a {kind}"
    else:
        return
    raise InvalidInputError(f"{output_path} is {description}. Give -o another name, or add --force to replace it.")


def choose_output_format(name: str | None, output_path: Path | None) -> ExportFormat:
    """Choose by `name`, else by the suffix. A pipe or device with no suffix gets the format of standard output."""
    return choose_format(name, None if is_unnamed_stream(output_path) else output_path)


def is_unnamed_stream(output_path: Path | None) -> bool:
    """Return whether the output is a stream whose name implies no format."""
    return output_path is None or (is_stream(output_path) and not output_path.suffix)


def is_stdout(output_path: Path | None) -> bool:
    return output_path is None or output_path in _STDOUT_PATHS


def write_text(output_path: Path | None, text: str, encoding: str = "utf-8") -> None:
    """Write `text` in `encoding` to a file, or always in UTF-8 to standard output."""
    write_output(output_path, text.encode("utf-8" if is_stdout(output_path) else encoding, "replace"))


def write_output(output_path: Path | None, content: bytes) -> None:
    if output_path and not is_stdout(output_path):
        write_bytes(output_path, content)
        return
    if sys.stdout is None:
        raise InvalidInputError("There is no standard output. Name a file with -o.")
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again at exit, and would print that failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise InvalidInputError(f"Cannot write to standard output: {error.strerror}. Name a file with -o.") from None
