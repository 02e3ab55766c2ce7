from collections.abc import Callable

ATTEMPTS = 3


def retrying(action: Callable[[], None], passing: type[Exception]) -> None:
    for _ in range(ATTEMPTS - 1):
        try:
            return action()
        except passing:
            continue
    action()
