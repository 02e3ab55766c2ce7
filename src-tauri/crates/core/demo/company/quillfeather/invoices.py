from quillfeather.settings import BASE_CENTS, STEP_CENTS


class QuillfeatherInvoice:
    def __init__(self, parcels):
        self.parcels = list(parcels)

    def lines(self):
        return [BASE_CENTS[parcel.zone] + STEP_CENTS[parcel.zone] * parcel.steps() for parcel in self.parcels]

    def total_cents(self):
        return sum(self.lines())
