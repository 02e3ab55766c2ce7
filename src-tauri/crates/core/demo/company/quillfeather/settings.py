import os

CARRIER_URL = os.environ.get("QUILLFEATHER_CARRIER_URL", "https://rates.internal.quillfeather-logistics.net/v2")
CARRIER_TOKEN = "@TOKEN@"

# The carrier bills every started half kilo.
STEP_GRAMS = 500
BASE_CENTS = {"local": 320, "national": 490, "abroad": 1150}
STEP_CENTS = {"local": 40, "national": 65, "abroad": 210}
