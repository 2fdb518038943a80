"""What the four views are: pages that draw one answer, which is found again whenever its question changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from spallscope.errors import SpallscopeError
from spallscope.learning.examples import Example
from spallscope.progress import Progress
from spallscope_gui import theme
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.methods.controls import Switch, toggle
from spallscope_gui.panels.methods.material import Answer, essence
from spallscope_gui.panels.methods.settings_form import Setting, SettingsForm
from spallscope_gui.panels.methods.workbench import Scope, Workbench
from spallscope_gui.panels.panel import Panel
from spallscope_gui.plots.plot import Plot
from spallscope_gui.widgets import EmptyState, Label, button, counted, plain_tooltip

if TYPE_CHECKING:
    from spallscope_gui.state import State

VEIL_AFTER_MS = 150  # a quicker answer replaces the old one without a flicker
NOTES_SHOWN, NOTES_IN_TIP = 2, 25
NO_RECORDINGS = {
    Scope.LABELLED: ("No recording has a label", "Label some in the list on the left, or choose All recordings above."),
    Scope.SELECTED: ("No recording is selected", "Select one or more in the list on the left."),
    Scope.POINT: ("No measuring point", "Select a recording that has a measuring point, or give it one."),
}


@dataclass(frozen=True)
class Question:
    inputs: object  # while these stay equal, so does the answer
    work: Callable[[Progress], Answer]
    activity: str


@dataclass(frozen=True)
class Advice:
    """Why there is nothing to show, and what to do next."""

    title: str
    hint: str = ""
    retry: bool = False
    passing: bool = False  # it will soon be over, so a page that is on show only fades


def _refresh_now(panel: Panel) -> None:
    """An answer is on show by the time its job has ended."""
    if panel.isVisible():
        panel.refresh()
    else:
        panel.invalidate()


class Page(Panel):
    """Draws an answer, when it is visible."""

    def __init__(self, view: MethodView) -> None:
        super().__init__(view.state)
        self.bench = view.bench
        self.answer: Answer | None = None
        self.drawn = Answer(None)  # what is on show, until `answer` has been drawn
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(6)
        self.follow(theme.changed)

    def present(self, answer: Answer) -> None:
        if answer is not self.answer:
            self.answer = answer
            _refresh_now(self)

    def refresh(self) -> None:
        if self.answer is None:
            return
        if self.answer is not self.drawn:
            items = self.answer.items
            caption = items[0].name if len(items) == 1 else self.state.project.name
            for plot in self.findChildren(Plot):
                plot.caption = f"{caption} (simulated)" if any(item.simulated for item in items) else caption
            self.begin(self.answer)
            self.drawn = self.answer
        self.draw(self.answer)

    def begin(self, answer: Answer) -> None:
        """Called once for each answer, before it is first drawn."""
        for plot in self.findChildren(Plot):
            plot.reset_zoom()

    def draw(self, answer: Answer) -> None:
        raise NotImplementedError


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
    """Subclasses say what to work out in `question`. Each page is built when it is first shown."""

    def __init__(
        self, state: State, pages: Mapping[str, Callable[[Any], Page]], settings: Sequence[Setting], columns: int = 6
    ) -> None:
        super().__init__(state)
        self.bench = Workbench.of(state)
        self.job = type(self).__name__
        self.answer: Answer | None = None  # to the question last asked; None until it has come
        self.pages: dict[str, Page] = {}
        self._makers = pages
        self._asked: Question | None = None
        self._setback: Advice | None = None

        self.switch = Switch(list(pages))
        self.switch.switched.connect(self.invalidate)
        self.scope_choice = Choice([(scope.value, scope) for scope in Scope])
        self.scope_choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.scope_choice.setAccessibleName("Recordings to use")
        self.scope_choice.setToolTip("The recordings that are optimised, clustered and trained on")
        self.scope_choice.chosen.connect(self.bench.set_scope)
        self.form = SettingsForm(self.bench, settings, columns)
        self.form.hide()
        self.settings_button = toggle("Settings")
        self.settings_button.toggled.connect(self.form.setVisible)
        self.retry_button = button("Run again", self.ask_again)
        self.advice = EmptyState(action=self.retry_button)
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
        self._stage.addWidget(self.advice, 0, 0)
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

    @property
    def scope(self) -> Scope:
        return self.bench.scope or self.default_scope()

    def default_scope(self) -> Scope:
        """What training would use, or everything where nothing has a label."""
        return Scope.LABELLED if any(item.entry.label for item in self.state.project.items.values()) else Scope.ALL

    def question(self) -> Question | Advice:
        raise NotImplementedError

    def instead_of_pages(self, answer: Answer) -> Advice | None:
        """What to say of an answer that has nothing to draw."""
        return None

    def about_recordings(
        self, method: Callable[[list[Example], Progress], Any], inputs: object, activity: str
    ) -> Question | Advice:
        """The question of what a method makes of the recordings in scope. `inputs` is all else that it uses."""
        if not self.state.project.items:
            return Advice("No recordings yet", "Add recordings, or drop files, a folder or a run sheet on the window.")
        items = self.bench.items(self.scope)
        if not items:
            return Advice(*NO_RECORDINGS[self.scope])
        return Question(
            (inputs, [(essence(item), item.path, item.missing) for item in items]),
            partial(self.bench.shelf.study, items, method),
            f"{activity} {counted(len(items), 'recording')}",
        )

    def ask_again(self) -> None:
        self._asked = None
        self.invalidate()

    def refresh(self) -> None:
        self.scope_choice.display(self.scope)
        question = self.question()
        if isinstance(question, Advice):
            self.state.worker.cancel(self.job)
            self._asked = self.answer = None
            self._advise(question)
            return
        built = self.build_page()
        if self._asked is None or question.inputs != self._asked.inputs:
            self._ask(question)
        elif built:  # building and drawing in one turn would hold the window up
            self.invalidate()
            return
        if advice := self._setback or (self.answer and self.instead_of_pages(self.answer)):
            self._advise(advice)
        elif self.answer:
            self.page.present(self.answer)
            self._show(self.page, self.answer.notes)
        else:
            self._advise(Advice("", f"{question.activity}…", passing=True))

    def _ask(self, question: Question) -> None:
        self._asked, self.answer, self._setback = question, None, None
        self.state.worker.submit(
            self.job,
            question.work,
            self._answered,
            failed=self._failed,
            cancelled=self._cancelled,
            activity=question.activity,
            owner=self,
        )

    def _answered(self, answer: Answer) -> None:
        self.answer = answer
        _refresh_now(self)

    def _failed(self, error: SpallscopeError) -> None:
        self._setback = Advice("This cannot be worked out", str(error), retry=True)
        self.invalidate()

    def _cancelled(self) -> None:
        self._setback = Advice("Cancelled", "It runs again when the recordings or settings change.", retry=True)
        self.invalidate()

    def _forget(self) -> None:
        self.answer = None
        self._advise(Advice(""))
        self.ask_again()

    def _advise(self, advice: Advice) -> None:
        page = self.pages.get(self.switch.current)
        if advice.passing and page and not page.isHidden():
            if not self._veil_soon.isActive():
                self._veil_soon.start()
            return
        self.advice.say(advice.title, advice.hint)
        self.retry_button.setVisible(advice.retry)
        self._show(self.advice, ())

    def _show(self, shown: QWidget, notes: Sequence[str]) -> None:
        self._veil_soon.stop()
        for widget in (self.veil, self.advice, *self.pages.values()):
            if widget is not shown:
                widget.hide()
        shown.show()
        more = [f"(Hover for {len(notes) - NOTES_SHOWN} more.)"] if len(notes) > NOTES_SHOWN else []
        self.notes.setText(" ".join([*notes[:NOTES_SHOWN], *more]))
        self.notes.setToolTip(plain_tooltip("\n".join(notes[:NOTES_IN_TIP])) if more else "")
        self.notes.setVisible(bool(notes))
