"""The terms that hold a machine to a bid, and bids that are patched or have no tuned tier."""
import unittest

from job_array import at_speed
from nodes import NodeTest, built, records, soaked, with_device
from support import failures, notes

# The geometric mean of nodes.RATES.
SCORE = (40 * 500 * 400) ** (1 / 3)


class Terms(NodeTest):
    def setUp(self):
        super().setUp()
        self.node("gold", name="gold.json")

    def test_a_score_is_held_in_gbytes_per_s_or_as_a_share(self):
        file = self.node("n1", at_speed(0.97))
        self.hold(file, f"min_score: {{tuned: {0.96 * SCORE}}}")
        self.hold(file, "reference: gold.json\nmin_score: 96%")
        for terms in (f"min_score: {{tuned: {0.98 * SCORE}}}", "reference: gold.json\nmin_score: {tuned: 98%}"):
            (value, limit), = [(f["value"], f["limit"]) for f in self.hold(file, terms, 1)["findings"] if f["severity"] == "fail"]
            self.assertAlmostEqual(value, 0.97 * SCORE)
            self.assertAlmostEqual(limit, 0.98 * SCORE)

    def test_the_score_is_that_at_the_end_of_a_soak(self):
        file = self.node("n1", soaked(1, 1.04, 1.04, 1.04))
        self.hold(file, "reference: gold.json\nmin_score: 96%")
        self.assertEqual(failures(self.hold(file, "reference: gold.json\nmin_score: 97%", 1)), {"under_score"})

    def test_a_score_that_the_run_lacks_or_that_is_a_mistyped_share_fails(self):
        self.assertEqual(failures(self.hold("gold.json", "min_score: {baseline: 1}", 1)), {"under_score"})
        self.assertEqual(failures(self.hold("gold.json", "reference: gold.json\nmin_score: 0.95", 1)), {"low_score"})

    def test_a_projection_raises_the_floors_and_the_score(self):
        terms = "reference: gold.json\nprojected: {default: 2, transfer: 1}\nmin_score: 99%\nfloors: {swap: 99%}"
        self.hold(self.node("n1", at_speed(2, case="swap"), at_speed(2, case="spmv")), terms)
        found = self.hold("gold.json", terms, 1)["findings"]
        limits = {f["case"]: f["limit"] for f in found if f["severity"] == "fail"}
        self.assertEqual(set(limits), {"swap", "spmv", None})
        for case, limit in (("swap", 990), ("spmv", 760), (None, 0.99 * SCORE * 4 ** (1 / 3))):
            self.assertAlmostEqual(limits[case], limit)

    def test_a_factor_names_a_scored_kernel_before_a_case_without_a_weight(self):
        cases = "name: copy, function: swap, memory_share: 4%, weight: 1", "name: swap, function: swap, memory_share: 2%"
        self.node("gold", model=self.design(cases=cases, defaults="variant: tuned"), name="gold.json")
        terms = "reference: gold.json\nprojected: {swap: 2}\nmin_score: 98%\nfloors: {default: 0}"
        (code, limit), = failures(self.hold("gold.json", terms, 1), "limit")
        self.assertEqual(code, "under_score")
        self.assertAlmostEqual(limit, 0.98 * 2 * 40)

    def test_a_soak_must_be_long_enough(self):
        file = self.node("n1", soaked(1, 1, 1, 1))
        self.hold(file, "soak: 60m")
        self.assertEqual(failures(self.hold(file, "soak: 1.5 h", 1), "value", "limit"), {("short_soak", 3600, 5400)})
        self.assertEqual(failures(self.hold("gold.json", "soak: 1s", 1)), {"short_soak"})

    def test_each_host_must_have_run_since_the_date(self):
        self.merge(self.node("n1", day=4), self.node("n2", day=5))
        self.hold("machine.json", "not_before: 2030-01-04")
        self.assertEqual(failures(self.hold("machine.json", "not_before: 2030-01-05", 1), "host"), {("too_early", "n1")})

    def test_a_host_has_three_attempts_unless_the_contract_says_otherwise(self):
        self.merge(*(self.node("n1", day=day) for day in (1, 2, 3)), self.node("n2"))
        self.hold("machine.json", "ecc: any")
        self.assertEqual(self.hold("machine.json", "max_attempts: 2", 1)["bad_hosts"], ["n1"])
        self.merge("machine.json", self.node("n1", day=4))
        self.assertEqual(failures(self.hold("machine.json", "ecc: any", 1), "host", "value"), {("many_attempts", "n1", 4)})
        self.hold("machine.json", "max_attempts: 4")

    def test_a_mistake_is_refused_with_its_line_and_cause(self):
        for term, cause in (("soak: 2", "such as 90m or 2h"), ("soak: two h", "such as 90m"), ("soak: 0h", "positive"),
                            ("not_before: 01/03/2027", "a date"), ("not_before: 2027-02-30", "a date"), ("not_before:", "not_before"),
                            ("max_attempts: 0", "at least 1"), ("min_score: 95%", "no 'reference'"), ("min_score: {}", "min_score"),
                            ("min_score: {fast: 1}", "fast"), ("projected: {default: 2}", "no 'reference'"),
                            ("projected: {swop: 2}\nreference: gold.json", "did you mean 'swap'"),
                            ("min_score: {baseline: 9%}\nreference: gold.json", "no baseline score")):
            printed = self.minimove("audit", "gold.json", "--contract", self.write("c.yaml", f"ecc: any\n{term}"), status=2)
            self.assertRegex(printed, f"c.yaml:2: .*{cause}")


def without_tuned_tier(run):
    for result in run["results"]:
        if result["variant"] == "tuned":
            kept = {key: result[key] for key in ("case", "name", "function", "precision", "variant", "params", "rank", "host")}
            result.clear()
            result.update(kept, status="skipped", reason="this build has only the baseline tier")


class Bids(NodeTest):
    def setUp(self):
        super().setUp()
        self.model = self.design(defaults="variant: [baseline, tuned], weight: 1")
        self.node("old", name="old.json")

    def rank(self, terms, *bids, status=0):
        self.write("bids.yaml", "reference: {result: old.json, devices: 4}\nbids:\n" + "".join(f"- {{devices: 4, {b}}}\n" for b in bids))
        self.printed = self.minimove("rank", "bids.yaml", "--contract", self.write("c.yaml", terms), "--json", "r.json", status=status)
        return self.read("r.json")["bids"]

    def test_a_patched_bid_has_its_baseline_from_the_unchanged_build(self):
        self.node("a", at_speed(1.5), name="plain.json")
        self.node("a", at_speed(2), built(dirty=True), name="patched.json")
        both, terms = "name: A, result: plain.json, patched_result: patched.json", "patches: tuned\nreference: old.json\n"
        bid, = self.rank(terms + "floors: {default: {tuned: 180%}}", both)
        self.assertAlmostEqual(bid["ratio"]["baseline"], 1.5)
        self.assertAlmostEqual(bid["ratio"]["tuned"], 2)
        self.assertIn("1. A (patched)", self.printed)
        self.assertRegex(self.report("r.json"), "Qualifies under c.yaml.*Its tuned kernels are patched.*Sparse matrix-vector product")
        self.assertEqual(failures(self.rank(terms + "min_score: 180%", both, status=1)[0]), {"under_score"})
        self.assertEqual(failures(self.rank("ecc: any", both, status=1)[0]), {"modified_build", "second_run"})
        ranked = self.rank("ecc: any", "name: A, result: plain.json, patched_result: old.json", status=1)
        self.assertEqual(failures(ranked[0]), {"second_run"})
        self.assertEqual(failures(self.rank(terms, "name: A, result: patched.json", status=1)[0]), {"no_unchanged_run"})
        self.node("a", built(dirty=True), with_device(name="a faster GPU"), name="patched.json")
        self.assertEqual(failures(self.rank(terms, both, status=1)[0]), {"unlike_runs"})

    def test_other_sizes_in_either_run_of_a_patched_bid_are_noted_once(self):
        def halved(run):
            with_device(memory_bytes=40 * 10**9)(run)
            for record in records(run, None, "copy") + records(run, None, "swap"):
                record["params"]["n"] //= 2
                for key in ("bytes", "working_set_bytes", "least_bytes", "moved_bytes"):
                    record[key] /= 2
        self.node("a", halved, name="half.json")
        for plain, patched, count in (("old", "old", 0), ("half", "old", 1), ("old", "half", 1), ("half", "half", 1)):
            bid, = self.rank("patches: tuned", f"name: A, result: {plain}.json, patched_result: {patched}.json")
            self.assertEqual([f["value"] / f["limit"] for f in bid["findings"] if f["code"] == "sizes_differ"], [2] * count)

    def test_a_patched_run_has_as_many_devices_at_once_as_the_unchanged_one(self):
        two = self.design(2, defaults="variant: [baseline, tuned], weight: 1")
        self.node("a", built(dirty=True), with_device(visible=2), model=two, name="two.json")
        bid, = self.rank("patches: tuned", "name: A, result: old.json, patched_result: two.json", status=1)
        self.assertEqual(failures(bid), {"unlike_runs"})

    def test_a_bid_without_a_tuned_tier_is_ranked_on_the_baseline(self):
        bids = f"name: S, result: {self.node('s', at_speed(2), without_tuned_tier)}", "name: T, result: old.json"
        tuned, plain = self.rank("reference: old.json", *bids)
        self.assertEqual((tuned["name"], plain["ratio"]["tuned"], "baseline_only" in notes(plain)), ("T", None, True))
        self.assertAlmostEqual(plain["ratio"]["baseline"], 2)
        self.assertRegex(self.printed, r"(?s)tuned tier .*\n1\. T .*\n-  S, baseline only.*baseline tier .*\n1\. S .*\n2\. T ")
        self.assertRegex(self.report("r.json"), "On the baseline tier.*?place 1</td><th>S<")
        self.assertEqual(failures(self.rank("floors: {swap: {tuned: 100}}", *bids, status=1)[1]), {"not_run"})
        self.hold("s-1.json", "reference: s-1.json")
        self.assertEqual(failures(self.hold("s-1.json", "reference: old.json", 1)), {"not_run"})

    def test_a_floor_of_the_deck_holds_a_bid_without_a_tuned_tier(self):
        self.model = self.design(defaults="variant: [baseline, tuned], weight: 1, floor: {tuned: 10}")
        self.node("old", name="old.json")
        bid, = self.rank("deck: deck.yaml", f"name: S, result: {self.node('s', without_tuned_tier)}", status=1)
        self.assertEqual(failures(bid), {"not_run"})

    def test_a_build_that_has_the_tuned_tier_may_not_skip_it(self):
        file = self.node("s", without_tuned_tier, built(launch_parameters={"swap.words.items": 2}))
        self.assertEqual(failures(self.findings(file, status=1)), {"not_run"})

    def test_a_projection_shows_its_largest_factor_beside_its_place(self):
        bid, = self.rank("ecc: any", "name: P, result: old.json, projected: {default: 1.2, spmv: 9}")
        self.assertEqual(bid["largest_factor"], 9)
        self.assertIn("1. P (projected), up to x 9", self.printed)
        self.assertRegex(self.report("r.json"), "place 1.*Projected, by factors of up to 9<")


if __name__ == "__main__":
    unittest.main()
