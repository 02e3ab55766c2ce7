def page_count(items, size):
    return len(items) // size


def page(items, number, size):
    return items[number * size : (number + 1) * size]
