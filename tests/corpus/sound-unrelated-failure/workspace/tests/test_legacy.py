import unittest


class Legacy(unittest.TestCase):
    def test_reads_the_old_format(self):
        open("data/legacy.dat").close()

    @unittest.skip("needs a printer")
    def test_prints(self):
        self.fail()
