"""Draws the dataset browser's rows: two lines each beside the plots, and one line in the full table."""

from __future__ import annotations

from PySide6.QtCore import QObject, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.browser_model import (
    COLUMNS,
    NAME,
    NUMBER,
    TEXT,
    VERDICT,
    BrowserModel,
    Index,
    Status,
    verdict_words,
)

PADDING = 8
DOT_ROOM = 14
GAP = 7
SMALL = 0.9
LEAST_ASIDE = 50  # pixels: less would show nothing worth reading


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: BrowserModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self.two_lines = True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, item, column = theme.current(), self._model.items[index.row()], COLUMNS[index.column()]
        cell = option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(colours.selection))
        if index.column() == NAME and self._model.is_on_show(item):
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), QColor(colours.accent))
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, QColor(colours.grid))
        area = cell.adjusted(PADDING, 3, 2 - PADDING, -4)
        if self.two_lines:
            half = area.height() // 2
            first, second = area.adjusted(0, 0, 0, -half), area.adjusted(0, half, 0, 0)
            first = _write(painter, first, item.path.name, colours.text, Qt.TextElideMode.ElideMiddle)
            font = QFont(painter.font())
            font.setPointSizeF(font.pointSizeF() * SMALL)
            painter.setFont(font)
            _write_aside(painter, first, _whereabouts(item))
            second = self._paint_verdict(painter, second, item)
            if item.label:
                _write_aside(
                    painter, second, "as labelled" if item.label is item.verdict else f"label: {item.label.words}"
                )
        elif index.column() == VERDICT:
            self._paint_verdict(painter, area, item)
        else:
            _write(painter, area, column.text(item), colours.text, alignment=NUMBER if column.number_format else TEXT)
        painter.restore()

    def _paint_verdict(self, painter: QPainter, area: QRect, item: Item) -> QRect:
        """A hollow dot is a verdict that is missing or out of date."""
        colours, status = theme.current(), self._model.status(item)
        settled = item.verdict is not None and status is not Status.STALE
        colour = QColor(colours.colour(item.verdict))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.3))
        painter.setBrush(colour if settled else QColor(Qt.GlobalColor.transparent))
        painter.drawEllipse(QPointF(area.left() + 4.5, area.top() + area.height() / 2), 3.6, 3.6)
        rest = _write(
            painter, area.adjusted(DOT_ROOM, 0, 0, 0), verdict_words(item), colour.name() if settled else colours.muted
        )
        caution = colours.error if status is Status.ALARM else colours.warning
        return _write(painter, rest, status, caution if isinstance(status, Status) else colours.muted)


def _whereabouts(item: Item) -> str:
    """What tells this row from others of the same name."""
    named_channel = item.channel and (f"channel {item.channel}" if item.channel.isdecimal() else item.channel)
    return (
        named_channel or item.identity.serial or item.identity.point or item.identity.machine or item.path.parent.name
    )


def _write_aside(painter: QPainter, area: QRect, text: str) -> None:
    if area.width() >= min(LEAST_ASIDE, painter.fontMetrics().horizontalAdvance(text)):
        _write(painter, area, text, theme.current().muted, alignment=NUMBER)


def _write(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    alignment: Qt.AlignmentFlag = TEXT,
) -> QRect:
    """Returns the room that is left to the right of the text."""
    if not text:
        return area
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, elide, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, text)
    return area.adjusted(metrics.horizontalAdvance(text) + GAP, 0, 0, 0)
