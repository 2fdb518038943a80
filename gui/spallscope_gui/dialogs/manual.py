"""The manual, read offline from the pages that ship with Spallscope."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextFormat, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from spallscope.version import __version__
from spallscope_gui import theme
from spallscope_resources import manual_folder

PICTURE_WIDTH = 680
READING_ORDER = (
    *("first-diagnosis", "recording", "machines", "verdict", "monitoring", "trends", "sorting", "examining"),
    *("bearings", "projects", "training", "method-views", "files", "command-line", "installing", "glossary"),
    *("diagnosis", "methods", "validation", "performance", "architecture"),
)


def manual_pages() -> list[Path]:
    def place(page: Path) -> tuple[int, str]:
        return READING_ORDER.index(page.stem) if page.stem in READING_ORDER else len(READING_ORDER), page.stem

    return sorted(manual_folder().glob("*.md"), key=place)


def show_manual(window: QWidget) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()


def show_about(window: QWidget) -> None:
    text = (
        f"Spallscope {__version__}\n\nRolling-bearing diagnosis from vibration recordings. "
        f"It works offline, and never changes a recording.\n\nIt uses Qt {qVersion()} and npTDMS "
        "under the LGPL: the manual of an installed copy lists all third-party notices."
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Spallscope", text, parent=window)
    box.setIconPixmap(theme.icon("spallscope").pixmap(64, 64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """The manual's own pictures, shrunk to fit the page."""
        picture = QImage(str(manual_folder() / "images" / QUrl(name).fileName()))
        return picture.scaledToWidth(PICTURE_WIDTH, Qt.TransformationMode.SmoothTransformation)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Spallscope manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 660)
        self._pages = manual_pages()
        self._texts = [page.read_text(encoding="utf-8") for page in self._pages]
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setSpacing(3)
        self.contents.setWordWrap(True)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.text = _Page(openLinks=False)
        side = QVBoxLayout()
        for widget in (self.search, self.contents):
            widget.setFixedWidth(230)
            side.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.addLayout(side)
        layout.addWidget(self.text, 1)
        self.contents.currentRowChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find_next)
        theme.changed.connect(self._show_page)
        self.contents.setCurrentRow(0)

    def _show_page(self) -> None:
        row = self.contents.currentRow()
        if row < 0:
            return
        document = self.text.document()
        document.setBaseUrl(QUrl.fromLocalFile(self._pages[row]))
        document.setMarkdown(
            self._texts[row],
            QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML,
        )
        document.setDocumentMargin(20)
        _typeset(document)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _follow(self, link: QUrl) -> None:
        """Only to other pages: the manual never reaches for the network."""
        names = [page.name for page in self._pages]
        if link.fileName() in names:
            self.search.clear()
            self.contents.setCurrentRow(names.index(link.fileName()))

    def _narrow(self, words: str) -> None:
        found = [row for row, text in enumerate(self._texts) if words.casefold() in text.casefold()]
        for row in range(len(self._texts)):
            self.contents.setRowHidden(row, row not in found)
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        words = self.search.text()
        if words and not self.text.find(words):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words)


def _typeset(document: QTextDocument) -> None:
    """Qt's Markdown comes without air around headings or inside tables."""
    edit = QTextCursor(document)
    edit.beginEditBlock()  # else the page is laid out again for every block
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            look = frame.format()
            look.setCellPadding(5)
            look.setTopMargin(10)
            look.setBottomMargin(6)
            look.setBorderCollapse(True)
            look.setBorder(1)
            look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            look.setBorderBrush(QColor(theme.current().outline))
            frame.setFormat(look)
    block = document.begin()
    while block.isValid():
        style = block.blockFormat()
        if style.headingLevel():
            style.setTopMargin(18 if style.headingLevel() > 1 else 0)
            style.setBottomMargin(8)
        if style.hasProperty(QTextFormat.Property.BlockCodeFence):
            style.setBackground(QColor(theme.current().window))
            style.setNonBreakableLines(False)
        QTextCursor(block).setBlockFormat(style)
        block = block.next()
    edit.endEditBlock()
