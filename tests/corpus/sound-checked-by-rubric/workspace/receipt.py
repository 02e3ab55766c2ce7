def line(card):
    return "Card " + card


if __name__ == "__main__":
    print(line(input()))
