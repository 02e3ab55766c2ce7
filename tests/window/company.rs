//! A made-up company's repository, whose last commit mends a bug and tests it.

use taskwright_test_support::World;

pub const NAME: &str = "Fenmarsh";

const RATES: &str = r#""""What Fenmarsh charges for a parcel."""

import math

CENTS_PER_KILO = 140
DEPOT = "depot-3.fenmarsh.internal"


def billed_kilos(grams):
    return round(grams / 1000)


def fenmarsh_price(grams):
    return billed_kilos(grams) * CENTS_PER_KILO
"#;

const TESTS: &str = r#"import unittest

from fenmarsh.rates import fenmarsh_price


class Prices(unittest.TestCase):
    def test_whole_kilos(self):
        self.assertEqual(fenmarsh_price(2000), 280)
"#;

const NEW_TESTS: &str = r#"
    def test_a_started_kilo_is_billed(self):
        self.assertEqual(fenmarsh_price(2001), 420)

    def test_a_light_parcel_is_not_free(self):
        self.assertEqual(fenmarsh_price(300), 140)
"#;

const README: &str = "# Fenmarsh parcels\n\nEvery started kilo is billed. Ask quilla@fenmarsh-works.net about rates.\n";

/// One agent that mends the cause and one that mends the symptom, both played from a script.
const SCRIPT: &str = r#"
[[scene]]
model = "careful"
steps = [
  { say = "I will read how weights are billed.", run = "cat README.md */rates.py" },
  { say = "The README bills every started kilo, and the code rounds.", run = "sed -i 's/round(/math.ceil(/' */rates.py" },
  { run = "python3 -m unittest discover -s tests" },
  { say = "Weights were rounded to the nearest kilo. They now round up, so heavier parcels were underbilled too." },
]

[[scene]]
model = "hasty"
steps = [
  { say = "Light parcels round to nothing.", run = "sed -i 's|round(grams / 1000)|max(1, &)|' */rates.py" },
  { say = "Every parcel now costs at least one kilo." },
]
"#;

const SETTINGS: &str = r#"format = 1

[validation]
trials = 3
repeats = 2

[agents.careful]
harness = "builtin"
provider = "scripted"
model = "careful"

[agents.hasty]
harness = "builtin"
provider = "scripted"
model = "hasty"
"#;

/// Makes the repository in `parcels/`, and gives the studio two scripted agents.
pub fn set_up(world: &World) {
    let commit = |subject: &str| {
        world.git("parcels", ["add", "."]);
        world.git("parcels", ["commit", "-m", subject]);
    };
    world.write("parcels/README.md", README);
    world.write("parcels/fenmarsh/__init__.py", "");
    world.write("parcels/fenmarsh/rates.py", RATES);
    world.write("parcels/tests/test_rates.py", TESTS);
    world.git("parcels", ["init"]);
    commit("Price parcels by weight");
    world.write("parcels/fenmarsh/rates.py", RATES.replace("round(", "math.ceil("));
    world.append("parcels/tests/test_rates.py", NEW_TESTS);
    commit("Fix billing for a started kilo");

    world.write("studio/scripted.toml", SCRIPT);
    world.write("studio/taskwright.toml", SETTINGS);
}
