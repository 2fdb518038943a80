"""A4 pages that text, tables and charts flow down. All text is plain, so names appear as they were typed."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPdfWriter, QPen, QTextLayout

from spallscope_gui.theme import LIGHT

DOTS_PER_INCH = 96
LEFT, WIDTH, TOP, BOTTOM = 60.0, 684.0, 44.0, 1060.0
BODY, SMALL = 11, 9
_LEADING = 1.32


class Paper:
    def __init__(self, writer: QPdfWriter, painter: QPainter, footer: str) -> None:
        self.painter, self.y = painter, TOP
        self._writer, self._footer, self._pages = writer, footer, 0

    def font(self, size: int, *, bold: bool = False) -> QFont:
        font = QFont()
        font.setPixelSize(size)
        font.setBold(bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setFeature(QFont.Tag("liga"), 0)  # a search for "fi" does not find its ligature
        return font

    def new_page(self) -> None:
        if self._pages:
            self._writer.newPage()
        self._pages += 1
        self.y = TOP
        self.rule(BOTTOM + 12)
        area = QRectF(LEFT, BOTTOM + 16, WIDTH, 14)
        self.label(area.adjusted(0, 0, -70, 0), self._footer)
        self.label(area, f"Page {self._pages}", Qt.AlignmentFlag.AlignRight)

    def make_room(self, height: float) -> bool:
        """Turn the page if this much does not fit on it, and say whether it was turned."""
        turned = self.y + height > BOTTOM and self.y > TOP
        if turned:
            self.new_page()
        return turned

    def rule(self, y: float, colour: str = LIGHT.border, left: float = LEFT, width: float = WIDTH) -> None:
        self.painter.setPen(QPen(QColor(colour), 0.7))
        self.painter.drawLine(QLineF(left, y, left + width, y))

    def label(self, area: QRectF, text: str, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        """One small line."""
        self.painter.setFont(self.font(SMALL))
        self.painter.setPen(QColor(LIGHT.muted))
        short = QFontMetricsF(self.painter.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
        self.painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, short)

    def lines(self, text: str, width: float, font: QFont) -> list[str]:
        lines = []
        for paragraph in text.splitlines() or [""]:
            units = paragraph.encode("utf-16-le", "replace")  # Qt counts in these
            layout = QTextLayout(paragraph, font, self._writer)
            options = layout.textOption()
            options.setWrapMode(options.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(options)
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                start = 2 * line.textStart()
                lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le"))
            layout.endLayout()
        return lines

    def _write(self, x: float, y: float, line: str, font: QFont, colour: str) -> None:
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        self.painter.drawText(QPointF(x, y + font.pixelSize()), line)

    def paragraph(
        self, text: str, size: int = BODY, colour: str = LIGHT.text, *, bold: bool = False, tint: str = ""
    ) -> None:
        """It runs on to another page rather than be cut short. Empty text takes no room."""
        if not text:
            return
        font, pitch, inset = self.font(size, bold=bold), size * _LEADING, 6 if tint else 0
        for line in self.lines(text, WIDTH - 2 * inset, font):
            self.make_room(pitch)
            if tint:
                self.painter.fillRect(QRectF(LEFT, self.y, WIDTH, pitch + 1), QColor(tint))
            self._write(LEFT + inset, self.y, line, font, colour)
            self.y += pitch
        self.y += 4

    def row_height(self, cells: Sequence[str], shares: Sequence[float], size: int) -> float:
        font = self.font(size, bold=True)
        wrapped = (self.lines(cell, share * WIDTH - 8, font) for cell, share in zip(cells, shares, strict=True))
        return max(map(len, wrapped)) * size * _LEADING

    def row(self, cells: Sequence[str], shares: Sequence[float], size: int, colours: Sequence[str] = ()) -> None:
        """Cells that wrap within their shares of the width. Those given a colour are bold."""
        x, tallest = LEFT, 1
        for place, (cell, share) in enumerate(zip(cells, shares, strict=True)):
            colour = colours[place] if colours else ""
            font = self.font(size, bold=colour not in ("", LIGHT.muted))
            lines = self.lines(cell, share * WIDTH - 8, font)
            for number, line in enumerate(lines):
                self._write(x, self.y + number * size * _LEADING, line, font, colour or LIGHT.text)
            x, tallest = x + share * WIDTH, max(tallest, len(lines))
        self.y += tallest * size * _LEADING

    def facts(self, facts: Sequence[tuple[str, str]], across: int) -> None:
        """Values under their names, between rules."""
        self.rule(self.y)
        self.y += 4
        for start in range(0, len(facts), across):
            names, values = zip(*facts[start : start + across], strict=True)
            shares = [1 / across] * len(names)
            self.make_room(self.row_height(values, shares, BODY) + SMALL * _LEADING)
            self.row(names, shares, SMALL, [LIGHT.muted] * len(names))
            self.row([value or "–" for value in values], shares, BODY)
            self.y += 4
        self.rule(self.y + 1)
        self.y += 8

    def signatures(self) -> None:
        self.make_room(46)
        for place, words in enumerate(("Examined by", "Date", "Signature")):
            left = LEFT + place * (WIDTH + 20) / 3
            self.rule(BOTTOM - 12, LIGHT.muted, left, (WIDTH - 40) / 3)
            self.label(QRectF(left, BOTTOM - 11, WIDTH / 3, 13), words)
