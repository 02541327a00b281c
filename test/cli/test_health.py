"""The check of the memory, and the findings on a build."""
import json
import resource
import unittest

from support import ROOT, DriverTest, failures, notes

DECK = ROOT / "inputs/memory.yaml"
WORDS = 5_000_001  # More than the host checks at once.


class Memory(DriverTest):
    def test_the_deck_takes_its_share_of_the_device(self):
        self.assertIn("memory_share: 0.9}", DECK.read_text())
        run = self.run_deck(DECK, "--set", "memory_share=0.0005")
        result, = run["results"]
        self.assertEqual(result["status"], "passed")
        self.assertAlmostEqual(8 * result["params"]["n"], 0.0005 * run["system"]["device"]["memory_bytes"], delta=8)
        self.minimove("audit", "out.json")

    def test_one_bad_bit_fails_it(self):
        deck = self.deck(f"function: check_memory, n: {WORDS}")
        reasons = {fault: self.run_deck(deck, "--no-ceiling", status=1, env={"FAULT": fault})["results"][0]["reason"]
                   for fault in ("last", "stuck_at_0", "stuck_at_1", "nothing")}
        self.assertRegex(reasons["last"], rf"pass 1 left 1 of {WORDS} words wrong; memory\[{WORDS - 1}\]: expected 0x")
        self.assertEqual(sorted(reasons[f"stuck_at_{bit}"][:16] for bit in "01"), ["pass 1 left 1 of", "pass 2 left 1 of"])
        self.assertIn(f"left {WORDS} of {WORDS}", reasons["nothing"])

    def test_memory_that_is_not_to_be_had_fails_as_not_checked(self):
        result, = self.run_deck(self.deck("function: check_memory, n: 2^50"), "--no-ceiling", status=1)["results"]
        self.assertRegex(result["reason"], "^not checked: does not fit in memory")
        self.assertEqual(failures(self.findings("out.json", status=1)), {"wrong_result"})

    def test_a_small_limit_on_memory_holds_one_copy_and_no_more(self):
        system = self.run_deck(self.deck("function: swap, n: 1"), "--no-ceiling")["system"]
        if system["device"]["kind"] != "cpu" or "sanitize" in system["flags"]:
            self.skipTest("a GPU's runtime and the sanitizers reserve more than the limit")
        limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))}
        self.run_deck(self.deck("function: check_memory, n: 2e7"), "--no-ceiling", env={"OMP_NUM_THREADS": "2"}, **limited)
        self.assertRegex(self.run_deck(DECK, status=1, **limited)["results"][0]["reason"], "^not checked: .*memory")

    def test_keys_that_would_weaken_it_are_refused(self):
        for key in ("verify: false", "repeat: 2", "passes: 1", "variant: vendor", "memory: managed"):
            self.assert_refused(self.deck(f"function: check_memory, n: 9, {key}"), "deck.yaml:3")


class Builds(DriverTest):
    def test_this_builds_arithmetic_is_sound_unless_its_flags_say_otherwise(self):
        run = self.run_deck(self.deck("function: swap, n: 1"), "--no-ceiling")
        self.assertEqual("modified_build" in run["summary"]["codes"], run["system"]["dirty"])
        by_flags = "loose_arithmetic" in run["summary"]["codes"]
        run["system"]["loose_arithmetic"] = []
        self.assertEqual("loose_arithmetic" in notes(self.findings(self.write("flags.json", json.dumps(run)))), by_flags)

    def test_a_file_of_version_1_has_the_same_findings(self):
        run = self.read(ROOT / "test/released/1.json")
        run["system"].update(dirty=True, flags="-O3 -ffast-math")
        verdict = self.findings(self.write("old.json", json.dumps(run)), status=1)
        self.assertIn("Audit: consistent", self.printed)
        self.assertIn("loose_arithmetic", failures(verdict))
        self.assertIn("modified_build", notes(verdict))


if __name__ == "__main__":
    unittest.main()
