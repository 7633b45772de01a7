"""Encodes an export in any format as bytes."""

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPdfWriter

from planner.bundled import APP_NAME
from planner.export.formats import ExportFormat
from planner.export.formatter import ItineraryFormatter
from planner.export.journal import build_report
from planner.export.options import ExportOptions
from planner.export.writers.html import write_html
from planner.render.paper.pages import PageLayout
from planner.render.paper.trip_map import TripMap

_WEB_WIDTH = 860


def start_offscreen_application() -> None:
    """Create an offscreen QGuiApplication if there is none; fonts require one."""
    if not QGuiApplication.instance():
        QGuiApplication(["planner", "-platform", "offscreen"])


def encode_document(file_format: ExportFormat, formatter: ItineraryFormatter, options: ExportOptions) -> bytes:
    file_format.validate_content(formatter)
    if file_format.write_text:
        return file_format.encode_text(file_format.write_text(formatter, options))
    if file_format.name == "png":
        image = TripMap(formatter, options).render_image()
        image.setText("Software", APP_NAME)  # lets `identify_source_file` tell an export from a GM's own picture
        return _encode_image(image, "png", 80)  # higher is less compression
    report = build_report(formatter, options)
    if file_format.name == "pdf":
        return _encode_pdf(PageLayout(report, options))
    trip_map = TripMap(formatter, options, numbers_steps=report.is_handout)
    size = QSize(_WEB_WIDTH, round(_WEB_WIDTH * min(max(trip_map.aspect_ratio, 0.5), 1)) + 70)
    return file_format.encode_text(write_html(report, _encode_image(trip_map.render_for_page(size, 2), "jpeg", 85)))


def _encode_pdf(pages: PageLayout) -> bytes:
    buffer = _open_buffer()
    writer = QPdfWriter(buffer)
    writer.setTitle(pages.title)
    writer.setCreator(APP_NAME)
    writer.setPageSize(pages.paper)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    pages.print_pages(writer)
    return bytes(buffer.data().data())


def _encode_image(image: QImage, file_format: str, quality: int) -> bytes:
    buffer = _open_buffer()
    image.save(buffer, file_format, quality)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer
