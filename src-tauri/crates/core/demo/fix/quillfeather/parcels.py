import math
from dataclasses import dataclass

from quillfeather.settings import STEP_GRAMS


@dataclass(frozen=True)
class Parcel:
    grams: int
    zone: str

    def steps(self):
        return math.ceil(self.grams / STEP_GRAMS)
