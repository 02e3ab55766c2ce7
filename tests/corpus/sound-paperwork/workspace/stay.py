import os

__version__ = "1.0.0"


def billed_days(start, end):
    return (end - start).days


def label(guest, room):
    return guest + ' in ' + room  # shown at the desk
