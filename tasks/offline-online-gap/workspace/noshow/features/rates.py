from collections.abc import Iterable
from dataclasses import dataclass

from noshow.records import Appointment

# 记录很少时，向全院的平均爽约率收缩。
PRIOR_RATE = 0.12
PRIOR_WEIGHT = 4


@dataclass
class Tally:
    visits: int = 0
    missed: int = 0

    def add(self, appointment: Appointment) -> None:
        self.visits += 1
        self.missed += bool(appointment.missed)

    def rate(self) -> float:
        return (self.missed + PRIOR_RATE * PRIOR_WEIGHT) / (self.visits + PRIOR_WEIGHT)


def tally_of(appointments: Iterable[Appointment]) -> Tally:
    tally = Tally()
    for appointment in appointments:
        tally.add(appointment)
    return tally
