"""Declarative menu actions: each feature registers its own, and the menus are built from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from planner.ui.banner import Banner
from planner.ui.icons import get_icon

_MENU_TITLES = ("&File", "&Edit", "&Map", "&Trip", "&View", "&Help")


@dataclass(frozen=True)
class Action:
    """The specification of one menu item.

    `menu_group` is a menu title and a group number, such as ("File", 2); groups are divided by separators. A
    `PlannerError` raised by `handler` is shown in the banner.
    """

    name: str
    menu_group: tuple[str, int]
    text: str
    handler: Callable[[], object]
    shortcut: str | QKeySequence.StandardKey = ""
    icon: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None


class ActionRegistry:
    """Owns the menu bar and maps action names to their `QAction`."""

    def __init__(self, window: QMainWindow, banner: Banner) -> None:
        self._window, self._banner = window, banner
        self.menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in _MENU_TITLES}
        self._actions_by_name: dict[str, tuple[Action, QAction]] = {}
        self._separators: dict[tuple[str, int], QAction] = {}

    def __getitem__(self, name: str) -> QAction:
        return self._actions_by_name[name][1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actions_by_name)

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            qt_action = QAction(action.text, self._window, checkable=action.checked is not None)
            qt_action.setShortcut(QKeySequence(action.shortcut))
            qt_action.triggered.connect(lambda _=False, action=action: self._run_handler(action))
            shortcut_text = qt_action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            qt_action.setToolTip(f"{qt_action.iconText()} ({shortcut_text})" if shortcut_text else qt_action.iconText())
            self._actions_by_name[action.name] = action, qt_action
            self.insert(action.menu_group, qt_action)
            if action.icon:
                qt_action.setIcon(get_icon(action.icon))

    def insert(self, menu_group: tuple[str, int], qt_action: QAction) -> None:
        """Append `qt_action` to `menu_group`, creating the group's separator if necessary."""
        menu = self.menus[menu_group[0]]
        next_group = min(
            (group for group in self._separators if group[0] == menu_group[0] and group > menu_group), default=None
        )
        before = self._separators[next_group] if next_group else None
        if menu_group not in self._separators:
            self._separators[menu_group] = menu.insertSeparator(before)  # type: ignore[arg-type]
        menu.insertAction(before, qt_action)  # type: ignore[arg-type]

    def add_submenu(self, menu_group: tuple[str, int], title: str) -> QMenu:
        menu = QMenu(title, self._window)
        self.insert(menu_group, menu.menuAction())
        return menu

    def refresh(self) -> None:
        """Re-evaluate every action's `enabled` and `checked` predicates."""
        for action, qt_action in self._actions_by_name.values():
            if action.enabled:
                qt_action.setEnabled(action.enabled())
            if action.checked:
                qt_action.setChecked(action.checked())

    def _run_handler(self, action: Action) -> None:
        with self._banner.report_errors():
            action.handler()
        self.refresh()
