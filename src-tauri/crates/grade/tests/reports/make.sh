#!/usr/bin/env bash
# Makes the reports in this folder again with the real runners: make.sh [RUNNER]...
# Every project has the same three tests, of which one passes, one fails and one is skipped.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)

# Keeps a report, without what it says of the machine that made it.
keep() {
  sed -e "s|$PWD|/workspace|g" -e "s|$HOME|/home/user|g" -e 's| hostname="[^"]*"||' -e '/<property /d' "$1" >"$out/$2"
}

run_pytest() {
  python3 -m venv env && env/bin/pip install --quiet pytest
  cat >test_cart.py <<'PY'
import pytest

@pytest.mark.parametrize("case", ["a b"])
def test_adds(case): pass

class TestCart:
    def test_rounds(self): assert 1 < 0, "off by one"

@pytest.mark.xfail
def test_later(): assert False
PY
  env/bin/pytest -q --junitxml=report || true
  keep report pytest.xml
}

run_unittest() {
  cat >test_cart.py <<'PY'
import unittest

class Cart(unittest.TestCase):
    def test_adds(self):
        """A docstring moves the status to the next line."""

    def test_rounds(self):
        print("ok")
        with self.subTest(cents=1):
            self.fail("off by one")

    @unittest.skip("later")
    def test_later(self): pass
PY
  python3 -m unittest -v >report 2>&1 || true
  keep report unittest.txt
}

javascript_tests() {
  echo "$1
describe('cart', () => {
  it('adds', () => {});
  it('rounds', () => { throw new Error('off by one'); });
  it.skip('later', () => {});
});" >"$2"
}

npm_install() {
  echo '{}' >package.json && npm install --silent "$@"
}

run_jest() {
  npm_install jest@29 jest-junit
  javascript_tests "" cart.test.js
  JEST_JUNIT_OUTPUT_FILE=junit.xml npx jest --ci --json --outputFile=report --reporters=jest-junit || true
  keep report jest.json && keep junit.xml jest.xml
}

run_vitest() {
  npm_install vitest@3 vite@6
  javascript_tests "import { describe, it } from 'vitest';" cart.test.mjs
  npx vitest --run --reporter=junit --reporter=json --outputFile.junit=junit.xml --outputFile.json=report || true
  keep report vitest.json && keep junit.xml vitest.xml
}

run_mocha() {
  npm_install mocha@10
  javascript_tests "" test.js
  npx mocha --reporter xunit --reporter-option output=report || true
  keep report mocha.xml
}

run_node() {
  javascript_tests "import { describe, it } from 'node:test';" cart.test.mjs
  node --test --test-reporter=junit --test-reporter-destination=report || true
  keep report node.xml
}

run_rspec() {
  mkdir spec && cat >spec/cart_spec.rb <<'RB'
RSpec.describe "cart" do
  it("adds") { expect(1).to eq 1 }
  it("rounds") { raise "off by one" }
  xit("later") {}
end
RB
  rspec --format json --out report || true
  keep report rspec.json
}

run_go() {
  echo 'module cart' >go.mod && cat >cart_test.go <<'GO'
package cart

import "testing"

func TestAdds(t *testing.T)   {}
func TestRounds(t *testing.T) { t.Fatal("off by one") }
func TestLater(t *testing.T)  { t.Skip("later") }
GO
  go test -json ./... >report || true
  keep report go.jsonl
}

# With Debian's libsurefire-java, libmaven-compiler-plugin-java, libmaven-resources-plugin-java and junit4.
run_maven() {
  mkdir -p src/test/java && cat >src/test/java/CartTest.java <<'JAVA'
import org.junit.*;

public class CartTest {
    @Test public void adds() {}
    @Test public void rounds() { Assert.fail("off by one"); }
    @Ignore @Test public void later() {}
}
JAVA
  cat >pom.xml <<'XML'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>cart</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>
XML
  cp -rL /usr/share/maven-repo repository 2>/dev/null || true
  mvn --batch-mode --quiet --offline -Dmaven.repo.local="$PWD/repository" test || true
  keep target/surefire-reports/TEST-CartTest.xml maven.xml
}

rust_crate() {
  printf '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
  mkdir src && echo '#[test] fn adds() {}
#[test] fn rounds() { panic!("off by one") }
#[test] #[ignore] fn later() {}' >src/lib.rs
  export RUST_BACKTRACE=0
}

run_nextest() {
  rust_crate
  mkdir .config && echo 'profile.default.junit.path = "junit.xml"' >.config/nextest.toml
  cargo nextest run --no-fail-fast || true
  keep target/nextest/default/junit.xml nextest.xml
}

run_cargo() {
  rust_crate
  cargo test --no-fail-fast >report 2>&1 || true
  keep report cargo.txt
}

[ $# -gt 0 ] || set -- pytest unittest jest vitest mocha node rspec go maven nextest cargo
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for runner; do
  mkdir "$scratch/$runner"
  (cd "$scratch/$runner" && "run_$runner")
done
