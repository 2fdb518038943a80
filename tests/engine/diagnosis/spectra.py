"""Envelope spectra drawn line by line, so that a test can put a family exactly to one side of a threshold."""

import numpy as np

from spallscope.analysis.drive_train import drive_train_of
from spallscope.analysis.envelope_analysis import EnvelopeAnalysis
from spallscope.diagnosis.impact_findings import impact_findings
from spallscope.dsp.envelope import whiten
from spallscope.dsp.impacts import Impacts
from spallscope.dsp.modulation import Modulation
from spallscope.dsp.speed import ShaftComb
from spallscope.faults.explanation import explain_at
from tests.engine.diagnosis.signals import FS_HZ, SHAFT_HZ, clock, noise, recorded

HIGHEST_HZ, FLOOR = 1200.0, 1e-6
BAND_HZ = 2000.0, 4000.0
MEASURED = ShaftComb(SHAFT_HZ, 12.0)
_WHITENED = whiten(noise(0.5), FS_HZ, impact_hz=300)


def comb(rate_hz, share, harmonics=(1, 2, 3, 4), sidebands_hz=0.0, sidebands=0.5):
    """The rate and depth of each line of impacts that carry this share of a band's energy."""
    sides = {0: 1, -1: sidebands, 1: sidebands} if sidebands_hz else {0: 1}
    return [(n * rate_hz + side * sidebands_hz, 2 * share * depth) for n in harmonics for side, depth in sides.items()]


def long_comb(rate_hz, share):
    """Of impacts that keep exact time."""
    return comb(rate_hz, share, range(1, int(HIGHEST_HZ / rate_hz)))


def line_power(lines, step_hz):
    power = np.full(int(HIGHEST_HZ / step_hz) + 2, FLOOR, np.float32)
    for hz, depth in lines:
        if 0 < hz < HIGHEST_HZ:
            row, beyond = divmod(hz / step_hz, 1)
            power[int(row) : int(row) + 2] += depth**2 * np.array([1 - beyond, beyond])
    return power


def spectrum(lines, step_hz=0.1, impulsive=False):
    power, variances = line_power(lines, step_hz)[:, None], np.array([4.0 if impulsive else 1.5])
    return Modulation.of(
        step_hz, np.array([BAND_HZ]), np.ones(1, np.float32), variances, power, np.full_like(power, FLOOR)
    )


def harmonics(rate_hz, count=6):
    return list(rate_hz * np.arange(1, count + 1))


def tones(rates_hz, height=100.0, step_hz=0.1):
    """A plain spectrum over its noise."""
    return line_power([(hz, height**0.5) for hz in rates_hz], step_hz)


def analysed(lines, tones_hz=(), stated_hz=SHAFT_HZ, step_hz=0.1, impulsive=False, tachometer=False, profile=None):
    modulation, plain = spectrum(lines, step_hz, impulsive), tones(tones_hz, step_hz=step_hz)
    return EnvelopeAnalysis(_WHITENED, [], modulation, plain, stated_hz, tachometer, profile)


def train(**setup):
    return drive_train_of(recorded(np.zeros(1), **setup))


def explained(lines, shaft=MEASURED, impacts=None, setup=None, **analysis):
    """At a speed that is taken as read; or, with no `shaft`, as only stated."""
    explanation = explain_at(analysed(lines, **analysis), train(**setup or {}), shaft)
    if impacts:
        vars(explanation)["impacts"] = impacts
    return explanation


def shown(lines, **options):
    return impact_findings(explained(lines, **options))


def found(lines, **options):
    return [sighting.finding.kind for sighting in shown(lines, **options).sightings]


def doubts(lines, **options):
    return [doubt.message.code for doubt in shown(lines, **options).doubts]


def impacts_at(times_s, share, count=None):
    """Single impacts within four seconds."""
    blows = np.bincount(np.round(np.asarray(times_s) * FS_HZ).astype(int), minlength=len(clock(4)))
    envelope = np.convolve(blows, np.hanning(29), "same")
    return Impacts(count or len(times_s), share, BAND_HZ, (1 + 10 * envelope) ** 2, 1 / FS_HZ)


def in_pairs(rate_hz, pairs=60):
    """The times of impacts that come two at a time, one strike apart, with no beat from pair to pair."""
    starts_s = (np.arange(pairs) + np.random.default_rng(0).uniform(0, 0.6, pairs)) * 3.8 / pairs
    return np.concatenate([starts_s, starts_s + 1 / rate_hz])


def at_random(count=200, seed=0):
    return np.random.default_rng(seed).uniform(0, 3.9, count)


def in_bursts(rate_hz, each=8):
    """The times of impacts that keep no beat but for coming in a burst at this rate."""
    bursts = np.repeat(np.arange(1, int(3.8 * rate_hz)), each)
    return (bursts + np.random.default_rng(0).normal(0, 0.06, len(bursts))) / rate_hz
