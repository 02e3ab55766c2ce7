from noshow.features.rates import Tally, tally_of
from noshow.offline.warehouse import Warehouse
from noshow.records import Appointment


def patient_history(warehouse: Warehouse, appointment: Appointment) -> Tally:
    # 只取之前的就诊，避免把本次的标签算进去。
    visits = warehouse.by_patient[appointment.patient]
    return tally_of(each for each in visits if each.visit_at < appointment.visit_at)


def clinic_history(warehouse: Warehouse, appointment: Appointment) -> Tally:
    return tally_of(warehouse.by_clinic[appointment.clinic])
