"""A non-modal message banner over the top of the map, and an error message for use within a panel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from planner.errors import ErrorRemedy, PlannerError
from planner.ui.icons import get_icon
from planner.ui.widgets import create_label, escape_mnemonics, set_properties

type ButtonSpec = tuple[str, Callable[[], object]]  # a label and a handler

_MESSAGE_TIMEOUT_MS = 7000


class Banner(QFrame):
    """Floats outside any layout, so that showing or hiding it does not move the map under the pointer."""

    remedy_requested = Signal(ErrorRemedy)

    def __init__(self, host: QWidget) -> None:
        super().__init__(host)
        self._host = host
        self._button_handler: Callable[[], object] = lambda: None
        self.message = create_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = QPushButton()
        self.button.clicked.connect(self._on_button_clicked)
        dismiss_button = set_properties(QToolButton(), icon=get_icon("close"), autoRaise=True, accessibleName="Dismiss")
        dismiss_button.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 6, 6)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.button)
        layout.addWidget(dismiss_button)
        self._hide_timer = QTimer(self, singleShot=True, interval=_MESSAGE_TIMEOUT_MS)
        self._hide_timer.timeout.connect(self.hide)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        host.installEventFilter(self)
        self.hide()

    def show_message(self, text: str, is_error: bool = False, button: ButtonSpec | None = None) -> None:
        """Show `text`. An error persists and always has a button; other messages time out."""
        if is_error and not button:
            button = self._build_remedy_button(ErrorRemedy.READ_MANUAL)
        self.message.setText(text)
        self.button.setVisible(bool(button))
        if button:
            self.button.setText(escape_mnemonics(button[0]))
            self._button_handler = button[1]
        self.setProperty("problem", is_error)
        self.style().polish(self)
        if is_error:
            self._hide_timer.stop()
        else:
            self._hide_timer.start(_MESSAGE_TIMEOUT_MS * (2 if button else 1))
        self._update_geometry()
        self.show()
        self.raise_()

    def show_error(self, error: PlannerError, default_button: ButtonSpec | None = None) -> None:
        """Show `error` with the button of its remedy or, if it has none, `default_button`."""
        button = self._build_remedy_button(error.remedy) if error.remedy else default_button
        self.show_message(str(error), is_error=True, button=button)

    @contextmanager
    def report_errors(self, default_button: ButtonSpec | None = None) -> Iterator[None]:
        """Catch a `PlannerError` raised in the block, and pass it to `show_error`."""
        try:
            yield
        except PlannerError as error:
            self.show_error(error, default_button)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._update_geometry()
        return False

    def _build_remedy_button(self, remedy: ErrorRemedy) -> ButtonSpec:
        return remedy.value, partial(self.remedy_requested.emit, remedy)

    def _on_button_clicked(self) -> None:
        self.hide()
        with self.report_errors():
            self._button_handler()

    def _update_geometry(self) -> None:
        text_width = self.message.fontMetrics().size(0, self.message.text()).width()
        buttons_width = 70 + (0 if self.button.isHidden() else self.button.sizeHint().width() + 8)
        width = min(text_width + buttons_width, self._host.width() - 32, 760)
        self.setGeometry((self._host.width() - width) // 2, 12, width, self.heightForWidth(width))


class ErrorMessage(QWidget):
    """An error above the button of its remedy, for a panel that shows its errors in place. Hidden while it has none."""

    def __init__(self, banner: Banner) -> None:
        super().__init__()
        self._remedy: ErrorRemedy | None = None
        self.label, self.button = create_label(role="problem", wrap=True), QPushButton(autoDefault=False)
        self.button.clicked.connect(lambda: banner.remedy_requested.emit(self._remedy))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.label)
        layout.addWidget(self.button, alignment=Qt.AlignmentFlag.AlignLeft)
        self.hide()

    def set_error(self, error: PlannerError | None) -> None:
        self._remedy = error.remedy if error else None
        self.label.setText(str(error) if error else "")
        self.button.setText(self._remedy.value if self._remedy else "")
        self.button.setVisible(self._remedy is not None)
        self.setVisible(error is not None)
