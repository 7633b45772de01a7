"""The application's light and dark palette, font and style sheet, derived from the map theme."""

from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from planner.bundled import RESOURCES_DIRECTORY
from planner.render.fonts import UI_FAMILY, load_fonts
from planner.render.theme import DARK, LIGHT, Theme, blend_colours

APPEARANCES = ("system", "light", "dark")


def get_appearance(settings: QSettings) -> str:
    return str(settings.value("look", "system"))


def apply_appearance(appearance: str) -> Theme:
    """Style the application for `appearance` (one of `APPEARANCES`) and return the matching map theme."""
    is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if appearance == "dark" or (appearance == "system" and is_system_dark) else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    colours = _derive_colours(theme)
    hex_codes = {role: colour.name() for role, colour in colours.items()}
    style_sheet = Template((RESOURCES_DIRECTORY / "window.qss").read_text(encoding="utf-8")).substitute(hex_codes)
    if style_sheet != application.styleSheet():
        load_fonts()
        font = application.font()
        font.setFamily(UI_FAMILY)
        font.setPointSizeF(max(font.pointSizeF(), 10))
        application.setFont(font)
        application.setStyleSheet("")  # a style sheet caches the palette that it was applied over
        application.setStyle("Fusion")
        application.setPalette(_build_palette(colours))
        # An unchecked box needs a lighter base to be visible in the dark theme.
        for widget_class in ("QCheckBox", "QRadioButton"):
            application.setPalette(_build_palette(colours | {"base": colours["check_box"]}), widget_class)  # type: ignore[arg-type]
        application.setStyleSheet(style_sheet)
    return theme


def _derive_colours(theme: Theme) -> dict[str, QColor]:
    pure_background = QColor("black" if theme.is_dark else "white")
    return {
        "text": theme.ink,
        "accent": theme.accent,
        "on_accent": theme.paper if theme.is_dark else pure_background,
        "window": theme.panel if theme.is_dark else blend_colours(theme.panel, theme.paper, 0.4),
        "base": blend_colours(theme.panel, pure_background, 0.22 if theme.is_dark else 0.6),
        "button": blend_colours(theme.panel, theme.ink, 0.08) if theme.is_dark else theme.panel,
        "check_box": blend_colours(theme.panel, theme.ink, 0.25) if theme.is_dark else pure_background,
        "border": blend_colours(theme.panel, theme.ink, 0.16),
        "muted": blend_colours(theme.panel, theme.ink, 0.7),
        "disabled": blend_colours(theme.panel, theme.ink, 0.38),
        "accent_tint": blend_colours(theme.panel, theme.accent, 0.13),
    }


def _build_palette(colours: dict[str, QColor]) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colours["button"], colours["window"])
    text_roles = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    for name, roles in {
        "text": text_roles,
        "base": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "accent": (role.Highlight, role.Accent, role.Link),
        "on_accent": (role.HighlightedText,),
        "muted": (role.PlaceholderText,),
        "border": (role.Mid,),
    }.items():
        for colour_role in roles:
            palette.setColor(colour_role, colours[name])
    for colour_role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, colours["disabled"])
    return palette
