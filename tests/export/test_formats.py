"""The default party walks plains at 2 mph: from A to B is 18 miles, and takes until 09:00 on day 2."""

import csv
import html
import io
import json
import re
from dataclasses import replace

import pytest
from PySide6.QtGui import QImage, QTextDocument

from planner.export.formats import FORMATS
from planner.model.campaign import Campaign
from planner.model.units import Units
from tests.support.maps import build_hex_map, build_trip

WORLD = build_hex_map("A . . B", B={"notes": "The ferryman lies."})
CAMPAIGN = Campaign(WORLD, trips=(build_trip(WORLD, "A", "B"),))
LONG_WORLD = build_hex_map("A" + "." * 239 + "B")
NINETY_DAY_CAMPAIGN = Campaign(LONG_WORLD, trips=(build_trip(LONG_WORLD, "A", "B"),))


def parse_csv(content, **dialect):
    return [*csv.DictReader(io.StringIO(content.decode("utf-8-sig")), **dialect)]


def count_pdf_pages(pdf):
    return len(re.findall(rb"/Type /Page\b", pdf))


def test_csv_has_a_bom_and_a_row_per_hour(export):
    content = export(CAMPAIGN, "csv")
    rows = parse_csv(content)
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["Kind"] for row in rows] == [*["travel"] * 8, "camp", "travel"]
    assert (rows[0]["Place"], rows[-1]["Total (mi)"]) == ("hex 0101", "18")
    assert "".join(row["GM's notes"] for row in rows) == "B: The ferryman lies."


def test_csv_supports_daily_detail_kilometres_and_decimal_commas(export):
    content = export(replace(CAMPAIGN, units=Units.KILOMETRES), "csv", detail="days", decimal_comma=True)
    assert [row["Distance (km)"] for row in parse_csv(content, delimiter=";")] == ["25,7495", "3,2187"]


def test_html_is_self_contained(export):
    page = export(CAMPAIGN, "html").decode()
    assert "The ferryman lies." in page and "day 2, 09:00" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))


def test_png_has_the_requested_size(export):
    image = QImage.fromData(export(CAMPAIGN, "png", width=640, height=360))
    assert (image.width(), image.height()) == (640, 360)


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_pdf_has_the_requested_paper_size(export, paper, points):
    media_box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", export(CAMPAIGN, "pdf", paper=paper))
    assert tuple(map(float, media_box.groups())) == points


def test_ninety_day_trip_fits_four_pages_and_one_discord_message(export):
    assert count_pdf_pages(export(NINETY_DAY_CAMPAIGN, "pdf", detail="days")) <= 4
    message = export(NINETY_DAY_CAMPAIGN, "discord").decode()
    assert len(message) <= 2000 and "day 90, 16:00" in message and message.rstrip().endswith("arrive at B")


@pytest.mark.parametrize(
    "name", ["<img src=x> & <b>Co</b>", "=1+1", "Mage 👩\u200d🔬", "*Star* | [[Link]] #tag", "@everyone \x1b[31m"]
)
def test_names_are_escaped(export, name):
    world = replace(WORLD, places=(WORLD.places[0], replace(WORLD.places[1], name=name)))
    campaign, expected_name = replace(CAMPAIGN, map=world), name.replace("\x1b", "")
    assert parse_csv(export(campaign, "csv"))[-1]["Place"] == ("'" if name[0] in "=@" else "") + name
    assert json.loads(export(campaign, "json"))["hours"][-1]["place"] == name
    page = export(campaign, "html").decode()
    assert "<img src=x" not in page and name in html.unescape(page)
    (text_document := QTextDocument()).setMarkdown(export(campaign, "md").decode())
    assert f"A → {expected_name}" in text_document.toPlainText()
    assert b"@everyone" not in export(campaign, "discord") and b"\x1b" not in export(campaign, "table")


def test_every_format_works_under_every_rule_set(export, any_rules):
    campaign = replace(CAMPAIGN, rules=any_rules)
    arrival = json.loads(export(campaign, "json"))["arrival"]
    for name in FORMATS:
        for players in (False, True):
            content = export(campaign, name, players=players)
            if name in ("html", "md", "discord", "table"):
                assert f"day {arrival['day']}, {arrival['time']}" in content.decode()
            assert len(content) > 200
