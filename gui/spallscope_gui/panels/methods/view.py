"""What the four views are: pages that draw one answer, which is found again whenever its request changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from spallscope.errors import SpallscopeError
from spallscope.progress import Progress
from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.methods.controls import Switch, toggle
from spallscope_gui.panels.methods.material import Method, MethodResult, cache_key, signal_key
from spallscope_gui.panels.methods.page import Page, refresh_now
from spallscope_gui.panels.methods.settings_form import Setting, SettingsForm
from spallscope_gui.panels.methods.workbench import Scope, Workbench
from spallscope_gui.panels.panel import Panel
from spallscope_gui.widgets import EmptyState, Label, button, counted, plain_tooltip

if TYPE_CHECKING:
    from spallscope_gui.state import State

VEIL_AFTER_MS = 150  # a quicker answer replaces the old one without a flicker
NOTES_SHOWN, NOTES_IN_TIP = 2, 25
NO_RECORDINGS: dict[Scope | str, tuple[str, str]] = {
    Scope.LABELLED: (
        "No recording has a label or a state",
        "Label some in the list on the left, or choose All recordings above.",
    ),
    Scope.SELECTED: ("No recording is selected", "Select one or more in the list on the left."),
    Scope.POINT: ("No measuring point", "Select a recording that has a measuring point, or give it one."),
}


@dataclass(frozen=True)
class Request:
    inputs: object  # while these stay equal, so does the answer
    work: Callable[[Progress], MethodResult]
    activity: str


@dataclass(frozen=True)
class Placeholder:
    """Why there is nothing to show, and what to do next."""

    title: str
    hint: str = ""
    retry: bool = False
    passing: bool = False  # it will soon be over, so a page that is on show only fades


class _Veil(QWidget):
    """Fades an answer that no longer holds."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        shade = QColor(colours.surface)
        shade.setAlpha(200)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), shade)
            painter.setPen(QColor(colours.text))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Updating…")


class MethodView(Panel):
    """Subclasses say what to work out in `request`. Each page is built when it is first shown."""

    def __init__(
        self, state: State, pages: Mapping[str, Callable[[Any], Page]], settings: Sequence[Setting], columns: int = 6
    ) -> None:
        super().__init__(state)
        self.bench = Workbench.of(state)
        self.job = type(self).__name__
        self.answer: MethodResult | None = None  # to the request last asked; None until it has come
        self.pages: dict[str, Page] = {}
        self._makers = pages
        self._asked: Request | None = None
        self._setback: Placeholder | None = None

        self.switch = Switch(list(pages))
        self.switch.switched.connect(self.invalidate)
        self.scope_choice = Choice()
        self.scope_choice.setMinimumContentsLength(19)
        self.scope_choice.setAccessibleName("Recordings to use")
        self.scope_choice.setToolTip("The recordings that all four tabs use")
        self.scope_choice.chosen.connect(self.bench.set_scope)
        self.form = SettingsForm(self.bench, settings, columns)
        self.form.hide()
        self.settings_button = toggle("Settings")
        self.settings_button.toggled.connect(self.form.setVisible)
        self.retry_button = button("Run again", self.ask_again)
        self.placeholder = EmptyState(action=self.retry_button)
        self.notes = Label("", "muted", wrap=True)
        self.veil = _Veil()
        self._veil_soon = QTimer(self, singleShot=True, interval=VEIL_AFTER_MS)
        self._veil_soon.timeout.connect(self.veil.show)
        self._lay_out()
        state.project_changed.connect(self._forget)
        self.follow(state.items_changed, state.selection_changed, self.bench.changed)

    def _lay_out(self) -> None:
        self.bar = QHBoxLayout()
        self.bar.addWidget(self.switch)
        self.bar.addStretch()
        self.bar.addWidget(self.scope_choice)
        self.bar.addWidget(self.settings_button)
        stage = QWidget()
        self._stage = QGridLayout(stage)
        self._stage.setContentsMargins(0, 0, 0, 0)
        self._stage.addWidget(self.placeholder, 0, 0)
        self._stage.addWidget(self.veil, 0, 0)
        self.veil.hide()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(stage)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(10, 8, 10, 8)
        self.body.setSpacing(6)
        self.body.addLayout(self.bar)
        self.body.addWidget(self.form)
        self.body.addWidget(scroll, 1)
        self.body.addWidget(self.notes)

    @property
    def page(self) -> Page:
        return self.pages[self.switch.current]

    def build_page(self) -> bool:
        """Whether the current page had yet to be built. Beside a job, which holds the GIL, that is much slower."""
        title = self.switch.current
        if title in self.pages:
            return False
        page = self.pages[title] = self._makers[title](self)
        page.hide()
        self._stage.addWidget(page, 0, 0)
        self.veil.raise_()
        return True

    def request(self) -> Request | Placeholder:
        raise NotImplementedError

    def instead_of_pages(self, answer: MethodResult) -> Placeholder | None:
        """What to say of an answer that has nothing to draw."""
        return None

    def about_recordings(
        self, method: Method, inputs: object, activity: str, *, batch: list[Item] | None = None
    ) -> Request | Placeholder:
        """The request for what a method makes of the recordings in scope. `inputs` is all else that it uses.

        Of a `batch`, which takes their place, the method gets every recording, and reads no label.
        """
        if not self.state.project.items:
            return Placeholder(
                "No recordings yet", "Add recordings, or drop files, a folder or a run sheet on the window."
            )
        items, cache = batch or self.bench.items(), self.bench.cache
        if not items:
            return Placeholder(*NO_RECORDINGS[self.bench.scope])
        key, study = (signal_key, cache.study_all) if batch else (cache_key, cache.study)
        return Request(
            (inputs, [(key(item), item.path, item.missing) for item in items]),
            partial(study, items, method),
            f"{activity} {counted(len(items), 'recording')}",
        )

    def ask_again(self) -> None:
        self._asked = None
        self.invalidate()

    def refresh(self) -> None:
        scopes = [*((scope.value, scope) for scope in Scope), *((name, name) for name in self.bench.machines)]
        if self.scope_choice.values != [scope for _, scope in scopes]:
            self.scope_choice.offer(scopes)
        self.scope_choice.display(self.bench.scope)
        request = self.request()
        if isinstance(request, Placeholder):
            self.state.worker.cancel(self.job)
            self._asked = self.answer = None
            self._show_placeholder(request)
            return
        built = self.build_page()
        if self._asked is None or request.inputs != self._asked.inputs:
            self._ask(request)
        elif built:  # building and drawing in one turn would hold the window up
            self.invalidate()
            return
        if placeholder := self._setback or (self.answer and self.instead_of_pages(self.answer)):
            self._show_placeholder(placeholder)
        elif self.answer:
            self.page.present(self.answer)
            self._show(self.page, self.answer.notes)
        else:
            self._show_placeholder(Placeholder("", f"{request.activity}…", passing=True))

    def _ask(self, request: Request) -> None:
        self._asked, self.answer, self._setback = request, None, None
        self.state.worker.submit(
            self.job,
            request.work,
            self._answered,
            failed=self._failed,
            cancelled=self._cancelled,
            activity=request.activity,
            owner=self,
        )

    def _answered(self, answer: MethodResult) -> None:
        self.answer = answer
        refresh_now(self)

    def _failed(self, error: SpallscopeError) -> None:
        self._setback = Placeholder("This cannot be worked out", str(error), retry=True)
        self.invalidate()

    def _cancelled(self) -> None:
        self._setback = Placeholder("Cancelled", "It runs again when the recordings or settings change.", retry=True)
        self.invalidate()

    def _forget(self) -> None:
        self.answer = None
        self._show_placeholder(Placeholder(""))
        self.ask_again()

    def _show_placeholder(self, placeholder: Placeholder) -> None:
        page = self.pages.get(self.switch.current)
        if placeholder.passing and page and not page.isHidden():
            if not self._veil_soon.isActive():
                self._veil_soon.start()
            return
        self.placeholder.say(placeholder.title, placeholder.hint)
        self.retry_button.setVisible(placeholder.retry)
        self._show(self.placeholder, ())

    def _show(self, shown: QWidget, notes: Sequence[str]) -> None:
        self._veil_soon.stop()
        for widget in (self.veil, self.placeholder, *self.pages.values()):
            if widget is not shown:
                widget.hide()
        shown.show()
        more = [f"(Hover for {len(notes) - NOTES_SHOWN} more.)"] if len(notes) > NOTES_SHOWN else []
        self.notes.setText(" ".join([*notes[:NOTES_SHOWN], *more]))
        self.notes.setToolTip(plain_tooltip("\n".join(notes[:NOTES_IN_TIP])) if more else "")
        self.notes.setVisible(bool(notes))
