import unittest

from plughost.boot.order import in_load_order
from plughost.errors import Cycle
from plughost.manifest import Manifest

BOILER = Manifest("boiler", "2.1.0", needs={"sensors": "*"})


class OrderTest(unittest.TestCase):
    def test_what_is_needed_comes_first(self) -> None:
        sensors = Manifest("sensors", "1.4.0")
        self.assertEqual(in_load_order([BOILER, sensors]), [sensors, BOILER])

    def test_a_cycle_is_refused(self) -> None:
        self.assertRaises(Cycle, in_load_order, [BOILER, Manifest("sensors", "1.4.0", needs={"boiler": "*"})])
