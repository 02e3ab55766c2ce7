def send(attempt, tries):
    return attempt()
