"""The machine as one sensor sees it: every rate is an order of the shaft under that sensor."""

from __future__ import annotations

from dataclasses import dataclass, replace

from spallscope.condition import Fault
from spallscope.machine.model import Machine, MountedBearing
from spallscope.machine.sources import Source, sources
from spallscope.recording import Recording

BELT_SLIP = 0.03  # how far slip and a pulley's true pitch line move the speed beyond a belt


@dataclass(frozen=True)
class DriveTrain:
    machine: Machine  # the simplest one, where the user described none
    described: bool
    bearing: MountedBearing  # the one under the sensor

    @property
    def ratio(self) -> float:
        """The speed of the sensor's shaft over that of the first."""
        return self.machine.speed_ratios[self.bearing.shaft]

    @property
    def knows_geometry(self) -> bool:
        """Whether the fault rates of the sensor's bearing are given, and not estimated from its number."""
        return self.bearing.type is not None and not self.bearing.type.is_estimate

    @property
    def sources(self) -> list[Source]:
        return [replace(source, order=source.order / self.ratio) for source in sources(self.machine)]

    @property
    def fastest_fault_order(self) -> float:
        return max((_fastest_order(each) * self.order(each.shaft) for each in self.machine.bearings), default=0.0)

    @property
    def own_fastest_order(self) -> float:
        return _fastest_order(self.bearing)

    def order(self, shaft: str) -> float:
        return self.machine.speed_ratios[shaft] / self.ratio

    def slip(self, shaft: str) -> float:
        """How far a shaft's true speed may lie from its order: not at all, where only gears lead to it."""
        geared = {self.bearing.shaft}
        for _ in self.machine.shafts:
            geared.update(*(gear.shafts for gear in self.machine.gears if geared.intersection(gear.shafts)))
        return 0.0 if shaft in geared else BELT_SLIP

    def has_gear(self, shaft: str) -> bool:
        return any(shaft in gear.shafts for gear in self.machine.gears)


def _fastest_order(bearing: MountedBearing) -> float:
    kind = bearing.type
    geometries = [kind.orders, *(each.orders for each in kind.candidates)] if kind else []
    return max((max(orders.bpfi, orders.of(Fault.ROLLING_ELEMENT)) for orders in geometries), default=0.0)


def drive_train_of(recording: Recording) -> DriveTrain:
    """A sensor with no stated place is taken to sit on the first shaft, over a bearing of the recording's type."""
    machine = recording.machine or Machine()
    if bearing := machine.bearing(recording.sensor.bearing if recording.sensor else None):
        return DriveTrain(machine, True, bearing)
    first = machine.shafts[0].name
    alike = [each for each in machine.bearings if each.shaft == first and each.type == recording.bearing]
    bearing = alike[0] if len(alike) == 1 else MountedBearing("", first, recording.bearing, recording.outer_ring_turns)
    if bearing not in machine.bearings:
        machine = replace(machine, bearings=(bearing, *machine.bearings))
    return DriveTrain(machine, recording.machine is not None, bearing)
