def allowed(order_total, limit):
    return order_total < limit
