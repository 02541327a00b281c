"""`rank`: its figures, the bids that do not qualify, and files of bids as people type them."""
import math
import shutil
import unittest

from job_array import JobArrayTest, at_speed
from nodes import NodeTest, built, with_device
from simulated import CASES, DEFAULTS, SimulatedTest
from support import ROOT, failures, notes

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
    def assert_last(self, result, code, keys=""):
        sound, unsound = self.rank(f"name: X, result: {result}, devices: 1e12{keys}", "name: A, result: current.json, devices: 1", status=1)
        self.assertEqual([(bid["name"], bid["qualifies"]) for bid in (sound, unsound)], [("A", True), ("X", False)])
        self.assertIn(code, failures(unsound))
        self.assertRegex(self.printed, "X, does not qualify")
        return unsound

    def test_an_edited_or_damaged_file_has_no_figures(self):
        edited = self.edit("current.json", lambda run: run["summary"]["score"].update(tuned=1e4))
        self.assertEqual(self.assert_last(edited, "edited")["ratio"], {"baseline": None, "tuned": None})
        self.assert_last(self.write("cut.json", edited.read_text()[:900]), "edited")

    def test_a_run_that_breaks_the_rules(self):
        self.assert_last("out.json", "cache_sized")
        self.assert_last("current.json", "few_devices", ", devices_per_host: 4")
        for flags in (["--filter", "swap"], ["--set", "max_noise=50%"]):
            self.assert_last(self.simulate("x.json", self.measured(flags=flags), 100), "changed_deck")
        self.measured(status=-9, env={"FAULT": "kill", "FAULT_CASE": "spmv"})
        self.assert_last("out.json", "incomplete")

    def test_another_deck(self):
        for first in (CASES[0].replace("999", "99"), CASES[0] + "0", CASES[0] + ", iters: 6"):
            self.assert_last(self.simulate("x.json", self.measured(first, *CASES[1:]), 100), "other_deck")

    def test_a_bidder_cannot_allow_itself_more_noise(self):
        run = self.read(self.simulate("x.json", self.measured(defaults=DEFAULTS + ", max_noise: 900%"), 100))
        seconds = run["results"][0]["seconds"]
        seconds["samples"] = [seconds["median"] * step for step in (1, 2, 3, 4, 5)]
        self.assert_last(self.settle("x.json", run), "noisy")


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

    def test_the_ranking_replaces_no_input_and_keeps_any_other_file(self):
        for _ in range(2):
            self.rank('name: "A\\e[2J", result: current.json, devices: 5')
        self.assertNotIn("\x1b", self.printed)
        for output in ("current.json", "bids.yaml"):
            self.assertIn("is an input", self.minimove("rank", "bids.yaml", "--json", output, status=2))
        self.minimove("rank", "bids.yaml", "--json", "out.json")
        self.assertEqual((self.read("out.json")["kind"], self.read("out.json.1")), ("ranking", self.run_file))


class Nodes(JobArrayTest):
    def test_a_node_counts_by_its_mean_device_and_an_apu_is_remarked_on(self):
        one, = self.simulate(1, defaults="variant: tuned, weight: 1")
        four, = self.simulate(1, 4, defaults="variant: tuned, weight: 1")
        self.save("one.json", one, "n")
        self.save("four.json", four, "n", change=lambda run: [system["device"].update(shares_host_memory=True)
                                                              for system in (run["system"], *run["systems"])])
        self.write("bids.yaml", "reference: {result: one.json, devices: 8}\n"
                                "bids: [{name: A, result: four.json, devices: 16, devices_per_host: 4}]")
        self.minimove("rank", "bids.yaml", "--json", "rank.json")
        bid, = self.read("rank.json")["bids"]
        self.assertEqual(notes(bid), {"one_memory"})
        self.assertAlmostEqual(bid["ratio"]["tuned"], 2, delta=0.05)
        self.assertEqual((bid["ratio"]["baseline"], bid["run"]["devices_at_once"]), (None, 4))


class Terms(NodeTest):
    def setUp(self):
        super().setUp()
        self.node("old", name="old.json")

    def rank(self, contract=None, status=0, keys="", **files):
        """Returns each bid's name and the codes that fail it, best first."""
        self.write("bids.yaml", "reference: {result: old.json, devices: 100}\nbids:\n"
                   + "".join(f"- {{name: {name}, result: {file}, devices: 100{keys}}}\n" for name, file in files.items()))
        flags = ["--contract", self.write("contract.yaml", contract)] if contract else []
        self.minimove("rank", "bids.yaml", *flags, "--json", "rank.json", status=status)
        ranking = self.read("rank.json")
        self.assertEqual(ranking["contract"], "contract.yaml" if contract else None)
        self.assertEqual([bid["qualifies"] for bid in ranking["bids"]], [not failures(bid) for bid in ranking["bids"]])
        return [(bid["name"], failures(bid)) for bid in ranking["bids"]]

    def test_a_modified_build_loose_arithmetic_and_ecc_off_win_no_place(self):
        bids = {"honest": self.node("n1"), "ecc": self.node("n2", at_speed(1.1), with_device(ecc=False)),
                "patched": self.node("n3", at_speed(1.2), built(dirty=True)),
                "loose": self.node("n4", at_speed(1.3), built(flags="-ffast-math"))}
        self.assertEqual(self.rank(status=1, **bids),
                         [("honest", set()), ("loose", {"loose_arithmetic"}), ("patched", {"modified_build"}), ("ecc", {"ecc_off"})])
        self.assertEqual(self.rank("patches: tuned\necc: any", 1, **bids),
                         [("ecc", set()), ("honest", set()), ("loose", {"loose_arithmetic"}), ("patched", {"no_unchanged_run"})])

    def test_a_cost_with_a_point_before_three_digits_is_ambiguous(self):
        file = self.node("n1")
        for cost, status in (("950.000", 2), ("1.250", 2), ("950", 0), ("1.25", 0), ("0.125", 0), ("1250.000", 0)):
            self.write("bids.yaml",
                       f"reference: {{result: {file}, devices: 4}}\nbids: [{{name: A, result: {file}, devices: 4, cost: {cost}}}]")
            self.assertEqual("bids.yaml:2: 'cost'" in self.minimove("rank", "bids.yaml", status=status), status == 2)

    def test_the_reference_may_be_modified_and_have_ecc_off(self):
        self.node("old", built(dirty=True), with_device(ecc=False), name="old.json")
        self.assertEqual(self.rank(A=self.node("n1")), [("A", set())])

    def test_a_run_on_fewer_devices_than_a_node_has_does_not_qualify(self):
        two = self.design(2)
        hidden, seen = self.node("n1", model=two), self.node("n2", with_device(ordinal=0, visible=4), model=two)
        short = [("A", {"few_devices"})]
        self.assertEqual(self.rank(A=hidden), [("A", set())])
        self.assertEqual(self.rank(status=1, A=seen), short)
        self.assertEqual(self.rank(status=1, keys=", devices_per_host: 2", A=seen), short)
        self.assertEqual(self.rank(status=1, keys=", devices_per_host: 4", A=hidden), short)
        self.assertEqual(self.rank("devices_per_host: 4", 1, keys=", devices_per_host: 2", A=hidden), short)
        self.assertEqual(self.rank("devices_per_host: 2", A=seen), [("A", set())])

    def test_each_bid_is_held_to_the_contract_as_the_audit_holds_it(self):
        bids = {"slow": self.node("n1", at_speed(9 / 8), at_speed(0.8, case="spmv")), "other": self.node("n2", built(commit="ffff")),
                "sound": self.node("n3", at_speed(0.96))}
        contract = "reference: old.json\ncommit: 1a2b"
        ranking = self.rank(contract, 1, **bids)
        self.assertEqual(ranking, [("sound", set()), ("slow", {"under_floor"}), ("other", {"other_commit"})])
        for name, codes in ranking:
            self.assertEqual(failures(self.hold(bids[name], contract, 1 if codes else 0)), codes)

    def test_an_empty_contract_and_one_of_another_deck_are_refused(self):
        self.rank(A=self.node("n1"))
        self.deck("function: swap, n: 9", name="other.yaml")
        for contract, cause in (("{}", "at least one term"), ("deck: other.yaml", "not of the contract's deck")):
            self.assertIn(cause, self.minimove("rank", "bids.yaml", "--contract", self.write("c.yaml", contract), status=2))


if __name__ == "__main__":
    unittest.main()
