def strength(password):
    return len(set(password))
