"""The plot that every tab builds on: a header, themed axes, zoom, a read-out, marks and export."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QImage, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QMenu, QToolButton, QWidget

from spallscope.progress import Progress
from spallscope_gui import theme
from spallscope_gui.plots.canvas import Axis, MarkLayer, Viewport, small_font
from spallscope_gui.plots.export import Column, picture, write_csv, write_png
from spallscope_gui.plots.legend import Legend
from spallscope_gui.plots.marks import Mark, Range
from spallscope_gui.widgets import ElidedLabel, Label

if TYPE_CHECKING:
    from spallscope_gui.state import State

_AXIS_WIDTH = 66  # the same in all plots, so that stacked ones line up


def tool_button(tip: str, clicked: Callable[[], object], *, icon: str = "", text: str = "") -> QToolButton:
    made = QToolButton()
    made.setText(text or tip)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        made.setIcon(theme.icon(icon))
        made.setStyleSheet("QToolButton { padding: 1px; }")
    made.clicked.connect(lambda: clicked())
    return made


class Plot(QWidget):
    """Subclasses draw in `viewport`, and override `read_out` and `columns`. See `Chart` for the ready-made one."""

    clicked = Signal(float, float, bool)  # in data coordinates, and whether Shift was held

    def __init__(self, state: State, title: str, *, sideways: bool = False, x_axis: Any = None) -> None:
        """The mouse zooms and pans a `sideways` plot along x only."""
        super().__init__()
        self.state = state
        self.caption = ""  # what an exported picture says it shows; it also starts the file's name
        self.zoomed = False
        self.marks: Sequence[Mark] = ()
        self.hover: Sequence[Mark] = ()
        self._home: tuple[Range, Range] = ((0, 1), (0, 1))

        self.viewport = Viewport(sideways=sideways)
        self.x_axis, self.y_axis = x_axis or Axis("bottom"), Axis("left")
        self.y_axis.setWidth(_AXIS_WIDTH)
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setMinimumSize(160, 70)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.canvas.setAccessibleName(title)
        self._lay_out_canvas()
        self._layers = [MarkLayer(self.viewport, self._all_marks, front=front) for front in (False, True)]

        self.title, self.subtitle, self.legend = Label(title, "heading"), ElidedLabel("", "muted"), Legend()
        self.message = Label("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.hide()
        self.reset_button = tool_button("Reset zoom (double-click)", self.reset_zoom, icon="fit")
        policy = self.reset_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.reset_button.setSizePolicy(policy)
        self.reset_button.hide()
        self.menu_button = tool_button("Export and more", self._open_menu_at_button, icon="more")
        self._lay_out()

        self.viewport.clicked.connect(self.clicked)
        self.viewport.double_clicked.connect(self.reset_zoom)
        self.viewport.swept.connect(self.sweep)
        self.viewport.sigRangeChangedManually.connect(self._moved_by_hand)
        self.canvas.scene().sigMouseMoved.connect(self._mouse_moved)
        self.canvas.installEventFilter(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _lay_out_canvas(self) -> None:
        grid = self.canvas.ci
        grid.setContentsMargins(0, 6, 12, 0)
        grid.setSpacing(0)
        grid.addItem(self.y_axis, 0, 0)
        grid.addItem(self.viewport, 0, 1)
        grid.addItem(self.x_axis, 1, 1)
        self.x_axis.setStyle(tickTextOffset=4)
        for axis in (self.x_axis, self.y_axis):
            axis.linkToView(self.viewport)
            axis.setGrid(255)
            axis.setZValue(-1000)
            axis.setStyle(tickFont=small_font(), hideOverlappingLabels=False, maxTickLevel=0)
            axis.label.setFont(small_font())

    def _lay_out(self) -> None:
        self.header = QHBoxLayout()
        self.header.setSpacing(2)
        self.header.addWidget(self.title)
        self.header.addSpacing(6)
        self.header.addWidget(self.subtitle, 1)
        self.header.addWidget(self.legend)
        self.tools = QHBoxLayout()  # for a subclass's own buttons
        self.header.addLayout(self.tools)
        self.header.addWidget(self.reset_button)
        self.header.addWidget(self.menu_button)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.header, 0, 0)
        layout.addWidget(self.canvas, 1, 0)
        layout.addWidget(self.message, 1, 0)
        layout.setRowStretch(1, 1)

    def _restyle(self) -> None:
        colours = theme.current()
        self.canvas.setBackground(colours.surface)
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(colours.outline)
            axis.setTickPen(colours.grid)
            axis.setTextPen(colours.muted)
            axis.label.setDefaultTextColor(QColor(colours.muted))

    def label_axes(self, x: str, y: str) -> None:
        for axis, text in ((self.x_axis, x), (self.y_axis, y)):
            if axis.labelText != html.escape(text):
                axis.setLabel(html.escape(text) or None)
                axis.resizeEvent()  # centres the label

    def say(self, message: str = "") -> None:
        """Show a sentence in place of the plot; with nothing, the plot again."""
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.canvas.setVisible(not message)
        self.legend.setVisible(not message)
        self.menu_button.setEnabled(not message)

    # Marks and the read-out

    def set_marks(self, marks: Sequence[Mark]) -> None:
        """Where labels collide, earlier marks win."""
        self.marks, self.hover = marks, ()
        self._update_layers()

    def read_out(self, x: float, y: float) -> Sequence[Mark]:
        """The marks to show while the mouse is at this place."""
        return ()

    def _all_marks(self) -> Sequence[Mark]:
        return [*self.hover, *self.marks]

    def _mouse_moved(self, position: QPointF) -> None:
        at = self.viewport.mapSceneToView(position)
        inside = self.viewport.sceneBoundingRect().contains(position)
        self._set_hover(self.read_out(at.x(), at.y()) if inside and not self.canvas.scene().dragButtons else ())

    def _set_hover(self, marks: Sequence[Mark]) -> None:
        if marks != self.hover:
            self.hover = marks
            self._update_layers()

    def _update_layers(self) -> None:
        for layer in self._layers:
            layer.update()

    # Zoom

    @property
    def x_range(self) -> Range:
        low, high = self.viewport.viewRange()[0]
        return low, high

    @property
    def pixel(self) -> tuple[float, float]:
        """The width and height of a pixel, in data units."""
        area = self.viewport.viewRect()
        return area.width() / max(self.viewport.width(), 1), area.height() / max(self.viewport.height(), 1)

    def set_home(self, x: Range, y: Range) -> None:
        """The view that Reset returns to. It is shown now, unless the user has zoomed."""
        self._home = x, y
        if not self.zoomed:
            self.reset_zoom()

    def reset_zoom(self) -> None:
        self._set_zoomed(False)
        self.viewport.setRange(xRange=self._home[0], yRange=self._home[1], padding=0)

    def zoom_to(self, low: float, high: float) -> None:
        self._set_zoomed(True)
        self.viewport.setXRange(low, high, padding=0)

    def sweep(self, low: float, high: float) -> None:
        """What a Shift-drag over this range of x does."""
        self.zoom_to(low, high)

    def _moved_by_hand(self, axes: Sequence[bool]) -> None:
        self._set_zoomed(True)

    def _set_zoomed(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self.reset_button.setVisible(zoomed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Leave:
            self._set_hover(())
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() is QEvent.Type.ShortcutOverride and event.key() == Qt.Key.Key_Delete:
            event.accept()  # in a plot it removes the cursor, never the recording
            return True
        return event.type() is QEvent.Type.KeyPress and self.press(event.key())

    def press(self, key: int) -> bool:
        """Act on a key, and say whether it meant anything."""
        low, high = self.x_range
        quarter = (high - low) / 4
        moves: dict[int, Range] = {
            Qt.Key.Key_Left: (-1, -1),
            Qt.Key.Key_Right: (1, 1),
            Qt.Key.Key_Plus: (1, -1),
            Qt.Key.Key_Equal: (1, -1),
            Qt.Key.Key_Minus: (-2, 2),
        }
        if key in moves:
            self.zoom_to(low + moves[key][0] * quarter, high + moves[key][1] * quarter)
        elif key == Qt.Key.Key_Home:
            self.reset_zoom()
        return key in moves or key == Qt.Key.Key_Home

    # Export

    def columns(self) -> list[Column]:
        """The plot's data, for a table."""
        raise NotImplementedError

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Reset zoom", self.reset_zoom).setEnabled(self.zoomed)
        menu.addSeparator()
        menu.addAction("Copy picture", lambda: QGuiApplication.clipboard().setImage(self.picture()))
        menu.addAction("Export picture as PNG…", self.export_png)
        menu.addAction("Export data as CSV…", self.export_csv)

    def _open_menu_at_button(self) -> None:
        self._open_menu(self.menu_button.geometry().bottomLeft())

    def _open_menu(self, at: QPoint) -> None:
        if self.menu_button.isEnabled():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_menu(menu)
            menu.popup(self.mapToGlobal(at))

    def picture(self) -> QImage:
        buttons = [each for each in self.findChildren(QToolButton) if not (each.isHidden() or each.isChecked())]
        for each in buttons:
            each.hide()
        self.header.activate()
        image = picture(self, self.caption)
        for each in buttons:
            each.show()
        return image

    def export_png(self) -> None:
        image = self.picture()
        if path := self.state.ask_save_path(self, "Export picture", self._file_name("png"), "PNG picture (*.png)"):
            self._export(path, lambda progress: write_png(path, image))

    def export_csv(self) -> None:
        columns = self.columns()
        if path := self.state.ask_save_path(self, "Export data", self._file_name("csv"), "CSV table (*.csv)"):
            self._export(path, lambda progress: write_csv(path, columns, progress))

    def _export(self, path: Path, work: Callable[[Progress], None]) -> None:
        written = self.state.written
        self.state.worker.submit(f"export {path}", work, lambda _: written.emit(path), activity=f"Saving {path.name}")

    def _file_name(self, suffix: str) -> str:
        words = re.findall(r"[\w-]+", f"{self.caption[:60]} {self.title.text().lower()}")
        return f"{' '.join(words)}.{suffix}"
