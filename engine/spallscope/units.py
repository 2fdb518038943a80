"""Units of vibration and of speed."""

import math
from enum import StrEnum

from spallscope.errors import InputError

STANDARD_GRAVITY = 9.80665


class Quantity(StrEnum):
    ACCELERATION = "acceleration"
    VELOCITY = "velocity"
    VOLTAGE = "voltage"


# Each unit's quantity, and its size in m/s², m/s or V.
UNITS = {
    "g": (Quantity.ACCELERATION, STANDARD_GRAVITY),
    "mg": (Quantity.ACCELERATION, STANDARD_GRAVITY / 1000),
    "m/s²": (Quantity.ACCELERATION, 1.0),
    "mm/s²": (Quantity.ACCELERATION, 1e-3),
    "mm/s": (Quantity.VELOCITY, 1e-3),
    "m/s": (Quantity.VELOCITY, 1.0),
    "in/s": (Quantity.VELOCITY, 0.0254),
    "V": (Quantity.VOLTAGE, 1.0),
    "mV": (Quantity.VOLTAGE, 1e-3),
}


def size_in_si(unit: str | None, quantity: Quantity) -> float | None:
    """The factor from this unit to SI, or None if it is not a known unit of that quantity."""
    measures, size = UNITS.get(unit or "", (None, None))
    return size if measures is quantity else None


def factor_between(unit: str | None, into: str | None) -> float | None:
    """What turns a value in one unit into another, or None if they do not measure the same quantity."""
    if unit == into:
        return 1.0
    if unit in UNITS and into in UNITS and UNITS[unit][0] is UNITS[into][0]:
        return UNITS[unit][1] / UNITS[into][1]
    return None


def require_positive(value: float | None, name: str) -> None:
    """Refuse a given value that is not a finite number above zero."""
    if value is not None and not (math.isfinite(value) and value > 0):
        raise InputError(f"The {name} must be a number above zero, not {value:g}.")


def rpm_from_wheel(speed_kmh: float, wheel_diameter_mm: float) -> float:
    """The speed of an axle whose wheel rolls without slip."""
    require_positive(speed_kmh, "vehicle speed")
    require_positive(wheel_diameter_mm, "wheel diameter")
    return speed_kmh * 1e6 / 60 / (math.pi * wheel_diameter_mm)
