"""Draws the dataset browser's rows: two lines each beside the plots, and one line in the full table."""

from __future__ import annotations

from PySide6.QtCore import QObject, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.browser_model import COLUMNS, NAME, NUMBER, TEXT, VERDICT, BrowserModel, Index, verdict_words

PADDING = 7
DOT_ROOM = 15
SMALL = 0.88
CAUTIONS = ("File missing", "File changed", "Out of date", "Needs a rate", "Error")


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: BrowserModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self.two_lines = True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, item, column = theme.current(), self._model.items[index.row()], index.column()
        cell = option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(colours.selection))
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, QColor(colours.grid))
        area = cell.adjusted(PADDING, 3, -PADDING + 2, -3)
        if column == VERDICT:
            self._paint_verdict(painter, area, item)
        elif column == NAME and self.two_lines:
            first, second = _halves(area)
            _write(painter, first, item.path.name, colours.text, Qt.TextElideMode.ElideMiddle)
            _shrink(painter)
            _write(painter, second, _whereabouts(item), colours.muted)
        else:
            alignment = NUMBER if COLUMNS[column].number_format else TEXT
            _write(painter, area, COLUMNS[column].text(item), colours.text, alignment=alignment)
        painter.restore()

    def _paint_verdict(self, painter: QPainter, area: QRect, item: Item) -> None:
        colours, status, words = theme.current(), self._model.status(item), verdict_words(item)
        settled = item.verdict is not None and status != "Out of date"
        text_area = area.adjusted(DOT_ROOM, 0, 0, 0)
        if self.two_lines:
            first, second = _halves(text_area) if status else (text_area, text_area)
        else:
            first, second = text_area, text_area.adjusted(painter.fontMetrics().horizontalAdvance(words) + 8, 0, 0, 0)
        colour = QColor(colours.colour(item.verdict))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.3))
        painter.setBrush(colour if settled else QColor(Qt.GlobalColor.transparent))
        painter.drawEllipse(QPointF(area.left() + 4.5, first.top() + first.height() / 2), 3.8, 3.8)
        _write(painter, first, words, colours.text if settled else colours.muted)
        _shrink(painter)
        _write(painter, second, status, colours.warning if status in CAUTIONS else colours.muted)


def _whereabouts(item: Item) -> str:
    """What tells this row from its neighbours, then its label."""
    place = " · ".join(filter(None, (item.identity.machine, item.identity.point)))
    channel = item.channel if item.channel and not place.endswith(f" · {item.channel}") else ""
    label = f"label: {item.label.words}" if item.label else ""
    return " · ".join(filter(None, (channel, place, label))) or item.path.parent.name


def _halves(area: QRect) -> tuple[QRect, QRect]:
    half = area.height() // 2
    return area.adjusted(0, 1, 0, half + 1 - area.height()), area.adjusted(0, half, 0, 0)


def _shrink(painter: QPainter) -> None:
    font = QFont(painter.font())
    font.setPointSizeF(font.pointSizeF() * SMALL)
    painter.setFont(font)


def _write(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    alignment: Qt.AlignmentFlag = TEXT,
) -> None:
    if text:
        painter.setPen(QColor(colour))
        painter.drawText(
            area, alignment | Qt.TextFlag.TextSingleLine, painter.fontMetrics().elidedText(text, elide, area.width())
        )
