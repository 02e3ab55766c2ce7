from noshow.offline.samples import Sample


def split(samples: list[Sample], held_out: float = 0.2) -> tuple[list[Sample], list[Sample]]:
    """按预约时间切分，最近的留作验证集。"""
    ordered = sorted(samples, key=lambda sample: sample.appointment.booked_at)
    cut = round(len(ordered) * (1 - held_out))
    return ordered[:cut], ordered[cut:]


def auc(scores: list[float], labels: list[bool]) -> float:
    positive = [score for score, label in zip(scores, labels, strict=True) if label]
    negative = [score for score, label in zip(scores, labels, strict=True) if not label]
    wins = sum((high > low) + (high == low) / 2 for high in positive for low in negative)
    return wins / (len(positive) * len(negative))
