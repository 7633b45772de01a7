"""The bundled fonts, so that a map looks the same on every machine."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from planner.bundled import RESOURCES_DIRECTORY

UI_FAMILY = "Lato"
MAP_FAMILY = "Vollkorn"


@cache
def load_fonts() -> None:
    """Register the bundled fonts. Requires a QGuiApplication."""
    for file in sorted((RESOURCES_DIRECTORY / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(file))


@cache
def get_font(family: str, pixels: int, *, bold: bool = False, italic: bool = False, spacing: float = 0) -> QFont:
    load_fonts()
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setItalic(italic)
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, spacing)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # text is drawn on transparent images
    return font
