"""Writes a report as a self-contained web page."""

from base64 import b64encode
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from planner.bundled import RESOURCES_DIRECTORY
from planner.export.report import Report


def write_html(report: Report, map_jpeg: bytes) -> str:
    return load_template("web.html").render(
        report=report, map_url=f"data:image/jpeg;base64,{b64encode(map_jpeg).decode()}"
    )


@cache
def load_template(name: str) -> Template:
    """Load `name` from resources/templates, with HTML escaping on."""
    loader = FileSystemLoader(RESOURCES_DIRECTORY / "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(name)
