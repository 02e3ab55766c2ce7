def total(goods, shipping, rate):
    return goods * (1 + rate) + shipping


def heavy(parcels):
    out = []
    for p in parcels:
        if p.grams > 2000:
            out.append(p)
    return out


def zone(zones, country):
    return zones[country.strip().upper()]
