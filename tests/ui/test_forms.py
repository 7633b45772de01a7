from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

from planner.model.features import Place
from planner.model.trip import Conditions
from planner.model.units import Units
from planner.ui.forms import Form


def test_optional_number_converts_units_and_is_cleared_by_delete(qtbot):
    form = Form(Place("Mill", (0, 0)), ["patrol_miles"], units=Units.KILOMETRES)
    qtbot.addWidget(form)
    spin_box = form.findChild(QDoubleSpinBox)
    qtbot.keyClicks(spin_box, "16\r")
    assert round(form.value.patrol_miles, 2) == 9.94
    spin_box.selectAll()
    qtbot.keyClick(spin_box, Qt.Key.Key_Delete)
    qtbot.keyClick(spin_box, Qt.Key.Key_Return)
    assert form.value.patrol_miles is None


def test_encounter_check_interval_is_shown_by_name(qtbot):
    form = Form(Conditions(check_minutes=240), ["check_minutes"])
    qtbot.addWidget(form)
    combo_box = form.findChild(QComboBox)
    assert combo_box.currentText() == "4-hour watch"
    qtbot.keyClick(combo_box, Qt.Key.Key_End)
    assert (combo_box.currentText(), form.value.check_minutes) == ("Day", 1440)
