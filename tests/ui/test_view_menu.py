"""The View menu's units and its realm layer."""

from planner.model.campaign import Campaign
from planner.model.units import Units
from tests.support.realms import WORLD


def test_leagues_apply_to_the_campaign_and_the_scale_bar(driver):
    driver.open_campaign(Campaign(WORLD))
    driver.trigger_action("lg")
    assert driver.document.campaign.units is driver.canvas.map_style.units is Units.LEAGUES


def test_realms_can_be_hidden_and_shown(driver):
    driver.open_campaign(Campaign(WORLD))
    for expected in (False, True):
        driver.trigger_action("show_realms")
        assert driver.canvas.map_style.realms is expected
