from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Appointment:
    patient: str
    clinic: str
    booked_at: datetime
    visit_at: datetime
    closed_at: datetime | None = None
    missed: bool | None = None
