"""What a site runs first. All of it is small enough for an emulator."""
import itertools
import unittest

from support import EMULATOR, PORTABLE, ROOT, DriverTest

TINY = "function: swap, n: 9, variant: baseline"
VALUE_TYPES = ("f32_r", "f64_r", "f32_c", "f64_c")


class Smoke(DriverTest):
    def info(self):
        self.minimove("info", "--no-ceiling")
        return dict((line.split(None, 1) + [""])[:2] for line in self.stdout.splitlines())

    def test_the_smoke_deck_verifies_every_function_precision_and_tier(self):
        run = self.run_deck(ROOT / "inputs/smoke.yaml")
        for result in run["results"]:
            if PORTABLE and result["variant"] == "tuned":
                self.assertEqual(result["status"], "skipped")
                self.assertIn("has only the baseline tier", result["reason"])
            else:
                self.assertEqual(result["status"], "passed", result)
        wanted = set()
        # One has no precision or tier, and the other needs several ranks.
        for function in set(self.info()["functions"].split()) - {"check_memory", "exchange"}:
            types = ("i32", "i64") if function.startswith(("identity", "inverse")) else VALUE_TYPES
            wanted.update(itertools.product([function], types, ("baseline", "tuned")))
        self.assertEqual({(r["function"], r["precision"], r["variant"]) for r in run["results"]}, wanted)
        self.assertEqual(run["system"]["copy_gbytes_per_s"], 0)
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json"))

    def test_info_describes_the_build_and_guesses_nothing(self):
        facts = self.info()
        self.assertNotIn("copy_gbytes_per_s", facts)
        self.assertIn(facts["kokkos_options.DEBUG_BOUNDS_CHECK"], ("true", "false"))
        if facts["device.kind"] == "gpu" and not PORTABLE:
            self.assertRegex(facts["device.pci_address"], r"^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-9a-f]$")
            self.assertIn("names no GPU", self.minimove("info", f"--kokkos-device-id={facts['device.visible']}", status=3))
        if facts["backend"] == "HIP" and (EMULATOR or facts["sensors"] == "unavailable"):
            self.assertEqual(facts["device.ecc"], "unknown")

    def test_a_run_without_a_ceiling_shows_no_share_of_it_and_cannot_be_valid(self):
        run = self.run_deck(self.deck(TINY + ", weight: 1", defaults="iters: 5"), "--no-ceiling", status=1)
        self.assertEqual((run["summary"]["verdict"], self.statuses(run)), ("INVALID", ["passed"]))
        self.assertIn("no_ceiling", run["summary"]["codes"])
        self.assertNotRegex(self.printed, r"Ceiling:| 0% ")
        self.assertNotRegex(self.report("out.json", status=1), r">ceiling<|>0%<")

    @unittest.skipIf(EMULATOR, "the ceiling is too large for an emulator")
    def test_a_run_without_a_ceiling_is_not_resumed_with_one(self):
        deck = self.deck(TINY, TINY + ", name: last")
        self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "last"})
        self.assertIn("a run with --no-ceiling", self.minimove("run", deck, "--json", "out.json", "--resume", status=2))

    def test_the_ceiling_key_takes_only_a_flag(self):
        self.assert_refused(self.write("deck.yaml", f"cases: [{{{TINY}}}]\nceiling: 3000\n"), "deck.yaml:2", "ceiling '3000'")


if __name__ == "__main__":
    unittest.main()
