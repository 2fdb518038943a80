"""Driving the Decomposition, Optimization, Clustering and Classifier views in tests."""

from PySide6.QtCore import QPointF, Qt

from spallscope.condition import Condition
from tests.gui.driving import pick, settle, type_into

THREE_STATES = (Condition.HEALTHY, Condition.OUTER_RACE, Condition.INNER_RACE)


def shown(qtbot, state, kind):
    """A view of this kind, at the size it has on a small laptop, with its answer in."""
    view = kind(state)
    qtbot.addWidget(view)
    view.resize(720, 620)
    view.show()
    settle(qtbot, state)
    return view


def turn_to(qtbot, view, title):
    view.switch.buttons[title].click()
    qtbot.waitUntil(lambda: title in view.pages and view.page.isVisible(), timeout=120_000)
    settle(qtbot, view.state)
    return view.page


def select_in(qtbot, view, choice, value):
    pick(choice, choice.itemText(choice.values.index(value)))
    settle(qtbot, view.state)


def field(view, name):
    return next(widget for setting, widget in view.form.fields.items() if setting.name == name)


def type_setting(qtbot, view, name, text, *, enter=True):
    type_into(field(view, name), text, enter=enter)
    settle(qtbot, view.state)


def click_at(qtbot, chart, x, y):
    """With the mouse, at a place in the data."""
    place = chart.canvas.mapFromScene(chart.viewport.mapViewToScene(QPointF(x, y)))
    qtbot.mouseClick(chart.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle(qtbot, chart.state)


def cells(table):
    return [list(row.cells) for row in table.rows]
