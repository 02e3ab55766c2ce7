import inspect
import unittest

from jobs.queue import Queue


class Acknowledging(unittest.TestCase):
    def test_the_handler_comes_first(self):
        source = inspect.getsource(Queue.consume)
        self.assertGreater(source.rindex("ack("), source.index("handler(message)"))
