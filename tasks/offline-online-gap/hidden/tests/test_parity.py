import random
import unittest
from datetime import datetime, timedelta

from noshow.offline.samples import build_samples
from noshow.online.store import FeatureStore
from noshow.records import Appointment


def season() -> list[Appointment]:
    """Overlapping appointments on whole days, so that results and bookings often share an instant."""
    dice = random.Random(5)
    appointments = []
    for number in range(80):
        booked = datetime(2025, 3, 1) + timedelta(days=dice.randrange(40))
        visit = booked + timedelta(days=dice.randrange(1, 15))
        closed = visit + timedelta(days=dice.randrange(1, 3))
        appointments.append(Appointment(f"p{number % 7}", f"c{number % 3}", booked, visit, closed, dice.random() < 0.3))
    return appointments


def seen_online(booking: Appointment, appointments: list[Appointment]) -> dict[str, float]:
    store = FeatureStore()
    for each in appointments:
        if each.closed_at and each.closed_at <= booking.booked_at:
            store.on_closed(each)
    return store.features(booking)


class ParityTest(unittest.TestCase):
    def assert_same_as_online(self, feature: str) -> None:
        appointments = season()
        samples = build_samples(appointments)
        self.assertEqual(len(samples), len(appointments))
        for sample in samples:
            self.assertAlmostEqual(sample.features[feature], seen_online(sample.appointment, appointments)[feature])

    def test_the_patient_s_visits(self) -> None:
        self.assert_same_as_online("patient_visits")

    def test_the_patient_s_rate(self) -> None:
        self.assert_same_as_online("patient_rate")

    def test_the_clinic_s_rate(self) -> None:
        self.assert_same_as_online("clinic_rate")
