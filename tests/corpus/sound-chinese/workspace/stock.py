def reserve(stock, count):
    return stock - count
