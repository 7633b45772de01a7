"""In Legends, the default party walks a 6-mile hex of plains in 3 hours, and travels 8 hours a day from 08:00."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from planner.io.campaign_file import save_campaign
from planner.model.campaign import Campaign
from planner.model.fog_of_war import FogOfWar
from planner.model.provisions import Stock
from planner.model.rolls import CheckId, Rolls
from planner.model.trip import Trip
from planner.model.weather import Weather
from planner.model.wilderness import WildernessOptions
from planner.ui.exporting.players_window import PlayersWindow
from planner.ui.play.weather_layer import WeatherLayer
from tests.support.maps import build_box_map, build_hex_map, build_trip
from tests.support.play import MANUAL_DICE, NO_ENCOUNTERS, build_fixed_weather
from tests.support.play_panel import (
    click_and_wait,
    click_check_box,
    click_menu_item,
    click_row,
    get_row_texts,
    select_tab,
)

Key = Qt.Key
BARE_WORLD = build_hex_map(
    """
    . . . . . . . . . .
     . . . . . . . . . .
    . . . . . . . . . .
     . . . . . . . . . .
    . A . . . . . . . B
     . . . . . . . . . .
    . . . . . . . . . .
     . C . . . . . . . .
    ~ . . . . . . . . .
    """,
    C={"discovered": False, "kind": "village", "notes": "Ruled by a <b>goose</b>."},
)
WORLD = replace(BARE_WORLD, terrain_layer=replace(BARE_WORLD.terrain_layer, notes=((3, 5, "A dry well."),)))
POLYGON_WORLD = build_box_map((".", 0, 0, 100, 100), A=(50, 50))
NAVIGATION = WildernessOptions(navigation=True)
FIRST_HOUR_ENCOUNTER = frozendict(
    rolls=Rolls(1).overwrite(CheckId(1, False, 1), "Geese"),
    conditions=replace(NO_ENCOUNTERS, encounter_frequency=0.001),
)
STORM = Weather("storm", "cold", "strong", 0)


def start_play(driver, *stops, world=WORLD, campaign_fields=frozendict(), **trip_fields):
    trip_fields = {"conditions": NO_ENCOUNTERS, "rolls": Rolls(1)} | trip_fields
    trip = build_trip(world, *stops, **trip_fields) if stops else Trip(**trip_fields)
    driver.open_campaign(Campaign(world, trips=(trip,), **campaign_fields))
    driver.select_tool("table")
    return select_tab(driver, "play")


def press_keys(driver, keys):
    """Send `keys` through the window system, so that menu shortcuts compete for them, and wait for the moves."""
    driver.window.activateWindow()
    driver.qtbot.waitUntil(driver.window.isActiveWindow)
    for key in keys:
        QTest.keyClick(driver.window.windowHandle(), key)
    driver.wait_until_idle()


def queue_keys(driver, keys):
    """Send all of `keys` before any move can finish, and wait for the moves."""
    for key in keys:
        driver.press_key(key)
    driver.wait_until_idle()


def click_map(driver, location):
    driver.click(location)
    driver.wait_until_idle()


def get_position(driver):
    """Return the party's true hex and the clock."""
    state = driver.document.trip.true_state
    return driver.document.map.format_coordinates(state.point), pytest.approx(state.clock)


def lose_way_eastward(driver, play):
    press_keys(driver, "d")
    click_and_wait(driver, play.roll_prompt.failed_button)


def open_players_window(driver):
    driver.trigger_action("players_window")
    driver.wait_until_idle()
    return next(
        widget for widget in QApplication.topLevelWidgets() if isinstance(widget, PlayersWindow) and widget.isVisible()
    )


def test_first_click_places_the_party_and_each_later_click_moves_it(driver):
    play = start_play(driver)
    assert driver.workspace.tools.hint_label.text() == "Click the map to put the party there."
    for location in ("A", "0305", "0405"):
        driver.click(location)  # without waiting
    driver.wait_until_idle()
    assert get_position(driver) == ("0405", 14)
    assert get_row_texts(play.log) == [
        "Starting at A.",
        "Travelled 6.0 mi in 3 h (plains), to hex 0305.",
        "Travelled 6.0 mi in 3 h (plains), to hex 0405.",
    ]
    assert not play.next_hour_button.isVisible()
    driver.trigger_action("undo")
    assert (play.location_label.text(), play.notes.toPlainText()) == (
        "Hex 0305 · plains · 6.0 mi so far",
        "Hex 0305: A dry well.",
    )


def test_double_click_moves_once(driver):
    start_play(driver, "A")
    driver.double_click("0305")
    driver.wait_until_idle()
    assert (get_position(driver), driver.document.undo_stack.count()) == (("0305", 11), 1)


def test_heading_keys_queue_and_take_precedence_over_tool_shortcuts(driver):
    start_play(driver, "A")
    driver.window.trip_bar.pace.setFocus()
    press_keys(driver, "dwdd")  # no side of these hexes faces north
    assert (get_position(driver), driver.workspace.tools.current) == (("0505", 24 + 9), "table")
    driver.press_key(Key.Key_4, Qt.KeyboardModifier.KeypadModifier)
    driver.wait_until_idle()
    assert get_position(driver) == ("0405", 24 + 12)
    driver.select_tool("route")
    press_keys(driver, "w")
    assert driver.workspace.tools.current.startswith("what_if")


def test_key_moves_the_chosen_distance_without_hexes(driver):
    play = start_play(driver, "A", world=POLYGON_WORLD)
    play.step_distance.setFocus()
    driver.replace_text(play.step_distance, "4\r")
    driver.canvas.setFocus()
    press_keys(driver, "wd")
    assert driver.document.trip.true_state.point == pytest.approx((54, 46))
    assert play.time_label.text() == "12:00 · Day 1"


def test_party_leaves_its_route_with_a_click_and_rejoins_it(driver):
    play = start_play(driver, "A", "B")
    click_map(driver, "0204")
    assert get_position(driver) == ("0204", 11)
    while play.to_camp_button.isVisible():
        click_and_wait(driver, play.to_camp_button)
    assert get_row_texts(play.log)[-1] == "Arrived at B."


def test_impossible_move_is_reported_and_discards_the_later_ones(driver):
    start_play(driver, "0209")
    queue_keys(driver, "ad")
    assert driver.banner_text
    assert not driver.document.is_modified
    press_keys(driver, "d")
    assert (get_position(driver), driver.banner_text) == (("0309", 11), "")


def test_undo_discards_moves_in_progress(driver):
    start_play(driver, "A")
    press_keys(driver, "d")
    driver.press_key(Key.Key_D)
    driver.press_key(Key.Key_D)
    driver.trigger_action("undo")
    driver.wait_until_idle()
    assert get_position(driver) == ("0205", 8)


def test_other_edit_during_a_move_is_kept(driver):
    start_play(driver, "A")
    driver.press_key(Key.Key_D)
    driver.document.edit_trip("Rename the trip", replace(driver.document.trip, name="Crawl"))
    driver.wait_until_idle()
    assert (get_position(driver), driver.document.trip.name) == (("0305", 11), "Crawl")


def test_encounter_pauses_queued_moves_until_continue(driver):
    play = start_play(driver, "A", **FIRST_HOUR_ENCOUNTER)
    queue_keys(driver, "dd")
    card = play.encounter_card
    assert (card.isVisible(), card.text_label.text()) == (True, "Geese")
    assert driver.document.trip.departure < 11
    click_and_wait(driver, card.continue_button)
    assert (get_position(driver), card.isVisible()) == (("0405", 14), False)


@pytest.mark.parametrize("stops", [("A",), ("A", "B")], ids=["free travel", "route"])
def test_removing_the_target_of_an_interrupted_move_keeps_the_other_stops(driver, stops):
    play = start_play(driver, *stops, **FIRST_HOUR_ENCOUNTER)
    queue_keys(driver, "e")
    here, _, *onward_stops = driver.document.trip.waypoints
    driver.document.edit_trip("Remove the stop", replace(driver.document.trip, waypoints=(here, *onward_stops)))
    driver.wait_until_idle()
    assert not play.encounter_card.continue_button.isVisible()
    queue_keys(driver, "d")
    assert play.next_hour_button.isVisible() == (len(stops) == 2)


def test_reaching_a_place_reveals_it_in_the_same_undo_step(driver):
    play = start_play(driver, "0308")
    click_map(driver, "C")
    assert driver.document.map.find_place_by_name("C").discovered
    assert play.notes.toPlainText() == "C (village): Ruled by a <b>goose</b>."
    driver.trigger_action("undo")
    assert not driver.document.map.find_place_by_name("C").discovered


def test_halt_buttons_and_keys_take_the_time_that_they_state(driver):
    play = start_play(driver, "A")
    assert [button.text() for button in (play.search_button, play.forage_button, play.rest_button)] == [
        "Search 4 h",
        "Forage 4 h",
        "Rest 1 h",
    ]
    press_keys(driver, "sf")
    assert play.time_label.text() == "16:00 · Day 1"
    click_menu_item(driver, play.rest_button.menu(), "Rest 2 h")
    press_keys(driver, "t")
    assert play.time_label.text() == "19:00 · Day 1"
    click_and_wait(driver, play.camp_button)
    assert play.time_label.text() == "08:00 · Day 2"


def test_real_dice_decide_foraging(driver):
    play = start_play(driver, "A", rolls=MANUAL_DICE, wilderness=WildernessOptions(stock=True))
    assert play.stock_row.label.text() == "Food 10 days (80 lb), water 5 days (20 gal)"
    press_keys(driver, "f")
    click_and_wait(driver, play.roll_prompt.cancel_button)
    assert not (driver.document.is_modified or play.roll_prompt.isVisible())
    press_keys(driver, "f")
    assert "against 15" in play.roll_prompt.label.text()
    click_and_wait(driver, play.roll_prompt.passed_button)
    assert not play.roll_prompt.passed_button.isVisible()
    press_keys(driver, ["6", Key.Key_Return])  # 6 person-days feed four people for 1.5 days
    assert play.stock_row.label.text() == "Food 11.5 days (92 lb), water 6.5 days (26 gal)"
    assert driver.document.undo_stack.count() == 1


def test_stock_is_edited_in_days(driver):
    play = start_play(driver, "A", wilderness=WildernessOptions(stock=True))
    driver.click_button(play.stock_row.link)
    form = QApplication.activePopupWidget()
    driver.replace_text(form.day_boxes["food"], "0")
    click_and_wait(driver, form.submit_button)
    assert driver.document.trip.play.state.stock.carried == Stock(0, 20, 0)
    assert play.stock_row.label.text() == "No food, water 5 days (20 gal)"


def test_wilderness_popup_sets_the_switches_and_loads(driver):
    play = start_play(driver)
    click_map(driver, "A")
    assert not (play.weather_row.isVisible() or play.stock_row.isVisible())
    driver.click_button(play.wilderness_button)
    popup = QApplication.activePopupWidget()
    for name in ("weather", "navigation", "stock"):
        click_check_box(driver, popup.findChild(QWidget, name))
    driver.replace_text(popup.findChild(QWidget, "food_days"), "3\r")
    popup.close()
    assert driver.document.trip.wilderness == WildernessOptions(True, True, True, food_days=3)
    assert driver.document.campaign.weather.seed != 0
    assert play.stock_row.label.text().startswith("Food 3 days (24 lb)")


@pytest.mark.parametrize("stops", [("0505",), ("0505", "B")], ids=["free travel", "route"])
def test_players_window_of_a_lost_party_matches_that_of_a_party_on_course(driver, stops):
    images = []
    for button_name in ("failed_button", "passed_button"):
        play = start_play(
            driver,
            *stops,
            rolls=MANUAL_DICE,
            wilderness=NAVIGATION,
            campaign_fields={"fog_of_war": FogOfWar(len(stops) == 1)},
        )
        window = open_players_window(driver)
        press_keys(driver, "d" if len(stops) == 1 else [Key.Key_F7])
        click_and_wait(driver, getattr(play.roll_prompt, button_name))
        is_lost = button_name == "failed_button"
        is_off_course = driver.document.trip.true_state.point[1] != pytest.approx(WORLD.resolve_point("B")[1])
        assert (is_off_course, play.lost_row.isVisible()) == (is_lost, is_lost)
        assert window.situation_label.text() == (
            "Day 1, 11:00  ·  Hex 0605" if len(stops) == 1 else "Day 1, 09:00  ·  Hex 0505"
        )
        window.grab()
        driver.qtbot.waitUntil(lambda window=window: window.canvas.is_idle)
        images.append(window.grab().toImage())
        driver.trigger_action("players_window")
    assert images[0] == images[1]


@pytest.mark.parametrize("stops", [("0505",), ("0505", "B")], ids=["free travel", "route"])
@pytest.mark.parametrize("uses_switch", [True, False], ids=["switch", "menu"])
def test_gm_restores_the_bearings_of_a_lost_party(driver, stops, uses_switch):
    play = start_play(driver, *stops, rolls=MANUAL_DICE, wilderness=NAVIGATION)
    lose_way_eastward(driver, play)
    assert "hex 0605" in play.lost_row.label.text()
    true_point = driver.document.trip.true_state.point
    if uses_switch:
        driver.click_button(play.wilderness_button)
        click_check_box(driver, QApplication.activePopupWidget().findChild(QWidget, "navigation"))
    else:
        click_menu_item(driver, play.more_button.menu(), "Tell the lost party")
    assert not play.lost_row.isVisible()
    assert driver.itinerary.route.start == pytest.approx(true_point)
    assert play.next_hour_button.isVisible() == (len(stops) == 2)


def test_lost_party_can_step_until_it_really_arrives(driver):
    play = start_play(driver, "0505", "0705", rolls=MANUAL_DICE, wilderness=NAVIGATION)
    for _ in range(40):
        if play.roll_prompt.isVisible():
            is_first_roll = driver.document.trip.play is None
            click_and_wait(driver, play.roll_prompt.failed_button if is_first_roll else play.roll_prompt.passed_button)
        elif play.next_hour_button.isVisible():
            click_and_wait(driver, play.next_hour_button)
    assert get_position(driver)[0] == "0705"
    assert driver.document.trip.true_state.miles == pytest.approx(24)  # two sides of a triangle


def test_overwritten_weather_slows_the_party_and_is_shown_in_both_windows(driver):
    weather = build_fixed_weather(Weather(), Weather("fog"))
    play = start_play(driver, wilderness=WildernessOptions(weather=True), campaign_fields={"weather": weather})
    click_map(driver, "A")
    window, layer = open_players_window(driver), driver.window.findChild(WeatherLayer)
    driver.click_button(play.weather_row.link)
    dates = driver.panel.dates
    assert get_row_texts(dates.days)[1] == "Fog, W breeze · set by you"
    driver.select_option(dates.weather_editor.sky, "Storm")
    driver.qtbot.waitUntil(lambda: set(layer.grid.skies.values()) == {"storm"})
    driver.wait_until_idle()
    assert window.situation_label.text().endswith("Storm, W breeze")
    select_tab(driver, "play")
    assert play.weather_row.label.text().startswith("Storm, W breeze: 50% speed")
    press_keys(driver, "d")
    assert get_position(driver) == ("0305", 14)
    driver.trigger_action("show_weather")
    assert layer.grid is None


def test_overrides_survive_a_new_date_and_a_reroll_and_can_be_discarded(driver):
    weather = build_fixed_weather(Weather(), STORM)
    start_play(driver, "A", "B", wilderness=WildernessOptions(weather=True), campaign_fields={"weather": weather})
    dates = select_tab(driver, "dates")
    click_check_box(driver, dates.dated_box)
    click_and_wait(driver, dates.reroll_button)
    assert driver.itinerary.trip_calendar.weather[2] == STORM
    assert driver.document.campaign.weather.seed != weather.seed
    click_row(driver, dates.days, 1)
    click_and_wait(driver, dates.weather_editor.reset_button)
    assert ["set by you" in text for text in get_row_texts(dates.days)[:3]] == [True, False, False]


def test_supplies_show_the_games_rates_and_the_shortages(driver):
    wilderness = WildernessOptions(stock=True, food_days=1)
    start_play(driver, "A", "B", wilderness=wilderness, campaign_fields={"rules": "dnd2024"})
    supplies = select_tab(driver, "supplies")
    assert supplies.rates_label.text().startswith("Each day a person needs 1 lb of food")
    driver.click_button(supplies.rates_button)
    popup = QApplication.activePopupWidget()
    driver.replace_text(popup.findChild(QWidget, "food"), "2\r")
    popup.close()
    assert supplies.rates_label.text().startswith("Each day a person needs 2 lb of food")
    driver.document.edit_trip("Shorten the days", replace(driver.document.trip, hours=4))
    driver.wait_until_idle()
    assert supplies.warnings.text().startswith("The food runs out on day 2")


def test_free_travel_resumes_when_the_campaign_is_opened(driver, start_driver, tmp_path):
    lose_way_eastward(driver, start_play(driver, "0505", rolls=MANUAL_DICE, wilderness=NAVIGATION))
    save_campaign(driver.document.campaign, path := tmp_path / "crawl.overland")
    second_driver = start_driver()
    second_driver.workspace.files.open([path])
    second_driver.qtbot.waitUntil(lambda: second_driver.workspace.tools.current == "table")
    press_keys(second_driver, "d")
    assert "hex 0705" in select_tab(second_driver, "play").lost_row.label.text()


def test_panel_fits_a_small_screen_with_every_procedure_in_use(driver):
    play = start_play(driver, "A", "B", rolls=MANUAL_DICE, wilderness=WildernessOptions(True, True, True))
    lose_way_eastward(driver, play)
    press_keys(driver, "f")
    scroll_area = driver.window.side_panel.panels["table"]
    for tab in ("play", "encounters", "supplies", "dates"):
        select_tab(driver, tab)
        assert (scroll_area.horizontalScrollBar().maximum(), scroll_area.verticalScrollBar().maximum()) == (0, 0), tab


def test_click_after_new_trip_sets_the_destination(driver):
    start_play(driver, "A")
    press_keys(driver, "d")
    driver.trigger_action("new_trip")
    assert driver.workspace.tools.hint_label.text().startswith("Click where the party is going.")
    click_map(driver, "0605")
    assert (driver.itinerary.hexes[0], driver.itinerary.hexes[-1]) == ("0305", "0605")


@pytest.mark.parametrize("stops", [("A",), ("A", "B"), ("A", "0405")], ids=["free travel", "en route", "arrived"])
def test_reversed_trip_continues_from_the_party_in_play(driver, stops):
    play = start_play(driver, *stops)
    if len(stops) == 1:
        press_keys(driver, "dd")
    for _ in range(6 if len(stops) == 2 else 0):
        click_and_wait(driver, play.next_hour_button)
    driver.trigger_action("reverse_trip")
    assert driver.itinerary.hexes == ["0405", "0305", "0205"]
    assert (driver.document.trip.departure, driver.document.trip.initial_state.party_hours) == pytest.approx((14, 6))
    assert driver.document.campaign.trips[0].play


@pytest.mark.parametrize(("debounce_ms", "is_key_ignored"), [(600_000, True), (0, False)])
def test_key_is_ignored_just_after_an_encounter_appears(driver, monkeypatch, debounce_ms, is_key_ignored):
    monkeypatch.setattr("planner.ui.play.controller._ENCOUNTER_DEBOUNCE_MS", debounce_ms)
    play = start_play(driver, "A", **FIRST_HOUR_ENCOUNTER)
    queue_keys(driver, "d")
    QApplication.processEvents()
    queue_keys(driver, "t")
    assert (driver.document.undo_stack.count() == 1) == is_key_ignored
    assert play.encounter_card.continue_button.isVisible()


def test_new_trip_of_a_lost_party_reveals_neither_position(driver):
    play = start_play(driver, "0308", wilderness=NAVIGATION, rolls=MANUAL_DICE)
    press_keys(driver, "a")
    click_and_wait(driver, play.roll_prompt.failed_button)
    true_location = play.location_label.text().split(" · ")[0]
    assert play.lost_row.isVisible()
    driver.trigger_action("new_trip")
    click_map(driver, "0808")
    players_window = open_players_window(driver)
    assert players_window.title_label.text() == "0208 → 0808"
    assert not players_window.players_view.formatter.itinerary.world.find_places_by_name("C")  # in hex 0208
    driver.select_tool("table")
    play = select_tab(driver, "play")
    assert play.lost_row.isVisible() and play.location_label.text().startswith(true_location)
    click_menu_item(driver, play.more_button.menu(), "Tell the lost party")
    assert f"Hex {get_position(driver)[0]}" == true_location
    assert not driver.document.map.find_place_by_name("C").discovered
