"""Builds and displays the preview of an export: pages, an image or text."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QPlainTextEdit, QStackedWidget

from planner.export.formats import ExportFormat
from planner.export.formatter import ItineraryFormatter
from planner.export.journal import build_report
from planner.export.options import ExportOptions
from planner.render.drawing import create_image, open_painter
from planner.render.paper.pages import PageLayout
from planner.render.paper.trip_map import render_map_image
from planner.ui.widgets import create_label

_GAP_PIXELS = 16
_BACKGROUND_COLOR = QColor("#77736c")
_MAX_IMAGE_PIXELS = 1400
_STALE_OPACITY = 0.35


class ExportPreview(NamedTuple):
    """Rendered content, with the formatter that produced it, so that the saved file matches the preview."""

    formatter: ItineraryFormatter
    warnings: list[str]
    content: PageLayout | QImage | str


def build_preview(
    formatter: ItineraryFormatter, warnings: list[str], output_format: ExportFormat, options: ExportOptions
) -> ExportPreview:
    """Render a preview; HTML is previewed as the equivalent pages. It uses no widget, so a worker may call it."""
    if output_format.write_text:
        return ExportPreview(formatter, warnings, output_format.write_text(formatter, options))
    if output_format.name == "png":
        return ExportPreview(formatter, warnings, render_map_image(formatter, options, max_side=_MAX_IMAGE_PIXELS))
    return ExportPreview(formatter, warnings, PageLayout(build_report(formatter, options), options))


class PreviewPane(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.message_label = create_label(role="muted", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message_label.setMargin(60)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.page_view = _PageView()
        for widget in (self.message_label, self.text, self.page_view):
            widget.setAccessibleName("Preview")
            self.addWidget(widget)

    def show_message(self, text: str) -> None:
        self.message_label.setText(text)
        self.setCurrentWidget(self.message_label)

    def set_stale(self, is_stale: bool) -> None:
        """Dim the content while its replacement is being built."""
        self.text.setEnabled(not is_stale)
        self.page_view.setEnabled(not is_stale)

    def show_content(self, content: PageLayout | QImage | str, *, wrap: bool) -> None:
        if isinstance(content, str):
            modes = QPlainTextEdit.LineWrapMode
            self.text.setLineWrapMode(modes.WidgetWidth if wrap else modes.NoWrap)
            self.text.setPlainText(content)
            self.setCurrentWidget(self.text)
        else:
            self.page_view.set_content(content)
            self.setCurrentWidget(self.page_view)


class _PageView(QAbstractScrollArea):
    """Displays one image, or a column of pages that are rendered as they scroll into view."""

    def __init__(self) -> None:
        super().__init__()
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)
        self.set_content(QImage())

    def set_content(self, content: PageLayout | QImage) -> None:
        self.content = content
        self._get_page_image = lru_cache(maxsize=6)(self._render_page)
        self._update_scroll_range()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()

    def paintEvent(self, event: QPaintEvent) -> None:
        with open_painter(self.viewport()) as painter:
            area = self.viewport().rect()
            painter.fillRect(area, _BACKGROUND_COLOR)
            painter.setOpacity(1 if self.isEnabled() else _STALE_OPACITY)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if isinstance(self.content, QImage):
                available_size = QSizeF(area.width() - 2 * _GAP_PIXELS, area.height() - 2 * _GAP_PIXELS)
                target_rect = QRectF(
                    QPoint(), QSizeF(self.content.size()).scaled(available_size, Qt.AspectRatioMode.KeepAspectRatio)
                )
                target_rect.moveCenter(QRectF(area).center())
                painter.drawImage(target_rect, self.content)
                return
            page_rect, scroll_offset = self._get_page_rect(self.content), self.verticalScrollBar().value()
            page_pitch = page_rect.height() + _GAP_PIXELS
            for page_index in range(
                scroll_offset // page_pitch, min((scroll_offset + area.height()) // page_pitch + 1, len(self.content))
            ):
                image = self._get_page_image(page_index, page_rect.width(), self.devicePixelRatioF())
                painter.drawImage(page_rect.left(), _GAP_PIXELS + page_index * page_pitch - scroll_offset, image)

    def _get_page_rect(self, pages: PageLayout) -> QRect:
        width = max(100, min(self.viewport().width() - 2 * _GAP_PIXELS, 1000))
        return QRect(
            (self.viewport().width() - width) // 2, 0, width, width * pages.size.height() // pages.size.width()
        )

    def _update_scroll_range(self) -> None:
        content, scroll_bar, viewport_height = self.content, self.verticalScrollBar(), self.viewport().height()
        content_height = (
            (self._get_page_rect(content).height() + _GAP_PIXELS) * len(content) + _GAP_PIXELS
            if isinstance(content, PageLayout)
            else 0
        )
        scroll_bar.setRange(0, max(0, content_height - viewport_height))
        scroll_bar.setPageStep(viewport_height)

    def _render_page(self, page_index: int, width: int, pixel_ratio: float) -> QImage:
        assert isinstance(self.content, PageLayout)
        image = create_image(width, self._get_page_rect(self.content).height(), pixel_ratio)
        image.fill(Qt.GlobalColor.white)
        with open_painter(image) as painter:
            painter.scale(width / self.content.size.width(), width / self.content.size.width())
            self.content.paint(painter, page_index)
        return image
