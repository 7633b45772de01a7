import pickle

import pytest
from PySide6.QtWidgets import QFileDialog

from planner.errors import ErrorRemedy, InvalidInputError
from planner.ui.banner import ErrorMessage
from planner.ui.manual import ManualWindow


def click_remedy(driver, remedy):
    banner = driver.workspace.banner
    with banner.report_errors():
        raise InvalidInputError("It failed.", remedy)
    assert (driver.banner_text, banner.button.text()) == ("It failed.", (remedy or ErrorRemedy.READ_MANUAL).value)
    driver.click_button(banner.button)


def test_remedy_is_preserved_by_pickling():
    error = pickle.loads(pickle.dumps(InvalidInputError("It failed.", ErrorRemedy.EDIT_PARTY)))
    assert (type(error), str(error), error.remedy) == (InvalidInputError, "It failed.", ErrorRemedy.EDIT_PARTY)


def test_every_remedy_has_effect(driver, monkeypatch):
    effects = []
    for name in ("getOpenFileNames", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_, **__: ("", ""))
    for name in driver.workspace.actions:
        driver.workspace.actions[name].triggered.connect(lambda: effects.append(True))
    driver.plan_controller.requested.connect(lambda: effects.append(True))
    for remedy in ErrorRemedy:
        effects.clear()
        click_remedy(driver, remedy)
        assert effects, remedy


@pytest.mark.parametrize(("tool", "page_name"), [("route", "Planning a trip"), ("terrain", "Making a map")])
def test_error_without_remedy_opens_manual_at_current_tool(driver, tool, page_name):
    driver.select_tool(tool)
    click_remedy(driver, None)
    manual = driver.window.findChild(ManualWindow)
    assert manual.isVisible()
    assert manual.page_list.currentItem().text().startswith(page_name)


def test_error_in_panel_has_its_button(driver):
    message = ErrorMessage(driver.workspace.banner)
    driver.qtbot.addWidget(message)
    message.set_error(InvalidInputError("It is hidden.", ErrorRemedy.EDIT_KNOWN_LAND))
    driver.click_button(message.button)
    assert driver.workspace.tools.current == "known"
    message.set_error(None)
    assert message.isHidden()
