"""The strips above and below the panels: what needs attention, and what is running."""

from __future__ import annotations

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QSizePolicy, QStatusBar

from spallscope_gui.widgets import ElidedLabel, Label, button, icon_button, restyle
from spallscope_gui.worker import Job, Worker

QUICK_S = 0.25  # a job that ends sooner never shows, so the bar does not flicker
TICK_MS = 80
MESSAGE_MS = 10_000


class Banner(QFrame):
    """One sentence, and perhaps the button that deals with it. Nothing has to be dismissed before work goes on."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._remedy: Callable[[], object] | None = None
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.remedy_button = button("", self._apply_remedy)
        dismiss = icon_button("close", "Dismiss")
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 4, 4, 4)
        layout.addWidget(self.label, 1)
        layout.addWidget(self.remedy_button)
        layout.addWidget(dismiss)
        self.hide()

    def say(
        self, text: str = "", remedy_text: str = "", remedy: Callable[[], object] | None = None, *, good: bool = False
    ) -> None:
        self._remedy = remedy
        restyle(self, "role", "news" if good else "notice")
        self.label.setText(text)
        self.remedy_button.setText(remedy_text)
        self.remedy_button.setVisible(remedy is not None)
        self.setVisible(bool(text))

    def _apply_remedy(self) -> None:
        if self._remedy:
            self._remedy()


class JobBar(QStatusBar):
    """Shows the longest-running job, which is also the one that Cancel stops."""

    cancellable = Signal(bool)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._message = ""
        self.setSizeGripEnabled(False)
        self.text = ElidedLabel(role="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(180)
        self.cancel_button = button("Cancel", self.cancel, "link")
        self.cancel_button.setToolTip("Stop, and keep what is done (Esc)")
        self.watching = Label(role="muted")
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumHeight(self.cancel_button.sizeHint().height() + 6)
        self.addWidget(self.text, 1)
        for widget in (self.progress, self.cancel_button, self.watching):
            self.addPermanentWidget(widget)
        self._tick = QTimer(self, interval=TICK_MS)
        self._tick.timeout.connect(self._update)
        self._expiry = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._expiry.timeout.connect(self.say)
        worker.jobs_changed.connect(self._update)
        self._update()

    def say(self, text: str = "") -> None:
        self._message = text
        if text:
            self._expiry.start()
        self._update()

    def cancel(self) -> None:
        if jobs := self._jobs():
            self._worker.cancel(jobs[0].key)
            self.say(f"Cancelled: {jobs[0].activity[0].lower()}{jobs[0].activity[1:]}.")

    def _jobs(self) -> list[Job]:
        return [job for job in self._worker.jobs if job.activity]

    def _update(self) -> None:
        jobs = self._jobs()
        self.cancellable.emit(bool(jobs))
        if not jobs:
            self._tick.stop()
        elif not self._tick.isActive():
            self._tick.start()
        slow = [job for job in jobs if time.monotonic() - job.started_s > QUICK_S]
        self.progress.setVisible(bool(slow))
        self.cancel_button.setVisible(bool(slow))
        if not slow:
            self.text.setText(self._message)
            return
        job = slow[0]
        step = f": {job.step}" if job.step and not job.activity.startswith(job.step) else "…"
        others = "".join(f"   ·   {other.activity}…" for other in slow[1:])
        self.text.setText(f"{job.activity}{step}{others}")
        self.progress.setValue(round(100 * job.fraction))
