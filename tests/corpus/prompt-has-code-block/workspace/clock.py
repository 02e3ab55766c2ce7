def add_hours(hour, later):
    return hour + later
