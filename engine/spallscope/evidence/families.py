"""Which of a bearing's parts a train of impacts belongs to, with the shaft's speed settled at the same time."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spallscope.arrays import Floats
from spallscope.bearing import Orders
from spallscope.condition import FAULTS, Condition
from spallscope.dsp.modulation import Modulation
from spallscope.dsp.speed import LEAST_SCORE, ShaftComb
from spallscope.evidence.trains import HARMONICS, Train, best_train, is_overtone, rates_between, sideband_ratio

SLIP = 0.02  # how far ordinary slip and a maker's geometry move a fault's rate, either way
SKID = 0.06  # how far the cage of a lightly loaded bearing can lag; it never leads
SPEED_ERROR = 0.10  # of a stated speed that no shaft line confirms
SHAFT_HALF_WIDTH = 0.001
TELLING_SHARE = 0.25  # a train this deep says as much about the speed as it ever can


@dataclass(frozen=True)
class Kinematics:
    orders: Orders
    outer_ring_turns: bool

    def sideband_order(self, fault: Condition) -> float:
        """How often a defect is carried through the load zone, which modulates its impacts; 0 if it stands still."""
        if fault is Condition.ROLLING_ELEMENT:
            return self.orders.ftf
        turning = Condition.OUTER_RACE if self.outer_ring_turns else Condition.INNER_RACE
        return 1.0 if fault is turning else 0.0

    def fits(self, fault: Condition) -> tuple[list[float], list[float]]:
        """Offsets from a fault's nominal rate, and how well a train at each fits that fault."""
        if self.sideband_order(fault) != 1:
            return [-SKID - 0.01, -SKID + 0.005, -SLIP, 0, SLIP, 2 * SLIP], [0, 0.7, 0.98, 1, 0.98, 0]
        # The turning race overtakes a lagging cage more often, and the two races' rates keep their sum.
        skid = max(SKID * ((self.orders.bpfo + self.orders.bpfi) / self.orders.of(fault) - 1), 1.5 * SLIP)
        return [-2 * SLIP, -SLIP, 0, SLIP, skid, skid + 0.01], [0, 0.98, 1, 0.98, 0.7, 0]


@dataclass(frozen=True, eq=False)
class Families:
    """The best train for each fault, at one shaft speed."""

    kinematics: Kinematics
    shaft: ShaftComb  # its score is 0 where no shaft line shows
    modulation: Modulation
    off_shaft: Modulation  # the same, blind to the shaft's harmonics where they show
    trains: dict[Condition, Train]

    @property
    def leader(self) -> Condition:
        return max(self.trains, key=lambda fault: self.trains[fault].score)

    @property
    def score(self) -> float:
        return self.trains[self.leader].score

    def expected_hz(self, fault: Condition) -> float:
        return self.kinematics.orders.of(fault) * self.shaft.hz

    def sideband_hz(self, fault: Condition) -> float:
        """The spacing of a fault's sidebands. An element's follow the cage, which lags as its spin does."""
        lag = self.trains[fault].hz / self.expected_hz(fault) if fault is Condition.ROLLING_ELEMENT else 1.0
        return self.kinematics.sideband_order(fault) * self.shaft.hz * lag


def settle_families(
    modulation: Modulation, kinematics: Kinematics, stated_hz: float, combs: list[ShaftComb]
) -> Families:
    """Weigh each shaft comb, and the chance that none is the shaft, by its own lines and the fault it explains."""

    def weight(option: Families) -> float:
        return _weight(option.shaft, option.score, stated_hz)

    options: list[Families] = []
    for comb in [*combs, ShaftComb(stated_hz, 0.0)]:
        if not options or _weight(comb, TELLING_SHARE, stated_hz) > max(map(weight, options)):
            find = _families_at if comb.score else _families_near
            options.append(find(modulation, kinematics, comb))
    return max(options, key=weight)


def further_train(families: Families, named: dict[Condition, Train]) -> tuple[Condition, Train]:
    """The best train that the named faults' own harmonics and sidebands do not explain."""
    rest = families.off_shaft
    for fault, train in named.items():
        rest = rest.without(_lattice(families, fault, train.hz), SHAFT_HALF_WIDTH)
    trains = {fault: _train_of(fault, replace(families, off_shaft=rest)) for fault in FAULTS if fault not in named}
    for fault, train in trains.items():
        if not _stands_alone(families, fault, train, named):
            trains[fault] = replace(train, fit=0.0)
    fault = max(trains, key=lambda fault: trains[fault].score)
    return fault, trains[fault]


def _stands_alone(families: Families, fault: Condition, train: Train, named: dict[Condition, Train]) -> bool:
    if fault is Condition.CAGE:
        # Any fault may wax and wane with the cage, but never more deeply than it beats itself.
        others = [families.modulation.depths(HARMONICS * other.hz, train.band).sum() for other in named.values()]
        return sum(train.depths) > 1.2 * max(others)
    # The far sidebands of a sharply modulated fault form combs too, but they do not stand above their neighbours.
    own = families.kinematics.sideband_order(fault)
    orders = [2 * order if order == own else order for order in (1.0, families.kinematics.orders.ftf)]
    return train.depths[0] > 0 and all(
        sideband_ratio(families.modulation, train, order * families.shaft.hz) < 0.6 for order in orders
    )


def _lattice(families: Families, fault: Condition, hz: float) -> Floats:
    """The lines that one fault raises."""
    step_hz = hz / 2 if fault is Condition.ROLLING_ELEMENT else hz
    harmonics = np.arange(step_hz, families.modulation.highest_hz + step_hz, step_hz)[:, None]
    if fault is Condition.CAGE:
        return harmonics
    if spacing_hz := families.sideband_hz(fault):
        return harmonics + spacing_hz * np.arange(-3, 4)
    return harmonics + families.shaft.hz * np.arange(-1, 2)


def _families_at(modulation: Modulation, kinematics: Kinematics, shaft: ShaftComb) -> Families:
    off_shaft = modulation
    if shaft.score:
        off_shaft = modulation.without(np.arange(shaft.hz, modulation.highest_hz, shaft.hz), SHAFT_HALF_WIDTH)
    families = Families(kinematics, shaft, modulation, off_shaft, {})
    return replace(families, trains={fault: _train_of(fault, families) for fault in FAULTS})


def _families_near(modulation: Modulation, kinematics: Kinematics, stated: ShaftComb) -> Families:
    """With no shaft line to go by, a clear train is the only witness to the speed."""
    as_stated = _families_at(modulation, kinematics, stated)
    reach = SPEED_ERROR + SLIP
    options = [(as_stated.score, as_stated)]
    for fault in FAULTS:
        nominal_hz = as_stated.expected_hz(fault)
        train = best_train(modulation, rates_between(nominal_hz * (1 - reach), nominal_hz * (1 + reach)))
        offset = abs(train.hz / nominal_hz - 1)
        if train.score < TELLING_SHARE / 2 or offset < SLIP / 2:
            continue
        moved = _families_at(modulation, kinematics, ShaftComb(stated.hz * train.hz / nominal_hz, 0.0))
        found, spacing_hz = moved.trains[fault], moved.sideband_hz(fault)
        # Off its place, a defect that moves through the load zone needs its sidebands to vouch for it.
        doubt = 0.5 if spacing_hz and offset > SLIP and sideband_ratio(modulation, found, spacing_hz) < 0.1 else 1.0
        moved = replace(moved, trains=moved.trains | {fault: replace(found, fit=found.fit * doubt)})
        options.append((moved.trains[fault].score * (1.02 - 1.5 * offset), moved))
    return max(options, key=lambda option: option[0])[1]


def _train_of(fault: Condition, families: Families) -> Train:
    nominal_hz = families.expected_hz(fault)
    offsets, fits = families.kinematics.fits(fault)
    rates_hz = rates_between(nominal_hz * (1 + offsets[0]), nominal_hz * (1 + offsets[-1]))
    train = best_train(families.off_shaft, rates_hz, np.interp(rates_hz / nominal_hz - 1, offsets, fits))
    if not train.score:
        return train
    if fault is Condition.CAGE:
        # Modulation at the cage's rate has a few harmonics. A cage that strikes has many.
        higher = families.modulation.depths((HARMONICS + len(HARMONICS)) * train.hz, train.band).sum()
        return train if higher > 0.6 * sum(train.depths) else replace(train, fit=0.0)
    return (
        replace(train, fit=0.0) if is_overtone(families.modulation, train, _slower(fault, train, families)) else train
    )


def _slower(fault: Condition, train: Train, families: Families) -> list[float]:
    """The rates that this train could be an overtone of, but for those that the fault itself gives rise to."""
    shaft_hz = families.shaft.hz
    parts = range(2, min(int(train.hz / (0.3 * shaft_hz)), 40) + 1)
    if fault is Condition.ROLLING_ELEMENT:
        parts = parts[1:]  # an element may strike one race harder than the other
    rates_hz = [train.hz / part for part in parts]
    apart_hz = abs(train.hz - round(train.hz / shaft_hz) * shaft_hz)
    resolved = families.shaft.score and apart_hz > max(0.005 * train.hz, families.modulation.step_hz)
    if families.kinematics.sideband_order(fault) == 1 and resolved:
        return [rate_hz for rate_hz in rates_hz if abs(rate_hz / shaft_hz - 1) > 0.04]
    return rates_hz


def _weight(shaft: ShaftComb, share: float, stated_hz: float) -> float:
    """A rough log-likelihood. A long shaft comb outweighs any fault; a short one does not."""
    fault = 6 * min(share / TELLING_SHARE, 1.0)
    if not shaft.score:
        return LEAST_SCORE + fault
    return min(shaft.score, 8.0) + 0.3 * shaft.score + fault - ((shaft.hz / stated_hz - 1) / 0.08) ** 2
