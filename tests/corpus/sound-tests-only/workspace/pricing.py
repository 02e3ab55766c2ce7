def discount(total, is_member):
    return 10 if is_member and total >= 100 else 0
