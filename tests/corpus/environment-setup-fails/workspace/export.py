def rows(table):
    return table[1:-1]
