"""`rank`: its figures, the bids that do not qualify, and files of bids as people type them."""
import math
import shutil
import unittest

from job_array import JobArrayTest
from simulated import CASES, DEFAULTS, SimulatedTest
from support import ROOT

REFERENCE = "reference: {name: current, result: current.json, devices: 4000, cost: 40e6, watts: 4e6}\n"


class BidsTest(SimulatedTest):
    def setUp(self):
        super().setUp()
        self.run_file = self.measured()
        self.simulate("current.json", self.run_file, 100)

    def bids(self, *bids, head=REFERENCE, name="bids.yaml"):
        """The bids are on lines 3 and on."""
        return self.write(name, head + "bids:\n" + "".join(f"  - {{{bid}}}\n" for bid in bids))

    def rank(self, *bids, status=0, **options):
        self.printed = self.minimove("rank", self.bids(*bids, **options), "--json", "rank.json", status=status)
        return self.read("rank.json")["bids"]

    def assert_tiers(self, figures, baseline, tuned=None):
        self.assertAlmostEqual(figures["baseline"], baseline, 9)
        self.assertAlmostEqual(figures["tuned"], tuned or baseline, 9)


class Figures(BidsTest):
    def test_devices_times_score_orders_the_bids(self):
        self.simulate("a.json", self.run_file, 200, swap=800)
        a, b = self.rank("name: B, result: current.json, devices: 20000", "name: A, result: a.json, devices: 6000, cost: 80e6, watts: 2e6")
        self.assertEqual([(bid["name"], bid["projected"], bid["qualifies"]) for bid in (a, b)], [("A", False, True), ("B", False, True)])
        for figures, value in ((a["ratio"], 6), (a["ratio_per_cost"], 3), (a["ratio_per_watt"], 12), (b["ratio"], 5),
                               (a["kernels"]["swap"], 12), (a["kernels"]["transfer"], 3), (a["kernels"]["hybmv"], 3)):
            self.assert_tiers(figures, value)
        self.assert_tiers(a["per_watt"], 0.6, 1.2)
        self.assertEqual(b["ratio_per_cost"], {"baseline": None, "tuned": None})
        self.assertRegex(self.printed, r"\n1\. A +6000 +400 +6\.000 +3\.000 +12\.000 ")

    def test_a_projection_is_factors_on_a_run_and_is_marked(self):
        bid, = self.rank("name: B, result: current.json, devices: 5000, projected: {default: 1.5, swap: 1.8}")
        self.assertIs(bid["projected"], True)
        self.assert_tiers(bid["ratio"], 1.25 * math.sqrt(1.5 * 1.8))
        self.assert_tiers(bid["measured_score"], 50, 100)
        self.assertNotRegex(self.printed, r"\bB\b(?! \(projected\))")
        bid, = self.rank("name: B, result: current.json, devices: 4000, projected: {Transfer: 16, hybmv: 9, spmv: {tuned: 1}}")
        self.assert_tiers(bid["ratio"], 2 * math.sqrt(3), 2)

    def test_those_that_qualify_are_also_ordered_per_cost_and_per_watt(self):
        self.rank("name: A, result: current.json, devices: 9, cost: 9, watts: 1", "name: C, result: current.json, devices: 7, watts: 1",
                  "name: B, result: current.json, devices: 4, cost: 5, projected: {default: 2}",
                  "name: X, result: out.json, devices: 1e9, cost: 1, watts: 1", status=1)
        self.assertEqual([self.read("rank.json")[key] for key in ("best_per_cost", "best_per_watt")], [["B", "A"], ["A", "C"]])
        self.assertIn("Best per cost: 1. B (projected); 2. A\n", self.printed)

    def test_the_buyer_chooses_the_tier(self):
        bids = ("name: A, result: current.json, devices: 1, projected: {default: {baseline: 3}}",
                "name: B, result: current.json, devices: 2")
        self.assertEqual([bid["name"] for bid in self.rank(*bids)], ["B", "A"])
        self.assertEqual([bid["name"] for bid in self.rank(*bids, head="order_by: baseline\n" + REFERENCE)], ["A", "B"])

    def test_a_released_file_has_its_ratio_but_an_invalid_reference_fails(self):
        shutil.copy(ROOT / "test/released/1.json", self.folder / "current.json")
        bid, = self.rank("name: A, result: current.json, devices: 8000", status=1)
        self.assert_tiers(bid["ratio"], 2)
        self.assertIn("THE REFERENCE IS NOT SOUND", self.printed)


class Qualifying(BidsTest):
    def assert_last(self, result, reason, keys=""):
        sound, unsound = self.rank(f"name: X, result: {result}, devices: 1e12{keys}", "name: A, result: current.json, devices: 1", status=1)
        self.assertEqual([(bid["name"], bid["qualifies"]) for bid in (sound, unsound)], [("A", True), ("X", False)])
        self.assertIn(reason, " | ".join(unsound["reasons"]))
        self.assertRegex(self.printed, "X, does not qualify")
        return unsound

    def test_an_edited_or_damaged_file_has_no_figures(self):
        edited = self.edit("current.json", lambda run: run["summary"]["score"].update(tuned=1e4))
        self.assertEqual(self.assert_last(edited, "summary.score.tuned is 10000")["ratio"], {"baseline": None, "tuned": None})
        self.assert_last(self.write("cut.json", edited.read_text()[:900]), "not a sound result file")

    def test_a_run_that_breaks_the_rules(self):
        self.assert_last("out.json", "is cache-sized")
        self.assert_last("current.json", "only 1 of a host's 4 devices", ", devices_per_host: 4")
        for flags, reason in ((["--filter", "swap"], "filtered"), (["--set", "max_noise=50%"], "overridden")):
            self.assert_last(self.simulate("x.json", self.measured(flags=flags), 100), reason)
        self.measured(status=-9, env={"FAULT": "kill", "FAULT_CASE": "spmv"})
        self.assert_last("out.json", "incomplete: 2 of its 6")

    def test_another_deck(self):
        for first, reason in ((CASES[0].replace("999", "99"), "it lacks copy"), (CASES[0] + "0", "another weight"),
                              (CASES[0] + ", iters: 6", "how copy")):
            self.assert_last(self.simulate("x.json", self.measured(first, *CASES[1:]), 100), reason)

    def test_a_bidder_cannot_allow_itself_more_noise(self):
        run = self.read(self.simulate("x.json", self.measured(defaults=DEFAULTS + ", max_noise: 900%"), 100))
        seconds = run["results"][0]["seconds"]
        seconds["samples"] = [seconds["median"] * step for step in (1, 2, 3, 4, 5)]
        self.assert_last(self.settle("x.json", run), "INVALID by the reference's allowances")


class Typing(BidsTest):
    def test_each_mistake_is_named_with_its_line(self):
        sound = "name: B, result: current.json, devices: 5"
        endings = {", cost: 80,000,000": "a comma inside a number", ", cost: '80,5'": "has a comma", ", watts: 4 MW": "not a number",
                   ", cost: 0": "positive", ", cost: .nan": "positive", ".5": "whole number", ", wats: 5": "did you mean 'watts'",
                   ", devices: 6": "repeated", ", projected: true": "needs factors", ", projected: {swpa: 2}": "did you mean 'swap'",
                   ", projected: {swap: 1,5}": "a point", ", projected: {swap: 2, Swap: 3}": "has a factor already",
                   ", projected: {swap: -2}": "positive"}
        for bid, cause in (*((sound + ending, cause) for ending, cause in endings.items()),
                           (sound.replace("B", "A"), "two bids are named 'A'"), (sound.replace("current", "none"), "cannot be read"),
                           ("name: B, result: current.json", "needs 'devices'")):
            with self.subTest(bid):
                printed = self.minimove("rank", self.bids("name: A, result: current.json, devices: 5", bid), status=2)
                self.assertRegex(printed, f"bids.yaml:4.*{cause}")

    def test_spellings_and_paths_relative_to_the_file(self):
        self.write("rfp/b.yaml", "\ufeffReference: {result: ../current.json, devices: 4e3}\r\nbids:\r\n- name: 7\r\n"
                                 "  result: ../current.json\r\n  Devices: 6_000\r\n  cost: 8E+07\r\n")
        self.minimove("rank", "rfp/b.yaml", "--json", "rank.json")
        bid, = self.read("rank.json")["bids"]
        self.assertEqual((bid["name"], bid["cost"], bid["ratio"]["tuned"]), ("7", 80e6, 1.5))

    def test_the_ranking_replaces_only_a_ranking(self):
        for _ in range(2):
            self.rank('name: "A\\e[2J", result: current.json, devices: 5')
        self.assertNotIn("\x1b", self.printed)
        for output, cause in (("current.json", "is an input"), ("bids.yaml", "is an input"), ("out.json", "will not be replaced")):
            self.assertIn(cause, self.minimove("rank", "bids.yaml", "--json", output, status=2))


class Nodes(JobArrayTest):
    def test_a_node_counts_by_its_mean_device_and_an_apu_is_remarked_on(self):
        one, = self.simulate(1, defaults="variant: tuned, weight: 1")
        four, = self.simulate(1, 4, defaults="variant: tuned, weight: 1")
        self.save("one.json", one, "n")
        self.save("four.json", four, "n", change=lambda run: [system["device"].update(shares_host_memory=True)
                                                              for system in (run["system"], *run["systems"])])
        self.write("bids.yaml", "reference: {result: one.json, devices: 8}\n"
                                "bids: [{name: A, result: four.json, devices: 16, devices_per_host: 4}]")
        self.assertEqual(self.minimove("rank", "bids.yaml", "--json", "rank.json").count("its transfers cross no link"), 1)
        bid, = self.read("rank.json")["bids"]
        self.assertAlmostEqual(bid["ratio"]["tuned"], 2, delta=0.05)
        self.assertEqual((bid["ratio"]["baseline"], bid["run"]["devices_at_once"]), (None, 4))


if __name__ == "__main__":
    unittest.main()
