"""Scores, verdicts and the audit."""
import copy
import json
import math
import unittest

from support import DriverTest, failures

# Whether this machine is steady is not what is tested, so any noise is allowed unless a test says otherwise.
SOUND = "name: big, function: swap, incx: 8, incy: 8, cache_multiple: 4, weight: 1"
DEFAULTS = "iters: 5, max_noise: 10000%"


class Verdicts(DriverTest):
    def invalid(self, code, case=SOUND, flags=(), status=1, **options):
        summary = self.run_deck(self.deck(case, defaults=DEFAULTS), *flags, status=status, **options)["summary"]
        self.assertEqual(summary["verdict"], "INVALID")
        self.assertIn(code, summary["codes"])
        self.assertIn(code, failures(self.findings("out.json", status=1)))
        self.assertIn("Audit: consistent", self.printed)

    def test_a_valid_run_scores_each_tier_by_a_weighted_geometric_mean(self):
        run = self.run_deck(self.deck(SOUND, "function: identity, cache_multiple: 5, weight: 3", "function: swap, n: 9",
                                      defaults=DEFAULTS + ", variant: [baseline, tuned]"), env={"PACE_MS": "20"})
        self.assertEqual((run["summary"]["verdict"], run["summary"]["reasons"]), ("VALID", []))
        for tier, (one, three) in (("baseline", (0, 2)), ("tuned", (1, 3))):
            rates = [run["results"][index]["gbytes_per_s"] for index in (one, three)]
            self.assertTrue(math.isclose(run["summary"]["score"][tier], (rates[0] * rates[1] ** 3) ** 0.25))
        self.assertAlmostEqual(run["results"][2]["cache_multiple"], 5, 4)

    def test_a_share_of_memory_sets_the_size(self):
        run = self.run_deck(self.deck("function: swap, memory_share: 0.001%",
                                      "function: hybmv, matrix: {kind: uniform}, memory_share: 1e-5", defaults="iters: 1"))
        for result in run["results"]:
            self.assertAlmostEqual(result["working_set_bytes"] / run["system"]["device"]["memory_bytes"] * 1e5, 1, 1)

    def test_wrong(self):
        self.invalid("wrong_result", env={"FAULT": "last"})

    def test_unverified(self):
        self.invalid("unverified", SOUND + ", verify: false")

    def test_skipped(self):
        self.invalid("not_run", "function: swap, n: 2^50, weight: 1")

    def test_untimed(self):
        self.invalid("untimed", SOUND + ", timing: false")

    def test_cache_sized(self):
        self.invalid("cache_sized", SOUND.replace("cache_multiple: 4", "cache_multiple: 3.9"))

    def test_too_noisy(self):
        self.invalid("noisy", SOUND + ", max_noise: 5%, iters: 6", env={"FAULT": "noisy"})
        self.invalid("few_samples", SOUND + ", iters: 2")

    def test_faster_than_the_hardware(self):
        self.invalid("beyond_hardware", env={"FAULT": "fast"})

    def test_no_ceiling(self):
        self.invalid("no_ceiling", flags=["--no-ceiling"])

    def test_filtered_or_overridden(self):
        self.invalid("changed_deck", flags=["--filter", "big"])
        self.invalid("changed_deck", flags=["--set", "seed=2"])
        self.invalid("changed_deck", flags=["--set", "weight=0"])

    def test_incomplete(self):
        self.invalid("incomplete", SOUND + ", variant: [baseline, tuned], timing: false", status=143, env={"FAULT": "term"})

    def test_a_passed_case_under_its_floor_fails_acceptance(self):
        deck = self.deck("function: swap, n: 99, variant: [baseline, tuned], floor: {baseline: 1e-9, tuned: 1e9}",
                         defaults=DEFAULTS)
        run = self.run_deck(deck, status=1)
        self.assertEqual((self.statuses(run), run["summary"]["acceptance"]), (["passed"] * 2, "failed"))
        self.assertEqual(failures(self.findings("out.json", status=1), "variant", "value", "limit"),
                         {("under_floor", "tuned", run["results"][1]["gbytes_per_s"], 1e9)})


class Audit(DriverTest):
    def setUp(self):
        super().setUp()
        self.run_file = self.run_deck(self.deck(
            "name: a, function: swap, n: 999", "name: b, function: hybmv, matrix: {kind: stencil5, grid: 9}",
            defaults="iters: 9, weight: 1"), status=1)

    def edited(self, path, change):
        run = copy.deepcopy(self.run_file)
        *steps, last = path
        parent = run
        for step in steps:
            parent = parent[step]
        parent[last] = change(parent[last])
        return self.write("edited.json", json.dumps(run))

    def test_a_file_that_was_only_saved_again_is_consistent(self):
        text = json.dumps(self.run_file, indent=4, sort_keys=True).replace(".0,\n", ",\n").replace("\n", "\r\n")
        self.assertIn("Audit: consistent", self.minimove("audit", self.write("again.json", "\ufeff" + text), status=1))

    def test_each_change_to_a_derived_figure_is_named(self):
        def double(value):
            return 2 * value
        for path, change, named in (
                (("results", 0, "gbytes_per_s"), double, "result 0 (a, tuned).gbytes_per_s"),
                (("results", 1, "gflops_per_s"), double, ".gflops_per_s"),
                (("results", 0, "seconds", "median"), double, ".seconds.median"),
                (("results", 0, "seconds", "samples"), lambda s: [t / 2 for t in s], ".seconds.min"),
                (("results", 0, "seconds", "samples"), lambda s: s[1:], "the deck fixes 9"),
                (("results", 0, "moved_bytes"), lambda _: 0, ".moved_bytes"),
                (("results", 0), lambda r: {k: v for k, v in r.items() if k != "seconds"}, ".seconds is missing"),
                (("results", 0, "params", "n"), double, ".params.n"),
                (("results", 0, "fits_in_cache"), lambda _: False, ".fits_in_cache"),
                (("results", 1, "matrix", "nnz"), double, ".matrix"),
                (("results",), lambda r: r[1:], "summary.complete"),
                (("system", "copy_gbytes_per_s"), lambda _: 1e9, ".share_of_ceiling"),
                (("system", "ceiling_gbytes_per_s"), double, "system.ceiling_gbytes_per_s"),
                (("system", "ceiling_pattern"), lambda _: "guess", "system.ceiling_pattern"),
                (("results", 1, "plan", "pays_against"), lambda _: "vendor", ".plan.pays_against"),
                (("results", 0, "sampling"), lambda _: "interleaved", "the deck does not allow that"),
                (("deck", "cases", 0, "weight"), double, "deck.sha256"),
                (("summary", "score", "tuned"), double, "summary.score.tuned"),
                (("summary", "passed"), double, "summary.passed")):
            with self.subTest(path):
                verdict = self.findings(self.edited(path, change), status=1)
                self.assertIn("Audit: FAILED", self.printed)
                self.assertIn(named, " ".join(text for code, text in failures(verdict, "text") if code == "edited"))

    def test_what_is_no_result_file_is_bad_input(self):
        for path, cause in ((self.write("cut.json", json.dumps(self.run_file, indent=1)[:900]), "at line"),
                            (self.write("other.json", "[]"), "no schema_version"),
                            (self.write("deep.json", "[" * 99999), "nested"),
                            (self.edited(("schema_version",), lambda _: 4), "reads up to 3")):
            self.assertIn(cause, self.minimove("audit", path, status=2))


if __name__ == "__main__":
    unittest.main()
