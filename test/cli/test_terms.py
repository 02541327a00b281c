"""The terms of a contract and their defaults, on simulated nodes. The bidder sets none of them."""
import unittest

from job_array import at_speed
from nodes import CASES, SCORED, NodeTest, built, noisy, skipped, soaked, unverified, with_device, wrong
from simulated import COMMIT
from support import failures, notes

DECK = "deck: ours.yaml\n"
REFERENCE = "reference: golden.json\n"


class TermsTest(NodeTest):
    def setUp(self):
        super().setUp()
        self.buyers_deck()
        self.node("golden", name="golden.json")

    def buyers_deck(self, keys=""):
        self.deck(*CASES, defaults=SCORED + keys, name="ours.yaml")

    def floors(self, contract, *changes, **options):
        """The floor of each case that has one, from a run that meets none."""
        verdict = self.hold(self.node("n1", at_speed(0.01), *changes, **options), contract, 1)
        self.assertEqual(failures(verdict), {"under_floor"})
        return {case: round(limit, 6) for _, case, limit in failures(verdict, "case", "limit")}


class Reference(TermsTest):
    def test_by_itself_it_sets_a_floor_for_every_case(self):
        self.assertEqual(self.floors(REFERENCE), {"copy": 30, "swap": 475, "spmv": 380})
        self.assertEqual(self.hold(self.node("n1", at_speed(0.951), at_speed(0.8, case="copy")), REFERENCE)["findings"], [])

    def test_a_case_that_the_floors_leave_out_is_still_held_to_it(self):
        half = self.node("n1", at_speed(0.5, case="copy"), at_speed(0.5, case="spmv"))
        for floors in ("{swap: 95%}", "{swap: 450}", "{}"):
            verdict = self.hold(half, f"{DECK}{REFERENCE}floors: {floors}", 1)
            self.assertEqual(failures(verdict, "host", "case"), {("under_floor", "n1", "copy"), ("under_floor", "n1", "spmv")})

    def test_a_named_floor_comes_before_the_default_and_that_before_the_reference(self):
        self.assertEqual(self.floors(REFERENCE + "floors: {default: 90%, swap: 97%}"), {"copy": 36, "swap": 485, "spmv": 360})
        self.assertEqual(self.floors(REFERENCE + "floors: {swap: 50%, spmv: 0}"), {"copy": 30, "swap": 250})
        self.assertEqual(self.floors("floors: {Default: 20, swap: 450}"), {"copy": 20, "swap": 450, "spmv": 20})

    def test_a_floor_of_one_variant_leaves_the_other_to_the_reference(self):
        model = self.design(cases=CASES[1:2], defaults="variant: [baseline, tuned]")
        self.node("golden", model=model, name="golden.json")
        for floors in ("{swap: {tuned: 50%}}", "{default: {tuned: 50%}}"):
            verdict = self.hold(self.node("n1", at_speed(0.6), model=model), f"{REFERENCE}floors: {floors}", 1)
            self.assertEqual(failures(verdict, "variant"), {("under_floor", "baseline")})

    def test_its_rate_is_that_of_its_median_device(self):
        self.node("golden", at_speed(1.04, rank=0), name="golden.json")
        self.assertEqual(self.floors(REFERENCE)["swap"], 475)

    def test_it_stands_for_the_deck(self):
        for cases in (CASES[:2], (*CASES[:2], CASES[2].replace("200", "150")), (*CASES[:2], CASES[2] + ", weight: 9")):
            self.assertIn("other_deck", failures(self.hold(self.node("n1", model=self.design(cases=cases)), REFERENCE, 1)))

    def test_it_must_itself_pass(self):
        for change in (wrong(), at_speed(0.5, rank=0), noisy(0.2), unverified(), skipped(), built(flags="-ffast-math")):
            self.node("golden", change, name="golden.json")
            verdict = self.hold(self.node("n1"), REFERENCE, 1)
            self.assertIn("bad_reference", failures(verdict))
            self.assertEqual(verdict["bad_hosts"], [])

    def test_it_need_not_meet_the_floors_of_its_deck_but_the_run_must(self):
        model = self.design(cases=[CASES[1] + ", floor: 600"])
        self.node("golden", model=model, name="golden.json")
        self.hold(self.node("n1", at_speed(1.3), model=model), REFERENCE)
        self.assertEqual(self.floors(REFERENCE, model=model), {"swap": 600})

    def test_one_of_another_deck_gives_no_floor_and_that_fails(self):
        self.node("golden", model=self.design(cases=CASES[:2]), name="golden.json")
        self.assertEqual(failures(self.hold(self.node("n1"), DECK + REFERENCE, 1), "case"), {("no_reference_rate", "spmv")})


class Allowances(TermsTest):
    def test_the_bidders_own_limit_on_noise_counts_for_nothing(self):
        file = self.node("n1", noisy(0.2), model=self.design(defaults=SCORED + ", max_noise: 50%"))
        self.findings(file)
        for contract in (DECK, REFERENCE, f"commit: {COMMIT}"):
            self.assertEqual(failures(self.hold(file, contract, 1), "host", "case", "limit"), {("noisy", "n1", "swap", 0.05)})
        self.buyers_deck(", max_noise: 21%")
        self.hold(file, DECK)

    def test_nor_does_that_of_a_reference_which_may_be_the_bidders_file(self):
        model = self.design(defaults=SCORED + ", max_noise: 50%")
        self.node("golden", model=model, name="golden.json")
        self.assertEqual(self.floors(REFERENCE, model=model), {"copy": 30, "swap": 475, "spmv": 380})
        self.assertEqual(failures(self.hold(self.node("n1", noisy(0.2), model=model), REFERENCE, 1), "limit"), {("noisy", 0.05)})

    def test_without_a_deck_a_case_that_the_host_bounds_may_have_a_quarter(self):
        model = self.design(cases=[CASES[0].replace("25%", "90%")])
        self.hold(self.node("n1", noisy(0.24, case="copy"), model=model), "ecc: on")
        verdict = self.hold(self.node("n1", noisy(0.26, case="copy"), model=model), "ecc: on", 1)
        self.assertEqual(failures(verdict, "limit"), {("noisy", 0.25)})

    def test_nor_do_its_allowances_for_a_slow_device_and_for_drift(self):
        for key, change, code in (("max_below_median", at_speed(0.9, rank=1), "slow"), ("max_noise", at_speed(0.9, rank=1), "slow"),
                                  ("max_drift", soaked(1, 1, 1.1, 1.1), "drift")):
            file = self.node("n1", change, model=self.design(defaults=f"{SCORED}, {key}: 20%"))
            self.findings(file)
            for contract in (DECK, "ecc: on"):
                self.assertEqual(failures(self.hold(file, contract, 1)), {code})

    def test_the_buyers_deck_may_tighten_those_two_and_only_the_contract_widens_them(self):
        for key, small, large in (("max_below_median", at_speed(0.97, rank=1), at_speed(0.9, rank=1)),
                                  ("max_drift", soaked(1, 1, 1.03, 1.03), soaked(1, 1, 1.1, 1.1))):
            self.buyers_deck(f", {key}: 2%")
            self.hold(self.node("n1", small), DECK, 1)
            self.buyers_deck(f", {key}: 20%")
            self.hold(self.node("n1", small), DECK)
            self.hold(self.node("n1", large), DECK, 1)
            self.hold(self.node("n1", large), f"{DECK}{key}: 20%")

    def test_a_limit_on_drift_needs_a_soak(self):
        self.hold(self.node("n1", soaked(1, 1, 1, 1)), "max_drift: 5%")
        self.assertEqual(failures(self.hold(self.node("n1"), "max_drift: 5%", 1)), {"no_soak"})


class Hardware(TermsTest):
    def test_the_device_is_one_that_the_contract_names(self):
        self.merge(*self.nodes(2), self.node("n3", with_device(name="Rev B")), status=1)
        self.hold("machine.json", "device: [Simulated GPU, rev b]")
        for named, others in (("simulated GPU", ["n3"]), ("Rev B", ["n1", "n2"]), ("simulated", ["n1", "n2", "n3"])):
            verdict = self.hold("machine.json", f"device: {named}", 1)
            self.assertEqual(failures(verdict, "host"), {("other_device", host) for host in others})
        self.assertEqual(failures(self.hold("machine.json", DECK, 1), "host"), {("mixed_devices", "n3")})

    def test_ecc_that_is_known_to_be_off_fails_unless_any_will_do(self):
        file = self.node("n1", with_device(ecc=True), with_device(2, ecc=False))
        self.assertIn("ecc_off", notes(self.findings(file)))
        for contract in (DECK, "ecc: on"):
            self.assertEqual(failures(self.hold(file, contract, 1), "device"), {("ecc_off", "GPU-n1-2")})
        self.assertIn("ecc_off", notes(self.hold(file, "ecc: any")))
        self.hold(self.node("n1", with_device(ecc="unknown")), "ecc: on")

    def test_every_host_has_the_contracts_number_of_devices(self):
        self.merge(*self.nodes(2))
        self.hold("machine.json", "devices_per_host: 4")
        self.assertEqual(failures(self.hold("machine.json", "devices_per_host: 8", 1), "host", "value", "limit"),
                         {("few_devices", host, 4, 8) for host in ("n1", "n2")})


class Builds(TermsTest):
    def test_a_modified_build_fails_unless_patches_are_allowed(self):
        file = self.node("n1", built(3, dirty=True))
        self.assertIn("modified_build", notes(self.findings(file)))
        for contract in (DECK, "patches: none", f"commit: {COMMIT}"):
            self.assertEqual(failures(self.hold(file, contract, 1), "rank"), {("modified_build", 3)})
        self.assertIn("modified_build", notes(self.hold(file, f"patches: tuned\ncommit: {COMMIT}")))

    def test_loose_arithmetic_always_fails(self):
        for facts in ({"flags": "-O3 -ffast-math"}, {"flags": "-O3 --use_fast_math"}, {"flags": "-Xcompiler=-Ofast,-g"},
                      {"loose_arithmetic": ["denormals are flushed"]}):
            verdict = self.hold(self.node("n1", built(dirty=True, **facts)), "patches: tuned\necc: any", 1)
            self.assertEqual(failures(verdict, "host"), {("loose_arithmetic", "n1")})

    def test_every_rank_is_of_the_contracts_commit(self):
        for commit in ("1a2b3c5", "unknown", "1a2b"):
            self.merge(self.node("n1"), self.node("n2", built(commit=commit)))
            self.assertEqual(failures(self.hold("machine.json", "commit: 1A2B3C4", 1), "host"), {("other_commit", "n2")})


class Mistakes(TermsTest):
    def refused(self, contract):
        return self.minimove("audit", "golden.json", "--contract", self.write("contract.yaml", contract), "--json", "out.json", status=2)

    def test_a_host_must_use_the_devices_that_it_can_see_unless_the_contract_says_how_many(self):
        half = self.node("n1", with_device(ordinal=0, visible=8))
        self.assertEqual(failures(self.hold(half, "deck: deck.yaml", 1), "value", "limit"), {("few_devices", 4, 8)})
        self.hold(half, "devices_per_host: 4")

    def test_a_fraction_does_not_stand_in_for_the_references_floor(self):
        self.node("old", name="golden.json")
        half = self.node("n1", at_speed(0.5))
        for floor in ("0.95", "0.95%"):
            verdict = self.hold(half, f"reference: golden.json\nfloors: {{swap: {floor}, default: 0}}", 1)
            self.assertEqual(failures(verdict, "case"), {("low_floor", "swap")})

    def test_a_contract_needs_a_term(self):
        for empty in ("", "# deck: ours.yaml\n", "---\n", "{}", "floors: {}", "floors:"):
            with self.subTest(empty):
                self.assertIn("contract.yaml", self.refused(empty))
                self.assertFalse((self.folder / "out.json").exists())

    def test_each_is_named_with_its_line(self):
        for line, cause in (("ecc: off", "any"), ("ecc: false", "any"), ("ecc:", "ecc"), ("patches: all", "tuned"),
                            ("patches: true", "tuned"), ("patches: [tuned]", "patches"), ("patch: tuned", "did you mean 'patches'"),
                            ("device: []", "device"), ("device: ''", "device"), ("device:", "device"), ("device: {a: b}", "device"),
                            ("devices: A", "did you mean 'device'"), ("max_spread: 5", "such as 5%"), ("max_spread: -1%", "max_spread"),
                            ("floors: {default: 90%}", "no 'reference'"), ("floors: {defualt: 90}", "no case named 'defualt'"),
                            ("floors: {default: {tund: 1}}", "did you mean 'tuned'"), ("reference: absent.json", "absent.json"),
                            ("reference: ours.yaml", "ours.yaml"), ("max_noise: 50%", "max_noise")):
            with self.subTest(line):
                self.assertRegex(self.refused(f"{DECK}{line}\n"), f"contract.yaml:2: .*{cause}")


if __name__ == "__main__":
    unittest.main()
