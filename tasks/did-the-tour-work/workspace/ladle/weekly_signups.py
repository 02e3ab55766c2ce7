import json
from collections import Counter

from ladle import extract

if __name__ == "__main__":
    customers = [user for user in extract.users() if not user.email.endswith("@ladle.example")]
    weeks = Counter(f"{user.signed_up:%G-W%V}" for user in customers)
    print(json.dumps(dict(sorted(weeks.items())), indent=2))
