"""The project that the agents work in: an adder with a bug, and an earlier conversation about it."""

TEST = "python3 -B -m unittest -q"
SOURCE = "calc.py"
BUG = "    return a - b"
FIX = "    return a + b"
FILES = {
    SOURCE: f"def add(a, b):\n{BUG}\n",
    "test_calc.py": """\
import unittest
from calc import add


class Add(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
""",
}

# Only the earlier conversation has these words, so they show that its content reached the model.
RULE = "Never add Redis"
FACT = "zebrafish"
EARLIER_PROMPT = f"How does ledger rounding work? {RULE}."
EARLIER_REPLY = f"Ledger rounding follows the {FACT} rule."
QUERY = {"query": "ledger rounding"}
