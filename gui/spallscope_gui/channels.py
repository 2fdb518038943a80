"""A file's channels each have a row, and one axis must not pass a machine that another finds in trouble."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QLineEdit

from spallscope.findings import Finding, Status
from spallscope.project.project import Project
from spallscope.project.records import Item
from spallscope_gui.wording import channel_words, place_words

if TYPE_CHECKING:
    from spallscope_gui.state import State


def worse_channel(state: State) -> Item | None:
    """Than the one on show."""
    return state.project.worse_channel(state.view.item) if state.view.item else None


def outranked_words(project: Project, item: Item) -> tuple[Status, str] | None:
    """For a reading that is OK where another channel is not: that one's status, and "Alarm on X"."""
    if project.standing(item).status is Status.OK and (worse := project.worse_channel(item)):
        status = project.standing(worse).status
        return status, f"{status.words} on {place_words(worse)}"
    return None


def echo_words(project: Project, item: Item, finding: Finding) -> str:
    """Every sensor hears one damaged bearing, and only a description says which sensor is at which."""
    if not finding.kind.is_bearing_damage or finding.component or finding.heard_at:
        return ""
    echoes = [
        channel_words(each.channel)
        for each in project.channels_of(item)
        if each.id != item.id and each.channel
        if any(other.kind is finding.kind for other in project.standing(each).findings)
    ]
    return f"Also found on {', '.join(echoes)}: the sensors may all be hearing one bearing." if echoes else ""


def show_worse_channel(state: State) -> None:
    if worse := worse_channel(state):
        ids = [item.id for item in state.selected]
        state.select(worse.id, ids if worse.id in ids else ())


def follow_worst_channel(state: State) -> None:
    """Of channels that are selected together the worst is shown, unless that would cut short some typing or trial."""
    field = QApplication.focusWidget()
    field = field if isinstance(field, QLineEdit) or field is None else field.findChild(QLineEdit)
    if (field and field.isModified()) or state.view.busy or state.view.trial:
        return
    selected = state.selected
    if len(selected) > 1 and all(item.path == selected[0].path for item in selected):
        worse = worse_channel(state)
        if worse in selected and not any(map(state.project.staleness, selected)):
            show_worse_channel(state)
