"""Each job as a peer's user would write it, by that peer's fastest route."""

import math

import antropy
import emd
import hpelm
import numpy as np
import pyemd_rs
import pyswarms
import soft_clustering
from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set
from sklearn.mixture import GaussianMixture
from tsfresh_rs.feature_extraction.feature_calculators import permutation_entropy


def _coarse(x):
    return [x[..., : x.shape[-1] // s * s].reshape(*x.shape[:-1], -1, s).mean(-1) for s in range(1, 13)]


def antropy_entropy(windows, m):
    if m <= 4:  # only these take many rows at once
        return np.transpose([antropy.perm_entropy(rows, m, normalize=True) for rows in _coarse(windows)])
    return np.transpose([[antropy.perm_entropy(row, m, normalize=True) for row in rows] for rows in _coarse(windows)])


def tsfresh_entropy(windows, m):
    entropies = [[permutation_entropy(row, 1, m) for row in rows] for rows in _coarse(windows)]
    return np.transpose(entropies) / math.log(math.factorial(m))


def swarm_search(signal):
    def cost(m, length):
        entropies = np.array([permutation_entropy(series, 1, m) for series in _coarse(signal[:length])])
        offsets = entropies - entropies.mean()
        return -1 / (np.mean(offsets**3) ** 2 / np.mean(offsets**2) ** 3 + 1)

    np.random.seed(0)  # noqa: NPY002 (pyswarms draws from the global generator)
    bounds = np.array([3, 128]), np.array([8, 4096])
    options = {"c1": 1.5, "c2": 1.5, "w": 0.5}
    swarm = pyswarms.single.GlobalBestPSO(20, 2, options, bounds=bounds, bh_strategy="nearest")
    least, place = swarm.optimize(
        lambda places: [cost(*pair) for pair in places.round().astype(int)], 10, verbose=False
    )
    return -least, place.round().astype(int).tolist()


def emd_sift(signal):
    emd.sift.sift(signal, max_imfs=5)


def pyemd_sift(signal):
    pyemd_rs.emd(signal, max_imf=6)  # the residue counts


def soft_gath_geva(features):
    return soft_clustering.GathGeva(4, tol=1e-4, random_state=0).fit(features).memberships_.argmax(axis=1)


def gaussian_mixture(features):
    return GaussianMixture(4, random_state=0).fit_predict(features)


def boosted_hpelm(features, classes):
    """SAMME around hpelm, which takes no sample weights, so that each round draws its rows by weight."""
    rng, count = np.random.default_rng(0), int(classes.max()) + 1
    standard, targets = (features - features.mean(0)) / features.std(0), np.eye(count)[classes]
    weights, votes = np.full(len(classes), 1 / len(classes)), np.zeros_like(targets)
    for _ in range(20):
        machine = hpelm.ELM(features.shape[1], count, norm=0.01)
        machine.add_neurons(20, "tanh")
        rows = rng.choice(len(classes), len(classes), p=weights)
        machine.train(standard[rows], targets[rows])
        answers = machine.predict(standard).argmax(axis=1)
        error = max(weights[answers != classes].sum(), 0.5 / len(classes))
        say = math.log((1 - error) / error * (count - 1))
        votes[np.arange(len(classes)), answers] += say
        weights *= np.exp(say * (answers != classes))
        weights /= weights.sum()
    return votes.argmax(axis=1)


def check_fault_frequencies(signal, fs_hz, frequencies_hz, rpm):
    check_frequency_set(signal, fs_hz, frequencies_hz, rpm)
