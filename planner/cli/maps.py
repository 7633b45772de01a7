"""`planner info` and `planner convert`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from planner.cli.options import MapOptions, add_options
from planner.cli.output import ForceOption, check_output_path, is_unnamed_stream, write_text
lazy from planner.export.map_files import write_map
lazy from planner.export.map_geojson import format_geojson
lazy from planner.export.map_info import describe_map, format_map_info
lazy from planner.io.campaign_file import back_up_other_version, describe_backup, is_campaign_file
lazy from planner.io.opening import log_warnings, open_campaign


@add_options(MapOptions)
def print_map_info(
    options: MapOptions, format: Annotated[Literal["table", "json"], Option(case_sensitive=False)] = "table"
) -> None:
    """Say what a map holds."""
    map_info = describe_map(options.maps, options.to_import_options())
    write_text(None, (json.dumps(map_info, indent=1) if format == "json" else format_map_info(map_info)) + "\n")
    if format == "json" or not sys.stdout.isatty():  # otherwise the table has just shown them
        log_warnings(map_info["remarks"])


@add_options(MapOptions)
def convert_map(
    options: MapOptions,
    output_path: Annotated[
        Path, Option("-o", "--output", metavar="FILE", readable=False, help="A .overland, .geojson or .csv file.")
    ],
    force: ForceOption = False,
) -> None:
    """Save any map as a campaign file, GeoJSON or a hex key."""
    check_output_path(output_path, options.maps, force=force)
    campaign = open_campaign(options.maps, options.to_import_options())
    if is_unnamed_stream(output_path):
        write_text(output_path, format_geojson(campaign.map))
        return
    if is_campaign_file(output_path) and (backup_path := back_up_other_version(output_path)):
        log_warnings([describe_backup(backup_path)])
    log_warnings(write_map(campaign, output_path))
