"""Painting marks, with each label where it can only be taken for its own line's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from spallscope_gui.plots.marks import Band, Comb, Frame, Level, Mark, Pin, Rule, Shape

_CLOSEST_RULES = 5  # pixels: closer rules would hide what they mark
_ELBOW_ROOM = 9  # pixels either side of an optional rule
_ROWS = 2  # of labels above the data; one more is the last resort


@dataclass(frozen=True)
class PlacedRule:
    """Its line hangs from the middle of its label, or runs down the label's side as a flag's pole does."""

    rule: Rule
    x: float
    top: float
    box: QRectF | None  # None without a label, or without room for it


def place_rules(metrics: QFontMetricsF, frame: Frame, marks: Sequence[Mark]) -> list[PlacedRule]:
    """Those in view, earlier ones first served. No line runs through a label unless there is no other way."""
    area, (low, high) = frame.area, frame.x_range
    rules = [mark for mark in marks if isinstance(mark, Rule) and low <= mark.x <= high]
    rules = [rule for rule in rules if rule.widest is None or high - low <= rule.widest]
    needed = [frame.x(rule.x) for rule in rules if rule.label and not rule.optional]
    taken = [_outline(frame, pin) for pin in marks if isinstance(pin, Pin) and pin.shape is Shape.ARROW]
    placed: list[PlacedRule] = []
    for rule in sorted(rules, key=lambda rule: rule.optional):
        x, labelled = frame.x(rule.x), [each for each in placed if each.box]
        if rule.optional and any(abs(x - each.x) < _ELBOW_ROOM for each in placed):
            continue
        above = max((each.box.bottom() for each in placed if each.box and _spans(each.box, x)), default=area.top())
        best, least = PlacedRule(rule, x, above, None), (False, 1, 0) if rule.optional else (True, len(rules), 0)
        for box, top in _places(x, area.top(), _size(metrics, rule.label)) if rule.label else ():
            if top >= above and area.contains(box) and not any(map(box.intersects, taken)):
                crossed = sum(_spans(box, each.x) and each.top < box.bottom() for each in labelled)
                near = box.adjusted(-_CLOSEST_RULES, 0, _CLOSEST_RULES, 0)
                crowded = sum(_spans(near, other) for other in needed if other != x and not rule.optional)
                cost = box.top() > area.top() + (_ROWS - 0.5) * box.height(), crossed, crowded
                if cost < least:
                    best, least = PlacedRule(rule, x, top, box), cost
                if not any(cost):
                    break
        if best.box:
            taken.append(best.box)
        if best.box or not rule.optional:
            placed.append(best)
    return placed


def paint_lines(painter: QPainter, frame: Frame, marks: Sequence[Mark], width: float = 1.0) -> None:
    """The marks' lines, which belong behind the data. The painter's font must be that of the labels."""
    area, (low, high) = frame.area, frame.x_range
    painter.save()
    painter.setOpacity(0.8)
    for each in place_rules(_metrics(painter), frame, marks):
        rule = each.rule
        painter.setPen(QPen(QColor(rule.colour), width, rule.style))
        end = area.bottom() if rule.down_to is None else min(frame.y(rule.down_to) - 3, area.bottom())
        if end > each.top:
            painter.drawLine(QLineF(each.x, each.top, each.x, end))
    for mark in marks:
        if isinstance(mark, Band):
            tint = QColor(mark.colour)
            tint.setAlpha(36)
            painter.fillRect(_shaded(frame, mark), tint)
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
    """Pins and all labels. Of labels that would overlap, the earlier mark's keeps its place, and a rule's gives way."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    area, metrics = frame.area, _metrics(painter)
    reach = area.adjusted(-1, -1, 1, 1)
    marks = [each for each in marks if not isinstance(each, Pin) or reach.contains(frame.x(each.x), frame.y(each.y))]
    rules = [(each.box, each.rule) for each in place_rules(metrics, frame, marks) if each.box]
    taken = [_paint_pin(painter, frame, pin) for pin in marks if isinstance(pin, Pin)]
    labels: list[tuple[QRectF, Rule | Band | Level | Pin]] = []
    for mark in marks:
        if isinstance(mark, Band | Level | Pin) and mark.label:
            size = _size(metrics, mark.label)
            boxes = (QRectF(QPointF(*corner), size) for corner in _corners(frame, mark, size))
            if free := [box for box in boxes if area.contains(box) and not any(map(box.intersects, taken))]:
                taken.append(min(free, key=lambda box: any(box.intersects(other) for other, _ in rules)))
                labels.append((taken[-1], mark))
    labels += [(box, rule) for box, rule in rules if not any(box.intersects(other) for other, _ in labels)]
    backing = QColor(background)
    backing.setAlpha(235)
    for box, mark in labels:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 3, 3)
        painter.setPen(QColor(mark.colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, mark.label)
    painter.restore()


def _metrics(painter: QPainter) -> QFontMetricsF:
    return QFontMetricsF(painter.font(), painter.device())


def _size(metrics: QFontMetricsF, text: str) -> QSizeF:
    return metrics.size(0, text) + QSizeF(5, 1)


def _spans(box: QRectF, x: float) -> bool:
    return box.left() < x < box.right()


def _places(x: float, top: float, size: QSizeF) -> list[tuple[QRectF, float]]:
    """Where a rule's label might go, best first, each with where the line then begins."""
    places = []
    for y in (top + row * size.height() for row in range(_ROWS + 1)):
        places.append((QRectF(QPointF(x - size.width() / 2, y), size), y + size.height()))
        places += [(QRectF(QPointF(left, y), size), y) for left in (x + 1, x - size.width() - 1)]
    return places


def _corners(frame: Frame, mark: Band | Level | Pin, size: QSizeF) -> list[tuple[float, float]]:
    """Where the label's top left might go, best first."""
    width, height = size.width(), size.height()
    if isinstance(mark, Band):
        shaded = _shaded(frame, mark)
        lefts = () if shaded.isEmpty() else (shaded.center().x() - width / 2, shaded.left(), shaded.right() - width)
        return [(left, shaded.top() + row * height) for row in range(_ROWS + 1) for left in lefts]
    y = frame.y(mark.y)
    if isinstance(mark, Level):
        return [(frame.area.left() + shift, y + rise) for shift in (4, 150) for rise in (-height - 1, 1)]
    x = frame.x(mark.x)
    return [(x + shift, y + rise) for rise in (-height, 0, height) for shift in (8, -width - 8)]


def _shaded(frame: Frame, band: Band) -> QRectF:
    left, right = map(frame.x, band.x_range)
    return QRectF(left, frame.area.top(), right - left, frame.area.height()) & frame.area


def _outline(frame: Frame, pin: Pin) -> QRectF:
    at = QPointF(frame.x(pin.x), frame.y(pin.y))
    if pin.shape is Shape.ARROW:
        return QRectF(at + QPointF(-4.5, -10), at + QPointF(4.5, -2))
    radius = 4.5 if pin.shape is Shape.RING else 2.5
    return QRectF(at, at) + QMarginsF(radius, radius, radius, radius)


def _paint_pin(painter: QPainter, frame: Frame, pin: Pin) -> QRectF:
    colour, outline = QColor(pin.colour), _outline(frame, pin)
    painter.setPen(QPen(colour, 1.4) if pin.shape is Shape.RING else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if pin.shape is Shape.RING else colour)
    if pin.shape is Shape.ARROW:
        tip = QPointF(outline.center().x(), outline.bottom())
        painter.drawPolygon(QPolygonF([tip, outline.topLeft(), outline.topRight()]))
    else:
        painter.drawEllipse(outline)
    return outline
