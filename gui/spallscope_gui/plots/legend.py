"""The key in a plot's header."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from spallscope_gui import theme
from spallscope_gui.plots.canvas import small_font
from spallscope_gui.widgets import plain_tooltip

_SWATCH, _GAP, _BAR = 12, 10, 70


class Legend(QWidget):
    """Names with their colours, or a colour scale. Short of room, it `wraps`, or shortens the longest names."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, str] = {}
        self.wraps = False
        self._scale: tuple[QLinearGradient, str, str] | None = None
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def clear(self) -> None:
        self.entries, self._scale = {}, None
        self._changed()

    def add(self, name: str, colour: str) -> None:
        if name:
            self.entries[name] = colour
            self._changed()

    def show_scale(self, gradient: QLinearGradient, low: str, high: str) -> None:
        self._scale = gradient, low, high
        self._changed()

    def _changed(self) -> None:
        self.setToolTip(plain_tooltip("\n".join(self.entries)))
        self._fit_rows()
        self.updateGeometry()
        self.update()

    def _scale_width(self) -> int:
        return self.fontMetrics().horizontalAdvance("".join(self._scale[1:])) + _BAR + 2 * _GAP if self._scale else 0

    def _name_widths(self) -> list[int]:
        return [self.fontMetrics().horizontalAdvance(name) + 1 for name in self.entries]

    def sizeHint(self) -> QSize:
        names = sum(self._name_widths()) + len(self.entries) * (_SWATCH + _GAP)
        return QSize(names + self._scale_width(), self.fontMetrics().height())

    def rows(self) -> list[dict[str, int]]:
        """The names on each line, with their widths."""
        rows: list[dict[str, int]] = [{}]
        for name, width in zip(self.entries, self._name_widths(), strict=True):
            taken = sum(rows[-1].values()) + len(rows[-1]) * (_SWATCH + _GAP)
            if self.wraps and rows[-1] and taken + _SWATCH + width > self.width():
                rows.append({})
            rows[-1][name] = width
        return rows

    def _fit_rows(self) -> None:
        if self.wraps:
            self.setFixedHeight(len(self.rows()) * self.fontMetrics().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_rows()

    def paintEvent(self, event: QPaintEvent) -> None:
        widths = self._name_widths()
        room = self.width() - self._scale_width() - len(widths) * (_SWATCH + _GAP)
        longest = max(widths, default=0)
        while not self.wraps and longest > 12 and sum(min(width, longest) for width in widths) > room:
            longest -= 4
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            rows = self.rows()
            for number, row in enumerate(rows):
                x, middle = 0.0, (number + 0.5) * self.height() / len(rows)
                for name in row:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(self.entries[name]))
                    painter.drawEllipse(QPointF(x + 4, middle), 4, 4)
                    short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, longest)
                    x = self._write(painter, x + _SWATCH, middle, short) + _GAP
            if self._scale:
                gradient, low, high = self._scale
                x = self._write(painter, x, middle, low) + _GAP / 2
                gradient.setStart(x, 0)
                gradient.setFinalStop(x + _BAR, 0)
                painter.fillRect(QRectF(x, middle - 4, _BAR, 8), gradient)
                self._write(painter, x + _BAR + _GAP / 2, middle, high)

    def _write(self, painter: QPainter, x: float, middle: float, text: str) -> float:
        width = self.fontMetrics().horizontalAdvance(text)
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(
            QRectF(x, middle - self.height() / 2, width + 2, self.height()), Qt.AlignmentFlag.AlignVCenter, text
        )
        return x + width
