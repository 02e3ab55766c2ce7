API_KEY = "your-api-key-here"


def deal(deck, generator):
    generator.shuffle(deck)
    return deck
