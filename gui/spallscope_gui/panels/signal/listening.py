"""Listening to a recording, through the player that the system already has."""

from __future__ import annotations

import shutil
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QProcess, QTemporaryDir, QTimer, Signal

from spallscope.progress import Progress
from spallscope.storage import replacing
from spallscope_gui.panels.signal.bars import MenuButton
from spallscope_gui.plots.marks import Range
from spallscope_gui.plots.numbers import band_words
from spallscope_gui.plots.signals import Signals, stretch
from spallscope_gui.plots.waveform import WaveformPlot

if TYPE_CHECKING:
    from spallscope_gui.state import State

PLAYERS = ("paplay", "pw-play", "aplay", "afplay")  # tried in turn: one may be installed without its sound server
NO_DEVICE = "No sound device was found. Connect speakers or headphones, or save the sound as WAV under Listen."
_JOB = "sound"


class Player(QObject):
    """Plays one WAV file at a time."""

    ended = Signal(bool)  # whether it was heard

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process: QProcess | None = None
        self._over = QTimer(self, singleShot=True)
        self._over.timeout.connect(partial(self.ended.emit, True))

    def play(self, path: Path, seconds: float) -> None:
        if sys.platform == "win32":
            import ctypes
            import winsound

            if ctypes.windll.winmm.waveOutGetNumDevs():
                winsound.PlaySound(str(path), winsound.SND_FILENAME | winsound.SND_ASYNC | winsound.SND_NODEFAULT)
                self._over.start(round(1000 * seconds))
            else:
                self.ended.emit(False)
        else:
            self._try(list(filter(None, map(shutil.which, PLAYERS))), path)

    def stop(self) -> None:
        if sys.platform == "win32" and self._over.isActive():
            import winsound

            self._over.stop()
            winsound.PlaySound(None, 0)
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()
            process.deleteLater()

    def _try(self, programs: list[str], path: Path) -> None:
        self.stop()
        if not programs:
            self.ended.emit(False)
            return
        process = self._process = QProcess(self)
        process.errorOccurred.connect(lambda _: self._try(programs[1:], path))
        process.finished.connect(lambda code, _: self._try(programs[1:], path) if code else self.ended.emit(True))
        process.start(programs[0], [str(path)])


class ListenButton(MenuButton):
    """Plays the time that the waveform shows, or the chosen stretch."""

    failed = Signal()  # `problem` has changed

    def __init__(self, state: State, waveform: WaveformPlot) -> None:
        super().__init__("Listen", "Hear what the waveform shows: all of it, or the envelope band alone")
        self.problem, self.playing = "", False
        self._state, self._waveform = state, waveform
        self._signals: Signals | None = None
        self._band_hz: Range | None = None
        self._folder: QTemporaryDir | None = None
        self._player = Player(self)
        self._player.ended.connect(self._ended)
        self.menu().aboutToShow.connect(self.fill)

    def offer_signals(self, signals: Signals | None, band_hz: Range | None) -> None:
        if signals is None:
            self.stop()
            self.problem = ""
        self._signals, self._band_hz = signals, band_hz
        self.setEnabled(signals is not None)

    def fill(self) -> None:
        from spallscope.dsp.sound import is_lowered

        menu, band_hz = self.menu(), self._band_hz
        menu.clear()
        if self.playing:
            menu.addAction("Stop", self.stop)
        menu.addAction("Play the recording", partial(self.play, None))
        if band_hz:
            lowered = ", lowered to be heard" if is_lowered(band_hz) else ""
            menu.addAction(f"Play the band {band_words(band_hz)}{lowered}", partial(self.play, band_hz))
        menu.addSeparator()
        menu.addAction("Save the recording as WAV…", partial(self.save, None))
        if band_hz:
            menu.addAction("Save the band as WAV…", partial(self.save, band_hz))

    def play(self, band_hz: Range | None) -> None:
        self.stop()
        self._folder = self._folder or QTemporaryDir()
        path = Path(self._folder.filePath("sound.wav"))
        self._set_playing(True)
        work, done = self._writing(path, band_hz), partial(self._player.play, path)
        self._state.worker.submit(_JOB, work, done, failed=self._say, cancelled=self.stop, owner=self)

    def save(self, band_hz: Range | None) -> None:
        state, item = self._state, self._state.view.item
        name = f"{item.path.stem if item else ''} {'band' if band_hz else 'sound'}.wav"
        if path := state.ask_save_path(self, "Save the sound", name, "WAV sound (*.wav)"):
            work = self._writing(path, band_hz)
            state.worker.submit(f"export {path}", work, lambda _: state.written.emit(path), activity="Saving the sound")

    def stop(self) -> None:
        self._state.worker.cancel(_JOB)
        self._player.stop()
        self._set_playing(False)

    def hideEvent(self, event: object) -> None:
        self.stop()

    def _writing(self, path: Path, band_hz: Range | None) -> partial[float]:
        assert self._signals is not None
        span_s = self._signals.span_s or self._waveform.x_range
        return partial(_write_sound, path, self._signals, span_s, band_hz)

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.setText("Playing" if playing else "Listen")

    def _ended(self, heard: bool) -> None:
        self._say("" if heard else NO_DEVICE)

    def _say(self, problem: object) -> None:
        self._set_playing(False)
        self.problem = str(problem)
        self.failed.emit()


def _write_sound(path: Path, signals: Signals, span_s: Range, band_hz: Range | None, progress: Progress) -> float:
    """Returns its length in seconds."""
    from spallscope.dsp.sound import RATE_HZ, audible, wav_bytes

    recording = signals.recording
    sound = audible(stretch(recording.samples, recording.fs_hz, span_s), recording.fs_hz, band_hz)
    progress.check()
    with replacing(path) as draft:
        draft.write_bytes(wav_bytes(sound))
    return len(sound) / RATE_HZ
