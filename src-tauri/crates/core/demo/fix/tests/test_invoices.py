import unittest

from quillfeather.invoices import QuillfeatherInvoice
from quillfeather.parcels import Parcel


def total(grams, zone="national"):
    return QuillfeatherInvoice([Parcel(grams, zone)]).total_cents()


class InvoiceTest(unittest.TestCase):
    def test_whole_steps(self):
        self.assertEqual(total(1000), 620)

    def test_zones_differ(self):
        self.assertLess(total(1000, "local"), total(1000, "abroad"))

    def test_a_started_step_is_billed(self):
        self.assertEqual(total(1100), total(1500))

    def test_a_letter_pays_for_one_step(self):
        self.assertEqual(total(20), total(500))
