"""Registers the commands with Typer and dispatches to them."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

lazy import typer

from planner.cli.exit_status import exit_on_error
lazy from planner.cli import analyses, maps, route
lazy from planner.cli.options import expand_wildcards
lazy from planner.ui.start import open_window


def run_command(arguments: list[str]) -> None:
    """Run the command that `arguments` name. Arguments that name no command are files to open in the window."""
    paths = [*map(Path, arguments)]
    if all(path.suffix and path.is_file() for path in paths):  # nothing to parse, so Typer need not be loaded
        sys.exit(open_window(paths))
    commands = _get_commands()
    if not (arguments[0] in commands or arguments[0].startswith("-")):
        arguments = ["window", *arguments]
    app = typer.Typer(
        help="Plan overland trips on a game master's own map. With no command, the window opens on any files given.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name, command in commands.items():
        # Wrapped, because Typer would exit with 1, which means no route, for an EOFError or a broken pipe.
        app.command(name, hidden=name == "window")(exit_on_error()(command))
    app(arguments, prog_name="planner")


def _get_commands() -> dict[str, Callable[..., None]]:
    return {
        "route": route.export_route,
        "options": analyses.report_route_options,
        "paces": analyses.report_paces,
        "deadline": analyses.report_deadline,
        "reach": analyses.report_reach,
        "pursuit": analyses.report_pursuit,
        "times": analyses.report_travel_times,
        "forecast": analyses.report_forecast,
        "info": maps.print_map_info,
        "convert": maps.convert_map,
        "window": _run_window,
    }


def _run_window(files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...")] = None) -> None:
    """Open the window."""
    sys.exit(open_window(expand_wildcards(files or [])))
