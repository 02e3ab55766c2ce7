class Broker:
    def __init__(self, items):
        self.items, self.acked = list(items), []

    def pending(self):
        return list(self.items)

    def ack(self, m):
        self.acked.append(m)
