"""The same small project for several runners: `add` subtracts, and `double` is right."""

from tests import toy
from tests.ai.server import edit

PYTEST = {
    "requirements.txt": "pytest\n",
    "sums.py": "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n",
    "test_sums.py": """
        from sums import add, double

        def test_add():
            assert add(20, 3) == 23

        def test_double():
            assert double(4) == 8
        """,
}
NODE = {
    "package.json": {"type": "module", "scripts": {"test": "node --test"}},
    "sums.js": "export const add = (a, b) => a - b;\nexport const double = (a) => a * 2;\n",
    "sums.test.js": """
        import assert from "node:assert";
        import test from "node:test";
        import { add, double } from "./sums.js";

        test("adds", () => {
          assert.equal(add(20, 3), 23);
        });
        test("doubles", () => {
          assert.equal(double(4), 8);
        });
        """,
}
CARGO = {
    "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2024"\n'
    "[lib]\ndoctest = false\n",
    "src/lib.rs": """
        pub fn add(a: i32, b: i32) -> i32 {
            a - b
        }

        #[cfg(test)]
        mod tests {
            use super::*;

            #[test]
            fn adds() {
                assert_eq!(add(20, 3), 23);
            }
        }
        """,
}
# The toy runner starts in milliseconds, which suits whatever does not depend on the framework.
TOY = {
    "sums.sh": "add() { echo $(($1 - $2)); }\ndouble() { echo $(($1 * 2)); }\n",
    **toy.suite(
        adds='. ./sums.sh; [ "$(add 20 3)" = 23 ]',
        doubles='. ./sums.sh; [ "$(double 4)" = 8 ]',
    ),
}
TOY_REPAIR = edit("sums.sh", "$1 - $2", "$1 + $2")


def fix(root, model, **options):
    return toy.doctor().fix(root, **{"model": model.url, "reruns": 0, **options})


def ask(request, root, model, **options):
    return toy.doctor().ask(request, root, **{"model": model.url, "reruns": 0, **options})
