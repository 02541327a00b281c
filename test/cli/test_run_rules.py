"""docs/run-rules.md: its deck of fixed sizes, its example of slow devices, and the buyer's check as the page gives it."""
import json
import re
import shlex
import shutil
import unittest

from support import BIN, EMULATOR, ROOT, DriverTest

FIXED = ROOT / "inputs/procurement-fixed.yaml"
SCALED = ROOT / "inputs/procurement-2.yaml"
RULES = (ROOT / "docs/run-rules.md").read_text()
CHECK = RULES.partition("## What the buyer checks")[2]


def block(language):
    return re.search(f"```{language}\n(.*?)```", CHECK, re.DOTALL)[1]


class RunRules(DriverTest):
    def listed(self, deck):
        return [line.split("\t") for line in self.minimove("run", deck, "--dry-run").splitlines() if "\t" in line]

    def node(self, devices=4, deck=FIXED):
        """A run on simulated GPUs, which swap at about 500 GB/s."""
        self.call([*EMULATOR, BIN / "minimove_fleet", deck, ".", 1, devices, 9])
        return self.read("simulated00000.json")

    def check(self, run, status, cause, floors="{swap: {baseline: 400, tuned: 400}}", commit="040e271"):
        contract = block("yaml")
        self.write("contract.yaml", re.sub("(?m)^floors: .*", f"floors: {floors}", contract) if floors else contract)
        self.write("result.json", json.dumps(run).replace('"commit": "simulated"', f'"commit": "{commit}"'))
        shutil.copy(FIXED, self.folder)
        program, *arguments = shlex.split(block("sh"))
        self.assertEqual(program, "minimove")
        self.assertIn(cause, self.minimove(*arguments, status=status))

    def test_the_fixed_deck_is_the_other_with_sizes_that_no_device_changes(self):
        fixed, scaled = self.listed(FIXED), self.listed(SCALED)
        self.assertEqual([case[:4] for case in fixed], [case[:4] for case in scaled])
        self.assertNotRegex(str(fixed), "memory_share|cache_multiple")
        run, other = self.node(1), self.node(1, SCALED)
        self.assertEqual(*([(case["weight"], case.get("max_noise")) for case in each["deck"]["cases"]] for each in (run, other)))
        for result in run["results"]:
            self.assertTrue(1.5 <= result["working_set_bytes"] / 2**30 <= 2.1, result["name"])

    def test_the_check_passes_only_a_whole_node_that_is_over_its_floors(self):
        run = self.node()
        self.assertEqual((run["summary"]["verdict"], run["summary"]["exit_status"]), ("VALID", 0))
        self.check(run, 0, "Contract: met")
        self.check(run, 1, "under_floor: swap", floors=None)
        self.check(run, 1, "other_commit: ", commit="1234567")
        self.check(self.node(1), 1, "few_devices: a host has 1 of 4")
        self.check(self.node(4, SCALED), 1, "other_deck: ")

    def test_the_example_of_slow_devices(self):
        rates = re.search(r"devices at (\d+), (\d+), (\d+) and (\d+) GB/s", RULES).groups()
        deck = self.deck("function: swap, n: 2^27", defaults="variant: tuned")
        self.call([*EMULATOR, BIN / "minimove_fleet", deck, ".", 1, 1, 1])
        measured = self.read("simulated00000.json")["results"][0]["gbytes_per_s"]
        for rate in rates:
            self.call([*EMULATOR, BIN / "minimove_fleet", deck, ".", 1, 1, 1, int(rate) / measured])
            self.write(f"{rate}.json", json.dumps(self.read("simulated00000.json")).replace("simulated00000", f"at{rate}"))
        self.minimove("merge", *(f"{rate}.json" for rate in rates), "--json", "out.json", status=1)
        self.assertEqual(self.read()["summary"]["bad_hosts"], ["at90", "at94"])
        self.assertAlmostEqual(self.read()["summary"]["machine"]["cases"][0]["kinds"][0]["median"], 100)

    def test_the_page_links_to_no_other(self):
        self.assertNotRegex(RULES, r"\]\([^#]|\.md\b")


if __name__ == "__main__":
    unittest.main()
