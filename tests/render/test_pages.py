"""The text on a page is recorded as it is painted."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import pytest
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.report import Report
from planner.model.campaign import Campaign
from planner.render.paper.pages import PageLayout
from tests.support.maps import build_hex_map, build_trip, plan_trip

pytestmark = pytest.mark.usefixtures("qapp")

BODY_WIDTH, BODY_HEIGHT = 794 - 100, 1123 - 114  # A4 at 96 pixels an inch, less the margins and the footer


class PaintedText(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float


class RecordingPainter(QPainter):
    def __init__(self, device):
        super().__init__(device)
        self.texts = []

    def drawText(self, *arguments):
        if len(arguments) == 2:  # the footer is drawn in a box
            point, text = arguments
            width = QFontMetricsF(self.font()).horizontalAdvance(text)
            self.texts.append(PaintedText(text, point.x(), point.x() + width, point.y()))


def paint_pages(drawing, **destination):
    world = build_hex_map(drawing)
    trip = build_trip(world, "A", "B")
    world = replace(world, places=(world.places[0], replace(world.places[1], **destination)))
    campaign = Campaign(world, trips=(trip,))
    report = Report(ItineraryFormatter(campaign, plan_trip(campaign, trip).itinerary))
    layout, pages = PageLayout(report, ExportOptions(paper="a4"), sharpness=1), []
    for page_index in range(len(layout)):
        painter = RecordingPainter(image := QImage(layout.size, QImage.Format.Format_RGB32))
        layout.paint(painter, page_index)
        painter.end()
        del image
        pages.append(painter.texts)
    for page in pages:
        assert all(text.left >= 0 and text.right <= BODY_WIDTH + 1 and text.baseline <= BODY_HEIGHT for text in page)
        for first, second in pairwise(page):
            assert first.baseline < second.baseline or first.right <= second.left + 0.5, "texts overlap"
    return [[text.text for text in page] for page in pages]


def test_long_overview_repeats_its_headings_and_no_day_is_split():
    pages = paint_pages("A" + "." * 239 + "B")  # 90 days of 8 hours
    assert "Day by day" in pages[0] and pages[1][:2] == ["DAY", "BY WAY OF"]
    titles = [text for page in pages for text in page if text.startswith("Day ") and ":" in text]
    assert [title.split(":")[0] for title in titles] == [f"Day {number}" for number in range(1, 91)]
    assert all(page.count("TIME") == page.count("08:00") == page.count("15:00") for page in pages)


def test_note_longer_than_a_page_is_printed_whole():
    words = [f"w{index}🐉" for index in range(3000)]
    pages = paint_pages("A . B", notes=" ".join(words))
    note_lines = [text for page in pages for text in page if "🐉" in text]
    assert "".join(note_lines).replace(" ", "") == "".join(words)
    assert sum(any("🐉" in text for text in page) for page in pages) > 1


@pytest.mark.parametrize("name", ["<b>Inn</b> & Co", "Llanfair" * 30])
def test_name_is_printed_as_typed_and_stays_in_its_column(name):
    assert name in "".join(text for page in paint_pages("A . B", name=name) for text in page)
