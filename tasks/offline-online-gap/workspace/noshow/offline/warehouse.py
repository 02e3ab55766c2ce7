from collections import defaultdict

from noshow.records import Appointment


class Warehouse:
    """已有结果的预约，按患者和科室建了索引。"""

    def __init__(self, appointments: list[Appointment]) -> None:
        self.closed = [each for each in appointments if each.closed_at]
        self.by_patient: dict[str, list[Appointment]] = defaultdict(list)
        self.by_clinic: dict[str, list[Appointment]] = defaultdict(list)
        for each in self.closed:
            self.by_patient[each.patient].append(each)
            self.by_clinic[each.clinic].append(each)
