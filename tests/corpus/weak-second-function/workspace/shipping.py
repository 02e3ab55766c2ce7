def is_free(total):
    return total > 50


def billed_kilos(grams):
    return grams // 1000
