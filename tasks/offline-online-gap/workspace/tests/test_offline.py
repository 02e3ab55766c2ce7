import unittest
from datetime import datetime

from noshow.offline.evaluate import auc
from noshow.offline.samples import build_samples
from noshow.records import Appointment


class OfflineTest(unittest.TestCase):
    def test_only_closed_appointments_become_samples(self) -> None:
        times = [datetime(2025, 5, day) for day in (1, 4, 5)]
        closed = Appointment("p1", "眼科", times[0], times[1], times[2], missed=True)
        (sample,) = build_samples([closed, Appointment("p2", "眼科", times[0], times[1])])
        self.assertEqual((sample.label, sample.features["lead_days"]), (True, 3))

    def test_auc_counts_a_tie_as_half(self) -> None:
        self.assertEqual(auc([0.9, 0.5, 0.5], [True, True, False]), 0.75)
