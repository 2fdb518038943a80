"""What else strikes or beats in a machine besides its bearings, and at what rate."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from spallscope.analysis.drive_train import BELT_SLIP, DriveTrain
from spallscope.dsp.speed import MAINS_HZ, MAINS_TOLERANCE, ShaftSpeed
from spallscope.machine.sources import Source, SourceKind

IN_STEP = 0.0015  # how closely a measured speed foretells the rate of what is geared to it
MOTOR_SLIP = (0.001, 0.04)
USUAL_POLES = (2, 4, 6, 8)
BLOCK_SAMPLES = (64, 128, 256, 512, 1024, 2048)
RECTIFIER_PULSES = np.array([1, 2, 4, 6])  # in a cycle of the mains: from ground loops, motors and drives


@dataclass(frozen=True)
class MachinePart:
    """A proposal: that a family is that of this shaft, mesh, belt or impeller."""

    source: Source
    hz: float
    tolerance: float  # as a share of the rate

    @property
    def is_locked_shaft(self) -> bool:
        """Whether it is a shaft whose speed is known well enough to foretell every harmonic."""
        return self.source.kind is SourceKind.SHAFT and self.tolerance <= IN_STEP


@dataclass(frozen=True)
class Mains:
    """A proposal: that a family is the buzz of the electrical supply."""

    hz: float
    tolerance: float = MAINS_TOLERANCE


@dataclass(frozen=True)
class Logger:
    """A proposal: that a family is the click with which a logger ends each block of samples."""

    hz: float
    tolerance: float = 0.0


@dataclass(frozen=True)
class Drive:
    """A proposal: that a family is the beat of an inverter's switching tones, at twice its output frequency.

    That is the motor's speed times its poles, and a little more for its slip.
    """

    motor_hz: float
    poles: tuple[int, ...]

    def fits(self, rate_hz: float) -> bool:
        return any(MOTOR_SLIP[0] < rate_hz / (poles * self.motor_hz) - 1 < MOTOR_SLIP[1] for poles in self.poles)


Foretold = MachinePart | Mains | Logger  # the proposals whose rate is known beforehand


def drive_of(train: DriveTrain, speeds: Mapping[str, ShaftSpeed]) -> Drive | None:
    """Where no motor is described, one may be on the first shaft, fed by an inverter."""
    motor = train.machine.motor
    if motor and not motor.inverter:
        return None
    speed = speeds[motor.shaft if motor else train.machine.shafts[0].name]
    return Drive(speed.hz, (motor.poles, 3 * motor.poles) if motor and motor.poles else USUAL_POLES)


def machine_parts(train: DriveTrain, speeds: Mapping[str, ShaftSpeed]) -> list[MachinePart]:
    parts = []
    for source in train.sources:
        speed = speeds[source.shaft]
        tolerance = IN_STEP + speed.uncertainty + BELT_SLIP * (source.kind is SourceKind.BELT)
        parts.append(MachinePart(source, source.order / train.order(source.shaft) * speed.hz, tolerance))
        if source.kind is SourceKind.BELT:  # a flaw in it meets two pulleys on each pass
            parts.append(MachinePart(source, 2 * parts[-1].hz, tolerance))
    return parts


def mains_hz(train: DriveTrain) -> tuple[float, ...]:
    """The frequency of the grid, or both of the world's where the motor's description does not say."""
    motor = train.machine.motor
    return (motor.mains_hz,) if motor and motor.mains_hz else MAINS_HZ


def interference(train: DriveTrain, fs_hz: float, shaft_hz: float) -> list[Mains | Logger]:
    """What keeps time by a clock. Blocks that come less often than the shaft turns cannot be told from a cage."""
    buzzes = [Mains(hz) for hz in np.outer(mains_hz(train), RECTIFIER_PULSES).ravel().tolist()]
    return [*buzzes, *(Logger(fs_hz / samples) for samples in BLOCK_SAMPLES if fs_hz / samples > shaft_hz)]
