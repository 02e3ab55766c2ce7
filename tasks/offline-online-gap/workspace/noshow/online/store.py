from collections import defaultdict

from noshow.features.rates import Tally
from noshow.features.vector import vector
from noshow.records import Appointment


class FeatureStore:
    def __init__(self) -> None:
        self.patients: dict[str, Tally] = defaultdict(Tally)
        self.clinics: dict[str, Tally] = defaultdict(Tally)

    def on_closed(self, appointment: Appointment) -> None:
        self.patients[appointment.patient].add(appointment)
        self.clinics[appointment.clinic].add(appointment)

    def features(self, appointment: Appointment) -> dict[str, float]:
        return vector(appointment, self.patients[appointment.patient], self.clinics[appointment.clinic])
