def summarise(rows):
    kept = [row for row in rows if row]
    return {"imported": len(kept)}
