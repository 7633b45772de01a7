"""The offline manual: a browser for the Markdown pages that ship with the program."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QListWidget, QTextBrowser, QVBoxLayout, QWidget

from planner.bundled import APP_NAME, DOCS_DIRECTORY
from planner.ui.widgets import resize_within_screen, set_properties

_FIRST_PAGES = (
    "window",
    "parties",
    "what-ifs",
    "at-the-table",
    "wilderness",
    "exporting",
    "importing",
    "making-a-map",
    "tracing",
)
_DEVELOPER_PAGES = "architecture", "performance"
_MAX_IMAGE_WIDTH = 720  # pixels


class ManualWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{APP_NAME} manual")
        self._texts = {path.name: path.read_text(encoding="utf-8") for path in _list_page_paths()}
        self.search_box = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.page_list = set_properties(QListWidget(), objectName="manual-pages", accessibleName="Pages", wordWrap=True)
        self.page_list.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.browser = _PageBrowser(openLinks=False)
        self._build_layout()
        self.page_list.currentRowChanged.connect(self._show_page)
        self.search_box.textChanged.connect(self._filter_pages)
        self.search_box.returnPressed.connect(self._find_next)
        self.browser.anchorClicked.connect(self._follow_link)
        self.page_list.setCurrentRow(0)

    def open_page(self, file_name: str) -> None:
        self.search_box.clear()
        self.page_list.setCurrentRow([*self._texts].index(file_name))

    def _build_layout(self) -> None:
        sidebar = QVBoxLayout()
        for widget in (self.search_box, self.page_list):
            widget.setFixedWidth(230)
            sidebar.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.addLayout(sidebar)
        layout.addWidget(self.browser, 1)
        resize_within_screen(self, 1060, 800)

    def _show_page(self, row: int) -> None:
        if row >= 0:
            self.browser.show_markdown([*self._texts.values()][row])
            self._find_next()

    def _filter_pages(self, query: str) -> None:
        matching_rows = [row for row, text in enumerate(self._texts.values()) if query.casefold() in text.casefold()]
        for row in range(self.page_list.count()):
            self.page_list.setRowHidden(row, row not in matching_rows)
        if matching_rows and self.page_list.currentRow() not in matching_rows:
            self.page_list.setCurrentRow(matching_rows[0])
        else:
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if (query := self.search_box.text()) and not self.browser.find(query):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(query)

    def _follow_link(self, url: QUrl) -> None:
        """Open a link to a page or a heading of the manual. Other links do nothing, since the program is offline."""
        if url.path() in self._texts:
            self.open_page(url.path())
        if url.hasFragment():
            self.browser.scroll_to_heading(url.fragment())


class _PageBrowser(QTextBrowser):
    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        document = self.document()
        document.setDocumentMargin(18)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table_format = frame.format()
                table_format.setCellPadding(5)
                table_format.setBorderBrush(self.palette().mid())
                table_format.setBorderCollapse(False)
                table_format.setCellSpacing(0)
                table_format.setBorder(0.5)
                table_format.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                table_format.setTopMargin(6)
                table_format.setBottomMargin(10)
                frame.setFormat(table_format)

    def scroll_to_heading(self, slug: str) -> None:
        """Scroll to the heading whose GitHub-style anchor is `slug`."""
        document = self.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            block_slug = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and block_slug == slug:
                self.verticalScrollBar().setValue(round(document.documentLayout().blockBoundingRect(block).top()))
                return

    def loadResource(self, resource_type: int, name: QUrl | str) -> QImage | None:
        if resource_type != QTextDocument.ResourceType.ImageResource.value:
            return None
        image = QImage(str(DOCS_DIRECTORY / QUrl(name).path()))
        if image.width() > _MAX_IMAGE_WIDTH:
            ratio = self.devicePixelRatioF()
            image = image.scaledToWidth(round(_MAX_IMAGE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image


def _list_page_paths() -> list[Path]:
    """Return the user's pages: the introductory ones in reading order, then the rest by name."""
    stems = {path.stem for path in DOCS_DIRECTORY.glob("*.md")}.difference(_DEVELOPER_PAGES)
    ordered_stems = dict.fromkeys((*_FIRST_PAGES, *sorted(stems)))
    return [DOCS_DIRECTORY / f"{stem}.md" for stem in ordered_stems if stem in stems]
