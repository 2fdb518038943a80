from dataclasses import replace

import numpy as np

from spallscope.condition import Condition
from spallscope.evidence.features import order_features
from spallscope.learning.features import order_rows, remembered_rows
from spallscope.progress import SILENT
from spallscope.simulate import simulate, specimen


def test_order_features_are_reused_only_for_the_same_samples_and_set_up():
    recording = simulate(specimen(Condition.INNER_RACE, 3), duration_s=1.5)
    changes = {"rpm": 1300.0}, {"fs_hz": 16_000.0}, {"outer_ring_turns": True}, {"samples": recording.samples[::-1]}
    remembered_rows.cache_clear()
    for each in (recording, *(replace(recording, **change) for change in changes), replace(recording, name="copy")):
        np.testing.assert_array_equal(order_rows(each, SILENT), order_features(each))
    assert remembered_rows.cache_info().hits == 1
