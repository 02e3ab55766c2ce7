class Queue:
    def __init__(self, broker):
        self.broker = broker
        self.failed = []

    def consume(self, handler):
        for message in self.broker.pending():
            self.broker.ack(message)
            try:
                handler(message)
            except Exception:
                self.failed.append(message)


def backoff(attempt):
    return 2 ** attempt
