"""A choice of text encoding, with a sample of the words that depend on it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from planner.ui.widgets import ValueComboBox, create_label

_MAX_SAMPLE_LENGTH = 120
_ENCODING_LABELS = frozendict(
    {
        "cp1252": "Western European (Windows-1252)",
        "mac-roman": "Western European (Mac Roman)",
        "cp850": "Western European (DOS 850)",
        "cp1250": "Central European (Windows-1250)",
        "iso8859-2": "Central European (ISO 8859-2)",
        "cp1257": "Baltic (Windows-1257)",
        "cp1251": "Cyrillic (Windows-1251)",
        "koi8-r": "Cyrillic (KOI8-R)",
        "cp1253": "Greek (Windows-1253)",
        "cp1254": "Turkish (Windows-1254)",
        "cp1255": "Hebrew (Windows-1255)",
        "cp1256": "Arabic (Windows-1256)",
        "cp874": "Thai (Windows-874)",
        "cp932": "Japanese (Shift JIS)",
        "cp949": "Korean (Windows-949)",
        "gb18030": "Simplified Chinese (GB 18030)",
        "cp950": "Traditional Chinese (Big5)",
    }
)


class EncodingChoice(QWidget):
    changed = Signal()

    def __init__(self, detected_encoding: str) -> None:
        super().__init__()
        self.sample = create_label(wrap=True)
        labels = _ENCODING_LABELS | {detected_encoding: _ENCODING_LABELS.get(detected_encoding, detected_encoding)}
        self.combo_box = ValueComboBox((text, encoding) for encoding, text in labels.items())
        self.combo_box.setAccessibleName("Text encoding")
        self.combo_box.set_value(detected_encoding)
        self.combo_box.activated.connect(self.changed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.sample)
        layout.addWidget(self.combo_box)

    @property
    def encoding(self) -> str:
        return str(self.combo_box.value)

    def show_sample(self, words: Sequence[str]) -> None:
        self.sample.setText(", ".join(words)[:_MAX_SAMPLE_LENGTH])
