"""Sorts a batch of like units, with no labels, speed or bearing: its groups, its odd ones out, and how each differs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from spallscope.arrays import Floats, Integers, read_only
from spallscope.errors import InputError
from spallscope.learning.dataset import STRAY_SHARE
from spallscope.learning.examples import SAMPLES_IN_MEMORY
from spallscope.learning.shape import rms_distances
from spallscope.learning.traits import LEAST_SCATTER, MOST_SAMPLES, Kind, Traits, measure_traits
from spallscope.learning.windows import evenly, is_constant, length_at, reaches
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

FEWEST_RECORDINGS, MOST_RECORDINGS, LEAST_SAMPLES = 3, 2000, 2048
SMALLEST_GROUP, SMALLEST_SHARE = 3, 0.06  # fewer are odd ones out
LINK = 1.6  # times the distance within which a recording has a group's worth of neighbours
LOOSEST_GROUP = 4.0  # times the batch's usual distance between neighbours
TELLING_TRAITS = 3  # a fault shows in a few traits, and would be lost in a mean over all
ALIKE_DB = 2.0
ODD = 6.0  # standard deviations
WORTH_SAYING = 3.0  # likewise
MOST_PAIRED = 300
CLOSE_PAIRS, CLOSE_PAIR_OF_NOISE = 0.1, 0.178  # that quantile of the difference between two standard normal values


@dataclass(frozen=True)
class Group:
    members: tuple[int, ...]  # places among the recordings, the most typical first
    differences: tuple[str, ...]  # from the first group, which is the largest


@dataclass(frozen=True)
class Unit:
    """One recording's place in the batch."""

    place: int  # among the recordings
    group: int  # the one that it is in, or is nearest to
    oddness: float  # in standard deviations of that group, over the traits in which it differs most
    odd: bool
    differences: tuple[str, ...]  # from that group


@dataclass(frozen=True, eq=False)
class Sorting:
    groups: tuple[Group, ...]  # by falling size; they hold no odd one
    units: tuple[Unit, ...]  # the oddest first
    positions: Floats  # of `units`, along the first principal component
    frequencies_hz: Floats
    spectra_db: Floats  # a row for each of `units`
    scatter_db: float  # of a band's level, within a group
    notes: tuple[str, ...]

    @property
    def is_mixed(self) -> bool:
        """Whether the recordings neither form groups nor are alike, as those of many machines or speeds."""
        return len(self.groups) == 1 and self.scatter_db > ALIKE_DB

    def group_words(self, number: int) -> str:
        others = "; ".join(self.groups[number].differences) or "a little different in many ways"
        return others if number else "the usual kind"

    @property
    def odd_ones(self) -> tuple[Unit, ...]:
        return tuple(unit for unit in self.units if unit.odd)

    @property
    def summary(self) -> str:
        sizes = [len(group.members) for group in self.groups]
        odd = {0: "none stands out", 1: "1 stands out"}.get(len(self.odd_ones), f"{len(self.odd_ones)} stand out")
        if self.is_mixed:
            return f"The {len(self.units)} recordings vary by {self.scatter_db:.0f} dB, in no clear groups, and {odd}."
        if len(sizes) == 1:
            return f"Of {len(self.units)} recordings, {sizes[0]} are alike and {odd}."
        return f"The {len(self.units)} recordings fall into {len(sizes)} groups, and {odd}."


def samples_for_each(recordings: int) -> int:
    """How many samples each of a batch may keep in memory. Too large a batch is refused before any is read."""
    if recordings > MOST_RECORDINGS:
        raise InputError(f"A batch holds {MOST_RECORDINGS:,} recordings at most, not {recordings:,}: sort a part.")
    return SAMPLES_IN_MEMORY // max(recordings, 1)


def sort_batch(recordings: Sequence[Recording], progress: Progress = SILENT) -> Sorting:
    """Find the groups and the odd ones out. Being odd is no diagnosis: it says which unit to look at first.

    >>> from spallscope.simulate import Rig, simulate
    >>> batch = [simulate(Rig(hum=3.0 * (seed == 4)), duration_s=1, seed=seed) for seed in range(20)]
    >>> [unit.place for unit in sort_batch(batch).odd_ones]
    [4]
    """
    places, fs_hz, notes = _comparable(recordings)
    traits = measure_traits([recordings[place] for place in places], fs_hz, progress)
    least = np.array([LEAST_SCATTER[kind] for kind in traits.kinds])
    # Close pairs lie within a group, so they show its scatter before the groups are known.
    paired = evenly(np.arange(len(places)), MOST_PAIRED)
    one, other = paired[np.array(np.triu_indices(len(paired), 1))]
    close = np.array([np.quantile(np.abs(each[one] - each[other]), CLOSE_PAIRS) for each in traits.values.T])
    scaled = traits.values / np.maximum(close / CLOSE_PAIR_OF_NOISE, least)
    cores = _dense_groups(rms_distances(scaled, scaled))
    nearest, deviations, scatter = _deviations(traits.values, cores, least)
    oddness = np.sqrt(np.mean(np.sort(deviations**2, axis=1)[:, -TELLING_TRAITS:], axis=1))
    ranked = np.argsort(-oddness, kind="stable")
    members = [[row for row in ranked[::-1] if nearest[row] == n and oddness[row] < ODD] for n in range(len(cores))]
    members = [own or core.tolist() for own, core in zip(members, cores, strict=True)]
    by_size = sorted(range(len(cores)), key=lambda number: -len(members[number]))
    groups = tuple(
        Group(tuple(places[row] for row in members[n]), _differences(traits, members[n], members[by_size[0]], scatter))
        for n in by_size
    )
    units = tuple(
        Unit(
            places[row],
            by_size.index(nearest[row]),
            float(oddness[row]),
            row not in members[nearest[row]],
            _differences(traits, [row], members[nearest[row]], scatter) if oddness[row] >= WORTH_SAYING else (),
        )
        for row in ranked
    )
    # Compressed, so that one wild recording does not squeeze all the rest into a dot.
    spread = np.arcsinh((traits.values - np.median(traits.values, axis=0)) / scatter / WORTH_SAYING)
    left, strengths, _ = np.linalg.svd(spread - spread.mean(axis=0), full_matrices=False)
    positions = read_only(left[ranked, 0] * strengths[0])
    scatter_db = float(np.median(scatter[[kind is Kind.BAND for kind in traits.kinds]]))
    spectra_db = read_only(traits.spectra_db[ranked])
    return Sorting(groups, units, positions, traits.frequencies_hz, spectra_db, scatter_db, notes)


def _comparable(recordings: Sequence[Recording]) -> tuple[list[int], float, tuple[str, ...]]:
    """The places of those to sort and their common rate. A few slow or short ones do not hold back the rest."""
    samples_for_each(len(recordings))
    too_few = f"Sorting needs {FEWEST_RECORDINGS} recordings or more, each of {LEAST_SAMPLES} samples at least."
    if len(recordings) < FEWEST_RECORDINGS:
        raise InputError(too_few)
    fs_hz = sorted(recording.fs_hz for recording in recordings)[int(STRAY_SHARE * len(recordings))]
    lengths = [min(length_at(each, fs_hz), MOST_SAMPLES) for each in recordings if reaches(each, fs_hz)]
    needed = max(LEAST_SAMPLES, median_low(lengths) // 4)
    places, notes = [], []
    for place, recording in enumerate(recordings):
        if is_constant(recording):
            notes.append(f"{recording.name} was left out: it is constant.")
        elif not reaches(recording, fs_hz):
            notes.append(f"{recording.name} was left out: it is sampled more slowly than the rest.")
        elif length_at(recording, fs_hz) < needed:
            notes.append(f"{recording.name} was left out: it is too short.")
        else:
            places.append(place)
    if len(places) < FEWEST_RECORDINGS:
        raise InputError(too_few)
    return places, fs_hz, tuple(notes)


def _dense_groups(distances: Floats) -> Sequence[Integers]:
    """Recordings that are joined through near neighbours, each judged by its own surroundings' density."""
    smallest = max(SMALLEST_GROUP, int(np.ceil(SMALLEST_SHARE * len(distances))))
    reach = np.sort(distances, axis=1)[:, smallest - 1]
    usual = max(float(np.quantile(reach, 0.25)), 0.5)
    reach = np.maximum(reach, usual)
    linked = distances <= LINK * np.minimum(reach[:, None], reach)
    numbers = np.arange(len(distances))
    while not np.array_equal(numbers, lowest := np.where(linked, numbers, numbers[:, None]).min(axis=1)):
        numbers = lowest

    def is_group(inside: NDArray[np.bool_]) -> bool:
        """Odd ones link up too, but lie about as far from each other as from the rest."""
        gap = distances[inside][:, ~inside].min(initial=np.inf)
        return bool(inside.sum() >= smallest and np.median(reach[inside]) <= max(LOOSEST_GROUP * usual, gap / 2))

    groups = [np.flatnonzero(numbers == each) for each in np.unique(numbers) if is_group(numbers == each)]
    return groups or [np.arange(len(distances))]


def _deviations(values: Floats, cores: Sequence[Integers], least: Floats) -> tuple[Integers, Floats, Floats]:
    """Each recording's group and its deviations from that, in units of the scatter within groups, which comes last."""
    centres = np.array([np.median(values[core], axis=0) for core in cores])
    offsets = [values[core] - centre for core, centre in zip(cores, centres, strict=True)]
    scatter = np.maximum(_scatter(np.concatenate(offsets)), least)
    nearest = rms_distances(values / scatter, centres / scatter).argmin(axis=1)
    for number, core in enumerate(cores):
        nearest[core] = number
    # A group of damaged units scatters more than one of sound units, and a small group understates its scatter.
    own = np.maximum(scatter, [_scatter(each) * (1 + 2 / len(each)) for each in offsets])
    return nearest, (values - centres[nearest]) / own[nearest], scatter


def _scatter(offsets: Floats) -> Floats:
    """A robust standard deviation. The median alone would understate a skewed trait, or one mostly at its floor."""
    middle, upper = np.quantile(np.abs(offsets), [0.5, 0.85], axis=0)
    return np.maximum(middle / 0.674, upper / 1.44)


def _differences(traits: Traits, members: Sequence[int], usual: Sequence[int], scatter: Floats) -> tuple[str, ...]:
    """The surest of each kind, and of bands both a rise and a fall; the largest in decibels first."""
    changes = np.median(traits.values[members], axis=0) - np.median(traits.values[usual], axis=0)
    sizes = np.abs(changes) / scatter
    surest: dict[tuple[Kind, bool], int] = {}
    for column in np.argsort(-sizes)[: np.count_nonzero(sizes >= WORTH_SAYING)].tolist():
        kind = traits.kinds[column]
        surest.setdefault((kind, kind is Kind.BAND and bool(changes[column] > 0)), column)
    if len(surest) > 1:
        surest.pop((Kind.ENTROPY, False), None)  # it follows from the others, which say more
    columns = sorted(list(surest.values())[:TELLING_TRAITS], key=lambda column: -abs(changes[column]))
    return tuple(traits.words(column, members, usual) for column in columns)
