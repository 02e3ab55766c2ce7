from dataclasses import dataclass

from noshow.features.vector import vector
from noshow.offline.history import clinic_history, patient_history
from noshow.offline.warehouse import Warehouse
from noshow.records import Appointment


@dataclass(frozen=True)
class Sample:
    appointment: Appointment
    features: dict[str, float]
    label: bool


def build_samples(appointments: list[Appointment]) -> list[Sample]:
    warehouse = Warehouse(appointments)
    return [
        Sample(each, vector(each, patient_history(warehouse, each), clinic_history(warehouse, each)), bool(each.missed))
        for each in warehouse.closed
    ]
