import unittest

from jobs.broker import Broker
from jobs.queue import Queue


class Acknowledging(unittest.TestCase):
    def test_only_handled_messages_are_acknowledged(self):
        broker = Broker([1, 0, 2])
        Queue(broker).consume(lambda message: 1 / message)
        self.assertEqual(broker.acked, [1, 2])
