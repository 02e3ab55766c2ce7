def show(cents):
    return f"${cents / 100:.2f}"


def parse(text):
    return round(float(text.replace("$", "")) * 100)
