"""Draws the dataset browser's rows: two lines each beside the plots, and one line in the full table."""

from __future__ import annotations

from PySide6.QtCore import QObject, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.browser_model import COLUMNS, FINDING, NAME, OUT_OF_DATE, STATUS, BrowserModel, overrule_act
from spallscope_gui.panels.tables import GAP, NUMBER, TEXT, Index, paint_ground, write, write_status
from spallscope_gui.wording import OK_HERE, place_words, status_words

SMALL = 0.9
LEAST_ASIDE = 50  # pixels: less would show nothing worth reading


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: BrowserModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self.two_lines = True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, item, column = theme.current(), self._model.items[index.row()], COLUMNS[index.column()]
        standing, cell = self._model.standing(item), option.rect
        painter.save()
        area = paint_ground(painter, option)
        if index.column() == NAME and self._model.is_on_show(item):
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), QColor(colours.accent))
        if self.two_lines:
            half = area.height() // 2
            first, second = area.adjusted(0, 0, 0, -half), area.adjusted(0, half, 0, 0)
            font = QFont(painter.font())
            font.setPointSizeF(font.pointSizeF() * SMALL)
            place = place_words(item)
            # A file's rows differ only in their place, so a long name gives way to it.
            kept = min(QFontMetrics(font).horizontalAdvance(place) + GAP + 1, first.width() // 3) if item.channel else 0
            room = first.adjusted(0, 0, -kept, 0)
            rest = write(painter, room, item.path.name, colours.text, Qt.TextElideMode.ElideMiddle)
            painter.setFont(font)
            _write_aside(painter, rest.adjusted(0, 0, kept, 0), place)
            second = self._paint_finding(painter, self._paint_status(painter, second, item), item)
            _write_aside(painter, second, _remark(item))
        elif index.column() == STATUS:
            self._paint_status(painter, area, item)
        elif index.column() == FINDING:
            self._paint_finding(painter, area, item)
        else:
            text = column.text(item, standing)
            write(painter, area, text, colours.text, alignment=NUMBER if column.is_numeric else TEXT)
        painter.restore()

    def _paint_status(self, painter: QPainter, area: QRect, item: Item) -> QRect:
        standing, caution = self._model.standing(item), self._model.caution(item)
        status = standing.status if standing.verdict else None
        words = status_words(status) if status or item.result else "Waiting"
        holds = status is not None and caution != OUT_OF_DATE
        if self._model.outranked(item):
            words, holds = OK_HERE, False
        return write(painter, write_status(painter, area, status, words, holds=holds), caution, theme.current().warning)

    def _paint_finding(self, painter: QPainter, area: QRect, item: Item) -> QRect:
        standing, colours = self._model.standing(item), theme.current()
        if outranked := self._model.outranked(item):
            status, words = outranked
            return write(painter, area, words, colours.status_colour(status))
        return write(painter, area, standing.headline if standing.verdict else "", colours.text)


def _remark(item: Item) -> str:
    if item.overrule:
        return overrule_act(item)
    if item.label:
        return "as labelled" if item.label == item.verdict else f"label: {item.label.words}"
    return ""


def _write_aside(painter: QPainter, area: QRect, text: str) -> None:
    if area.width() >= min(LEAST_ASIDE, painter.fontMetrics().horizontalAdvance(text)):
        write(painter, area, text, theme.current().muted, alignment=NUMBER)
