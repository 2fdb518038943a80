"""Lines, pins and their labels, painted the same on the screen and in the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

Range = tuple[float, float]
_CLOSEST_RULES = 5  # pixels: closer rules would hide what they mark


class Shape(Enum):
    ARROW = "arrow"  # points down at a peak
    RING = "ring"
    DOT = "dot"


@dataclass(frozen=True)
class Rule:
    """A vertical line, labelled at the top."""

    x: float
    colour: str
    label: str = ""
    style: Qt.PenStyle = Qt.PenStyle.DashLine
    down_to: float | None = None  # the height of the peak under it, which it must not cover


@dataclass(frozen=True)
class Comb:
    """Vertical lines at equal steps either side of `x`, as far as the view goes."""

    x: float
    step: float
    colour: str


@dataclass(frozen=True)
class Level:
    """A horizontal line, labelled at the left."""

    y: float
    colour: str
    label: str = ""
    style: Qt.PenStyle = Qt.PenStyle.DashLine


@dataclass(frozen=True)
class Pin:
    x: float
    y: float
    colour: str
    label: str = ""
    shape: Shape = Shape.RING


Mark = Rule | Comb | Level | Pin


@dataclass(frozen=True)
class Frame:
    """Where numbers, or arrays of them, land on the painter."""

    area: QRectF
    x_range: Range
    y_range: Range  # bottom, then top

    def x(self, value: Any) -> Any:
        low, high = self.x_range
        return self.area.left() + (value - low) / (high - low) * self.area.width()

    def y(self, value: Any) -> Any:
        low, high = self.y_range
        return self.area.bottom() - (value - low) / (high - low) * self.area.height()


def paint_lines(painter: QPainter, frame: Frame, marks: Sequence[Mark], width: float = 1.0) -> None:
    """The marks' lines, which belong behind the data."""
    area, (low, high) = frame.area, frame.x_range
    painter.save()
    painter.setOpacity(0.8)
    for mark in marks:
        if isinstance(mark, Rule) and low <= mark.x <= high:
            painter.setPen(QPen(QColor(mark.colour), width, mark.style))
            end = area.bottom() if mark.down_to is None else min(frame.y(mark.down_to) - 3, area.bottom())
            painter.drawLine(QLineF(frame.x(mark.x), area.top(), frame.x(mark.x), max(end, area.top())))
        elif isinstance(mark, Level) and area.top() <= frame.y(mark.y) <= area.bottom():
            painter.setPen(QPen(QColor(mark.colour), width, mark.style))
            painter.drawLine(QLineF(area.left(), frame.y(mark.y), area.right(), frame.y(mark.y)))
        elif isinstance(mark, Comb) and (high - low) / mark.step < area.width() / _CLOSEST_RULES:
            painter.setPen(QPen(QColor(mark.colour), width))
            counts = range(-int((mark.x - low) // mark.step), int((high - mark.x) // mark.step) + 1)
            places = [frame.x(mark.x + count * mark.step) for count in counts]
            painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in places])
    painter.restore()


def paint_labels(painter: QPainter, frame: Frame, marks: Sequence[Mark], background: str) -> None:
    """Pins and all labels. Of labels that would overlap, the earlier mark's keeps its place."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    labeller = _Labeller(painter, frame.area, background)
    reach = frame.area.adjusted(-1, -1, 1, 1)
    pins = [pin for pin in marks if isinstance(pin, Pin) and reach.contains(frame.x(pin.x), frame.y(pin.y))]
    labeller.taken += [_paint_pin(painter, QPointF(frame.x(pin.x), frame.y(pin.y)), pin) for pin in pins]
    for mark in marks:
        if isinstance(mark, Comb) or not mark.label:
            continue
        width, height = labeller.size(mark.label)
        left, top = frame.area.left(), frame.area.top()
        if isinstance(mark, Rule) and frame.x_range[0] <= mark.x <= frame.x_range[1]:
            x = frame.x(mark.x)
            corners = [(x + shift, top + row * height) for row in (0, 1) for shift in (-width / 2, 2, -width - 2)]
        elif isinstance(mark, Level) and top <= frame.y(mark.y) <= frame.area.bottom():
            y = frame.y(mark.y)
            corners = [(left + shift, y + rise) for shift in (4, 150) for rise in (-height - 1, 1)]
        elif isinstance(mark, Pin) and mark in pins:
            x, y = frame.x(mark.x), frame.y(mark.y)
            corners = [(x + shift, y + rise) for rise in (-height, 0, height) for shift in (8, -width - 8)]
        else:
            continue
        labeller.place(mark.label, mark.colour, corners)
    painter.restore()


def _paint_pin(painter: QPainter, at: QPointF, pin: Pin) -> QRectF:
    colour = QColor(pin.colour)
    painter.setPen(QPen(colour, 1.4) if pin.shape is Shape.RING else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if pin.shape is Shape.RING else colour)
    if pin.shape is Shape.ARROW:
        arrow = QPolygonF([at + QPointF(0, -2), at + QPointF(-4.5, -10), at + QPointF(4.5, -10)])
        painter.drawPolygon(arrow)
        return arrow.boundingRect()
    radius = 4.5 if pin.shape is Shape.RING else 2.5
    painter.drawEllipse(at, radius, radius)
    return QRectF(at, at) + QMarginsF(radius, radius, radius, radius)


class _Labeller:
    def __init__(self, painter: QPainter, area: QRectF, background: str) -> None:
        self.taken: list[QRectF] = []
        self._painter, self._area = painter, area
        self._metrics = QFontMetricsF(painter.font(), painter.device())
        self._background = QColor(background)
        self._background.setAlpha(235)

    def size(self, text: str) -> tuple[float, float]:
        size = self._metrics.size(0, text)
        return size.width() + 6, size.height() + 1

    def place(self, text: str, colour: str, corners: list[tuple[float, float]]) -> None:
        """Write the text with its top left at the first of these corners that is free, if any is."""
        for corner in corners:
            box = QRectF(*corner, *self.size(text))
            if self._area.contains(box) and not any(box.intersects(other) for other in self.taken):
                self.taken.append(box)
                self._painter.setPen(Qt.PenStyle.NoPen)
                self._painter.setBrush(self._background)
                self._painter.drawRoundedRect(box, 3, 3)
                self._painter.setPen(QColor(colour))
                self._painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                return
