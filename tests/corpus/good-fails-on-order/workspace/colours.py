def choices(products):
    return [product["colour"] for product in products]
