from noshow.features.rates import Tally
from noshow.records import Appointment


def vector(appointment: Appointment, patient: Tally, clinic: Tally) -> dict[str, float]:
    return {
        "lead_days": (appointment.visit_at - appointment.booked_at).days,
        "is_morning": float(appointment.visit_at.hour < 12),
        "patient_visits": patient.visits,
        "patient_rate": patient.rate(),
        "clinic_rate": clinic.rate(),
    }
