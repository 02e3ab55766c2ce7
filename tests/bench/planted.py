"""A generated corpus with one private item in each file. No value in it is real."""

from __future__ import annotations

import base64
import gzip
import io
import json
import random
import string
import urllib.parse
import zipfile
from typing import Iterator

chance = random.Random(3)
ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"
WORDS = "winter harbor falcon maple copper tiger orbit velvet summit lantern pepper canyon"


def drawn(length: int, alphabet: str = ALNUM) -> str:
    return "".join(chance.choices(alphabet, k=length))


def digits(length: int) -> str:
    return drawn(1, "23456789") + drawn(length - 1, string.digits)


def name() -> str:
    return "".join(drawn(1, "bdfgklmnprstvz") + drawn(1, "aeiou") for _ in range(4))


def web_token() -> str:
    parts = [{"alg": "HS256"}, {"iss": name(), "sub": digits(6)}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, drawn(43)])


def card() -> str:
    start = "4" + digits(14)
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed(start)))
    return start + str(-total % 10)


def iban() -> str:
    account = digits(18)
    return f"DE{98 - int(account + '131400') % 97:02}{account}"


VENDOR_KEYS = [
    lambda: "AKIA" + drawn(16, CAPITALS),
    lambda: "ghp_" + drawn(36),
    lambda: "glpat-" + drawn(20),
    lambda: f"xoxb-{digits(12)}-{digits(13)}-{drawn(24)}",
    lambda: "sk_live_" + drawn(24),
    lambda: f"sk-ant-api03-{drawn(93)}AA",
    lambda: f"sk-proj-{drawn(74)}T3BlbkFJ{drawn(74)}",
    lambda: "AIzaSy" + drawn(33),
    lambda: f"SG.{drawn(22)}.{drawn(43)}",
    lambda: "npm_" + drawn(36),
    lambda: "hf_" + drawn(34, string.ascii_letters),
    lambda: "shpat_" + drawn(32, HEX),
    lambda: "dapi" + drawn(32, HEX),
    lambda: "lin_api_" + drawn(40),
    lambda: f"PMAK-{drawn(24, HEX)}-{drawn(34, HEX)}",
    lambda: "dp.pt." + drawn(43),
    lambda: "NRAK-" + drawn(27, CAPITALS),
    web_token,
]
KEY_PLACES = [
    ("settings.py", 'API_KEY = "{}"'),
    ("client.js", "const client = make('{}');"),
    ("ci.yml", "env:\n  TOKEN: {}"),
    ("notes.md", "Use {} for now."),
]

GENERATED = [lambda: drawn(20), lambda: drawn(32, HEX), lambda: drawn(8) + drawn(1, "!#*") + drawn(7)]
TYPED = [
    lambda: chance.choice(WORDS.split()).title() + digits(4) + "!",
    lambda: "".join(chance.sample(WORDS.split(), 2)) + digits(2),
    lambda: "-".join(chance.sample(WORDS.split(), 4)),
]
PASSWORD_PLACES = [
    ("settings.py", 'DB_PASSWORD = "{}"'),
    ("settings.py", 'password = os.environ.get("DB_PASSWORD", "{}")'),
    ("db.py", 'connection = connect("db1", "ops", "{}")'),
    ("sign.py", 'mac = hmac.new(b"{}", body, sha256)'),
    ("fetch.py", 'requests.get(url, auth=("ops", "{}"))'),
    ("config.js", "module.exports = {{ smtp: {{ user: 'ops', pass: '{}' }} }};"),
    ("main.go", 'const signingSecret = "{}"'),
    ("Db.java", 'DriverManager.getConnection(url, "ops", "{}");'),
    ("Db.cs", 'var text = "Server=db1;User Id=ops;Password={};";'),
    ("mail.rb", "config.smtp = {{ :password => '{}' }}"),
    ("config.php", "define('DB_PASSWORD', '{}');"),
    ("main.rs", 'const API_SECRET: &str = "{}";'),
    ("app.env", "REDIS_PASSWORD={}"),
    ("app.env", "DATABASE_URL=postgres://ops:{}@db1/shop"),
    ("values.yaml", "database:\n  password: {}"),
    ("app.properties", "spring.datasource.password={}"),
    ("app.json", '{{"clientSecret": "{}"}}'),
    ("settings.xml", "<server><password>{}</password></server>"),
    ("main.tf", 'master_password = "{}"'),
    ("Dockerfile", "ENV ADMIN_PASSWORD {}"),
    ("dump.sh", "mysqldump -u ops -p{} shop"),
    ("call.sh", "curl -u 'ops:{}' $URL"),
    ("users.sql", "CREATE USER ops WITH PASSWORD '{}';"),
    ("runbook.md", "Log in as ops. The password is `{}`."),
    ("tests/test_login.py", 'client.login(username="ops", password="{}")'),
]


def zipped(text: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:p><w:t>{text}</w:t></w:p>")
    return packed.getvalue()


WRAPPERS = [
    ("wide.txt", lambda text: text.encode("utf-16")),
    ("gbk.txt", lambda text: f"这是生产环境的密钥 {text} 请保密".encode("gbk")),
    ("secret.yaml", lambda text: b"data: " + base64.b64encode(text.encode())),
    ("link.txt", lambda text: b"/login?next=" + urllib.parse.quote(text).encode()),
    ("run.ipynb", lambda text: json.dumps({"cells": [{"outputs": [{"text": [f"ok\n{text}\n"]}]}]}).encode()),
    ("dump.txt.gz", lambda text: gzip.compress(text.encode())),
    ("plan.docx", zipped),
]

OTHER_VALUES = [
    ("email", lambda: f"{name()}@{name()}.com"),
    ("phone", lambda: f"+44 20 {digits(4)} {digits(4)}"),
    ("phone", lambda: f"({digits(3)}) {digits(3)}-{digits(4)}"),
    ("card", card),
    ("iban", iban),
    ("ssn", lambda: f"5{digits(2)}-{digits(2)}-{digits(4)}"),
    ("host", lambda: f"{name()}.prod.internal"),
    ("address", lambda: f"10.{digits(2)}.{digits(2)}.{digits(2)}"),
    ("address", lambda: f"52.{digits(2)}.{digits(2)}.{digits(2)}"),
    ("account", lambda: digits(12)),
    ("ticket", lambda: f"https://{name()}.atlassian.net/browse/PAY-{digits(3)}"),
]
OTHER_PLACES = [
    ("app.py", '{label} = "{value}"'),
    ("rows.csv", "id,{label}\n7,{value}"),
    ("notes.md", "The {label} was {value}, they said."),
    ("tests/fixture.json", '{{"{label}": "{value}"}}'),
]


def items() -> Iterator[tuple[str, str, bytes, str]]:
    """The group, the file's name, its content and the planted value."""
    groups = [
        ("Vendor keys", VENDOR_KEYS, KEY_PLACES),
        ("Generated passwords", GENERATED, PASSWORD_PLACES),
        ("Typed passwords", TYPED, PASSWORD_PLACES),
    ]
    for group, makers, places in groups:
        for file, text in places:
            for value in (make() for make in makers):
                yield group, file, f"{text.format(value)}\n".encode(), value
    for kind in ("RSA ", "EC ", "OPENSSH ", ""):
        for file, write in [("id.pem", str), ("account.json", lambda pem: json.dumps({"private_key": pem}))]:
            lines = [drawn(64, ALNUM + "+/") for _ in range(12)]
            pem = "\n".join([f"-----BEGIN {kind}PRIVATE KEY-----", *lines, f"-----END {kind}PRIVATE KEY-----\n"])
            yield "Private keys", file, write(pem).encode(), lines[5]
    for file, wrap in WRAPPERS:
        for value in (make() for make in VENDOR_KEYS[2:8]):
            yield "Encoded or packed keys", file, wrap(f"token={value}"), value
    for file, text in OTHER_PLACES:
        for label, value in ((label, make()) for label, make in OTHER_VALUES):
            content = text.format(label=label, value=value) + "\n"
            yield "Addresses, numbers and links", file, content.encode(), value.split("://")[-1]
