import math

from noshow.online.store import FeatureStore
from noshow.records import Appointment

CALL_ABOVE = 0.3


class Service:
    def __init__(self, weights: dict[str, float], bias: float) -> None:
        self.weights = weights
        self.bias = bias
        self.store = FeatureStore()

    def on_booked(self, appointment: Appointment) -> bool:
        """是否需要电话提醒。"""
        logit = self.bias + sum(self.weights[name] * value for name, value in self.store.features(appointment).items())
        return 1 / (1 + math.exp(-logit)) > CALL_ABOVE
