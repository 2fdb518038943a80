"""A machine while it is being typed: parts may be incomplete, and refer to each other so that names can change."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from spallscope.errors import InputError
from spallscope.machine.file import AT_MOST_ONE, HEADINGS
from spallscope.machine.model import Belt, Gear, Machine, Motor, MountedBearing, Sensor, Shaft, Tacho, Vanes
from spallscope_gui.widgets import parse_number

# A pair's two halves are keyed "teeth" and "teeth 2".
_PAIRS = ("shafts", "teeth", "pulleys_mm")
_REFERENCES = {"shaft": Shaft, "shafts": Shaft, "bearing": MountedBearing}
_WHOLE = {"teeth": "number of teeth", "count": "number of vanes", "poles": "poles", "pulses_per_turn": "pulses a turn"}
_NUMBERS = _WHOLE | {
    "pulleys_mm": "pulley's diameter",
    "length_mm": "belt's length",
    "mains_hz": "mains frequency",
    "sensitivity_mv_per_g": "sensitivity",
}
_REQUIRED = ("teeth", "pulleys_mm", "channel")
_ENDS = ("drive end", "non-drive end")


@dataclass(eq=False)
class Part:
    """`values` has the fields of `kind`, with numbers as typed and other parts in place of their names."""

    kind: type
    values: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key)

    @property
    def shafts(self) -> tuple[Part, Part]:
        return self["shafts"], self["shafts 2"]


class Mistake(InputError):
    """One that lies in a single field."""

    def __init__(self, message: str, part: Part, key: str) -> None:
        super().__init__(message)
        self.part, self.key = part, key


class Draft:
    def __init__(self, machine: Machine | None = None) -> None:
        self.parts: list[Part] = []
        self.pulse_channels: Collection[str] = ()  # of the recordings, where their speed does not tell the count
        for heading, (name, _) in HEADINGS.items() if machine else ():
            described = getattr(machine, name)
            for each in filter(None, [described] if heading in AT_MOST_ONE else described):
                self.add(type(each), **dict(self._typed(each)))

    def of(self, *kinds: type) -> list[Part]:
        return [part for part in self.parts if part.kind in kinds]

    def on(self, host: Part, kind: type) -> list[Part]:
        """A shaft's bearings, vanes or motor, or a bearing's sensors."""
        return [part for part in self.of(kind) if host in part.values.values()]

    def add(self, kind: type, **values: Any) -> Part:
        self.parts.append(part := Part(kind, values))
        return part

    def add_shaft(self, name: str = "", bearings: tuple[str, ...] = ("", "")) -> Part:
        shaft = self.add(Shaft, name=name)
        for bearing in bearings:
            self.add(MountedBearing, name=bearing, shaft=shaft)
        return shaft

    def add_stage(self, kind: type, name: str = "") -> Part:
        """A gear or belt from the last shaft to a new one, unless a shaft is waiting to be joined."""
        shafts = self.of(Shaft)
        driven = {link.shafts[1] for link in self.of(Gear, Belt)}
        try:
            self.speed_ratios()
            loose = None
        except InputError:
            loose = next((shaft for shaft in shafts[1:] if shaft not in driven), None)
        driver = shafts[shafts.index(loose) - 1] if loose else shafts[-1]
        return self.add(kind, **{"shafts": driver, "shafts 2": loose or self.add_shaft(name)})

    def place_sensors_together(self) -> None:
        """As the axes of one sensor are: those without a place join the first that has one."""
        places = [each["bearing"] for each in self.of(Sensor) if each["bearing"]] or self.of(MountedBearing)
        for sensor in self.of(Sensor):
            sensor.values["bearing"] = sensor["bearing"] or places[0]

    def place_sensors_apart(self) -> None:
        """Along one shaft, with bearings added as needed. One without a type takes that of the first."""
        first = self.of(MountedBearing)[0]
        free = [each for each in self.of(MountedBearing) if not self.on(each, Sensor)]
        for sensor in (each for each in self.of(Sensor) if not each["bearing"]):
            bearing = free.pop(0) if free else self.add(MountedBearing, shaft=first["shaft"])
            sensor.values["bearing"] = bearing
            if not bearing["type"]:
                bearing.values.update(type=first["type"], outer_ring_turns=first["outer_ring_turns"])

    def remove(self, part: Part) -> None:
        """What is mounted on it goes too. A sensor or the tachometer only loses its place."""
        self.parts.remove(part)
        for other in [other for other in self.parts if part in other.values.values()]:
            if other.kind in (Sensor, Tacho):
                other.values = {key: value for key, value in other.values.items() if value is not part}
            else:
                self.remove(other)

    def lacks(self, part: Part, key: str) -> bool:
        """Pulses that nobody has counted would give a speed that is many times too high."""
        if key == "pulses_per_turn":
            return part["channel"] in self.pulse_channels and not part[key]
        return key.removesuffix(" 2") in _REQUIRED and not part[key]

    def name(self, part: Part) -> str:
        return part["name"] or part["channel"] or self.usual_name(part)

    def usual_name(self, part: Part) -> str:
        """For a part that is given none."""
        if part.kind is Shaft:
            return f"shaft {self.of(Shaft).index(part) + 1}"
        if part.kind is MountedBearing:
            place = self.on(part["shaft"], MountedBearing).index(part)
            end = _ENDS[place] if place < len(_ENDS) else f"bearing {place + 1}"
            return f"{self.name(part['shaft'])}, {end}" if self.of(Shaft)[1:] else end
        if part.kind in (Gear, Belt):
            return f"{' to '.join(map(self.name, part.shafts))} {part.kind.__name__.lower()}"
        if part.kind is Vanes:
            return f"{self.name(part['shaft'])} vanes"
        return "tachometer" if part.kind is Tacho else part.kind.__name__.lower()

    def speed_ratios(self) -> dict[str, float]:
        return self.machine(only=(Shaft, Gear, Belt)).speed_ratios

    def machine(self, only: tuple[type, ...] = (), **facts: Any) -> Machine:
        """Vanes that nobody has counted are left out."""
        for heading, (name, kind) in HEADINGS.items():
            if kind in only or not only:
                built = [self._built(part) for part in self.of(kind) if kind is not Vanes or part["count"]]
                facts[name] = next(iter(built), None) if heading in AT_MOST_ONE else tuple(built)
        return Machine(**facts)

    def _typed(self, described: Any) -> Iterator[tuple[str, Any]]:
        for name, given in vars(described).items():
            for key, value in zip((name, f"{name} 2"), given if name in _PAIRS else (given,), strict=False):
                if value is not None and name in _REFERENCES:
                    yield key, next(part for part in self.of(_REFERENCES[name]) if part["name"] == value)
                elif value is not None:
                    yield key, f"{value:.10g}" if name in _NUMBERS else value

    def _built(self, part: Part) -> Any:
        values = {}
        for name in (each.name for each in fields(part.kind)):
            value = self._value(part, name)
            if value not in (None, ""):
                values[name] = (value, self._value(part, f"{name} 2")) if name in _PAIRS else value
        if part.kind in (Shaft, MountedBearing, Motor):
            values["name"] = self.name(part)
        return part.kind(**values)

    def _value(self, part: Part, key: str) -> Any:
        name, value = key.removesuffix(" 2"), part[key]
        if self.lacks(part, key):
            raise Mistake(f'Give the {_NUMBERS.get(name, name)} for "{self.name(part)}", or remove it.', part, key)
        if isinstance(value, InputError):
            raise Mistake(str(value), part, key)
        if name not in _NUMBERS:
            return self.name(value) if isinstance(value, Part) else value
        try:
            number = parse_number(value or "", _NUMBERS[name])
            if number is not None and name in _WHOLE and not number.is_integer():
                raise InputError(f"The {_NUMBERS[name]} must be a whole number, not {value}.")
        except InputError as error:
            raise Mistake(str(error), part, key) from None
        return int(number) if number is not None and name in _WHOLE else number
