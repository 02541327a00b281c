"""audit --contract and --bad-hosts on real runs, and runs whose deck a flag has changed."""
import csv
import json
import socket
import unittest
from xml.etree import ElementTree

from support import ROOT, DriverTest, failures, notes

DEFAULTS = "iters: 5, variant: [baseline, tuned]"
CASES = ("name: a, function: swap, n: 99", "name: b, function: identity, n: 99")
ANY_BUILD = "\npatches: tuned\necc: any\n"  # The build and the device under test need not be fit for a buyer.
HOST = socket.gethostname()


class ContractTest(DriverTest):
    def measure(self, *flags, a="", status=0, **options):
        return self.run_deck(self.deck(CASES[0] + a, CASES[1], defaults=DEFAULTS), "--no-ceiling", *flags, status=status, **options)

    def hold(self, contract, *codes, result="out.json"):
        """Returns the findings. Exactly these codes must fail the run."""
        verdict = self.findings(result, "--contract", self.write("buyer/contract.yaml", contract + ANY_BUILD), status=1 if codes else 0)
        self.assertEqual(failures(verdict), set(codes))
        self.assertIn("Contract: NOT MET" if codes else "Contract: met", self.printed)
        return verdict

    def refuse(self, contract, *texts):
        printed = self.minimove("audit", "out.json", "--contract", self.write("buyer/contract.yaml", contract), status=2)
        for text in texts:
            self.assertIn(text, printed)

    def buyers_deck(self, a=""):
        self.deck(CASES[0] + a, CASES[1], defaults=DEFAULTS, name="buyer/ours.yaml")


class Contracts(ContractTest):
    def test_floors_are_by_name_and_variant_and_replace_those_of_the_deck(self):
        rates = [result["gbytes_per_s"] for result in self.measure(a=", floor: 1e9", status=1)["results"]]
        self.assertEqual(failures(self.hold("", "under_floor"), "case", "limit"), {("under_floor", "a", 1e9)})
        self.hold("floors: {}")
        self.hold(f"floors: {{a: {{baseline: {rates[0] * 0.99}, Tuned: {rates[1] * 0.99}}}, B: 1e-9}}")
        for floors, under in ((f"a: {{tuned: {rates[1] * 1.01}}}", {("a", "tuned")}), ("b: 1e9", {("b", "baseline"), ("b", "tuned")}),
                              ("B: 1e9, b: 1e-9", {("b", "baseline"), ("b", "tuned")})):
            verdict = self.hold(f"floors: {{{floors}}}", "under_floor")
            self.assertEqual({finding[1:] for finding in failures(verdict, "case", "variant")}, under)

    def test_a_contract_that_shows_little_is_met_with_a_note(self):
        rate = self.measure()["results"][1]["gbytes_per_s"]
        self.assertLessEqual({"no_deck", "low_floor"}, notes(self.hold("floors: {a: 1e-12}")))
        self.assertFalse({"no_deck", "low_floor"} & notes(self.hold(f"deck: ../deck.yaml\nfloors: {{a: {{tuned: {rate / 50}}}}}")))

    def test_a_smaller_size_does_not_beat_a_floor_even_without_a_deck(self):
        self.measure("--set", "n=1000")
        self.hold("floors: {a: 1e-9}", "changed_deck")

    def test_a_floor_is_not_met_by_a_case_that_is_untimed(self):
        self.measure(a=", timing: false")
        self.hold("floors: {a: 1e-9}", "untimed")

    def test_a_default_floor_that_reaches_no_case_is_not_met(self):
        for defaults, floor in (("timing: false", "2500"), ("variant: baseline, iters: 5", "{tuned: 2500}")):
            self.run_deck(self.deck(*CASES, defaults=defaults), "--no-ceiling")
            self.hold(f"floors: {{default: {floor}}}", "unused_floor")

    def test_a_soak_that_times_nothing_meets_no_limit_on_drift(self):
        self.run_deck(self.deck(*CASES), "--no-ceiling", "--duration", "0.01s")
        self.hold("max_drift: 5%", "no_soak")

    def test_a_floor_may_be_a_share_of_an_audited_reference(self):
        run = self.measure()
        self.write("buyer/golden.json", json.dumps(run))
        self.hold("reference: golden.json\nfloors: {a: 99%, b: {tuned: 100%}}")
        (_, floor), = failures(self.hold("reference: golden.json\nfloors: {a: {tuned: 101%}}", "under_floor"), "limit")
        self.assertAlmostEqual(floor, run["results"][1]["gbytes_per_s"] * 1.01)
        self.measure("--set", "n=98")
        self.hold("reference: golden.json\nfloors: {a: 1%}", "no_reference_rate", "other_deck", "changed_deck")
        run["results"][0]["gbytes_per_s"] /= 2
        self.write("buyer/golden.json", json.dumps(run))
        self.refuse("\nreference: golden.json", "contract.yaml:2: 'reference'", "fails the audit")

    def test_the_run_must_be_of_the_buyers_cases_but_not_of_its_rules(self):
        self.buyers_deck()
        self.measure(a=", floor: 1e9, max_spread: 1%, max_noise: 50%, max_drift: 9%", status=1)
        self.hold("deck: ours.yaml")
        self.buyers_deck(", floor: 1e8")
        self.assertEqual(failures(self.hold("deck: ours.yaml", "under_floor"), "limit"), {("under_floor", 1e8)})
        self.measure()
        for change in (", seed: 2", ", verify: false", ", weight: 1"):
            self.buyers_deck(change)
            self.hold("deck: ours.yaml", "other_deck")
        self.buyers_deck()
        self.measure("--filter", "swap")
        self.hold("deck: ours.yaml", "other_deck", "changed_deck")
        self.hold("floors: {b: 1}", "changed_deck")

    def test_the_matrix_files_must_be_the_buyers(self):
        matrix = "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 {}\n"
        for folder in (".", "buyer"):
            self.write(f"{folder}/m.mtx", matrix.format(1))
            self.deck("function: hybmv, matrix: {file: m.mtx}", name=f"{folder}/deck.yaml")
        self.run_deck("deck.yaml", "--no-ceiling")
        self.hold("deck: deck.yaml")
        self.write("buyer/m.mtx", matrix.format(2))
        self.hold("deck: deck.yaml", "other_deck")
        (self.folder / "buyer/m.mtx").unlink()
        self.refuse("deck: deck.yaml" + ANY_BUILD, "contract.yaml:1: 'deck'", "m.mtx")
        self.assertIn("Contract: met", self.minimove("audit", "out.json", "--contract", "buyer/contract.yaml", "--matrices-dir", "."))

    def test_what_is_edited_incomplete_invalid_or_wrong_meets_no_contract(self):
        run = self.measure()
        run["results"][0]["gbytes_per_s"] *= 2
        self.hold("", "edited", result=self.write("edited.json", json.dumps(run)))
        self.measure(a=", weight: 1, iters: 1", status=1)
        self.hold("", "cache_sized", "few_samples", "no_ceiling")
        self.measure(status=1, env={"FAULT": "last", "FAULT_CASE": "a"})
        self.hold("", "wrong_result")
        self.measure(status=143, env={"FAULT": "term", "FAULT_CASE": "b"})
        self.hold("", "incomplete")
        self.measure("--set", "skip=no", status=3)
        self.hold("", "nothing_ran", "not_run", "changed_deck")

    def test_a_released_file_is_held_to_a_contract(self):
        released = ROOT / "test/released/1.json"
        own = failures(self.findings(released, status=1))
        terms = f"deck: {ROOT}/test/released/1.yaml\ncommit: {self.read(released)['system']['commit'][:7].upper()}\n"
        self.hold(terms + "floors: {swap: 1e9}", "under_floor", *own, result=released)
        self.hold("commit: 0000000", "other_commit", *own, result=released)

    def test_a_mistake_in_the_contract_is_named_with_its_line(self):
        self.measure()
        for line, cause in (("flors: {a: 1}", "did you mean 'floors'"), ("floors: {c: 1}", "no case named 'c'"),
                            ("floors: {a: {vendor: 1}}", "no vendor variant"), ("floors: {a: {tund: 1}}", "did you mean 'tuned'"),
                            ("floors: {a: 95%}", "no 'reference'"), ("floors: {a: -1}", "must be a rate"),
                            ("floors: {a: nan}", "must be a rate"), ("floors: {a: 2,500}", "no comma"),
                            ("floors: {a: 1, a: 2}", "repeated"), ("floors: 5", "must be a map"),
                            ("max_drift: 5", "such as 5%"), ("commit: main", "hexadecimal"), ("commit:", "has nothing"),
                            ("devices_per_host: 0", "at least 1"), ("hosts: none.txt", "none.txt"), ("deck: ''", "names no file")):
            with self.subTest(line):
                self.refuse(f"max_below_median: 5%\n{line}\n", "contract.yaml:2: ", cause)
        self.refuse("max_drift: 5%\n---\nfloors: {a: 1e9}\n", "contract.yaml:3: ")


class BadHosts(ContractTest):
    def listed(self, *flags, status=0):
        self.minimove("audit", "out.json", "--bad-hosts", "bad.txt", *flags, status=status)
        return (self.folder / "bad.txt").read_text()

    def test_each_bad_host_has_a_line(self):
        self.measure(a=", floor: 1e9", status=1)
        self.assertEqual(self.listed(status=1), HOST + "\n")
        self.measure()
        self.assertEqual(self.listed(), "")
        self.assertEqual((self.folder / "bad.txt.1").read_text(), HOST + "\n")
        self.write("buyer/hosts.txt", f"{HOST}\nabsent[1-2]\n")
        contract = self.write("buyer/c.yaml", "hosts: hosts.txt" + ANY_BUILD)
        self.assertEqual(self.listed("--contract", contract, status=1), "absent1\nabsent2\n")
        self.assertEqual(self.listed("--contract", self.write("c.yaml", "devices_per_host: 2" + ANY_BUILD), status=1), HOST + "\n")

    def test_no_output_of_the_audit_replaces_an_input(self):
        self.write("golden.json", json.dumps(self.measure()))
        self.write("hosts.txt", HOST)
        self.write("c.yaml", "hosts: hosts.txt\ndeck: deck.yaml\nreference: golden.json")
        for name in ("out.json", "c.yaml", "./hosts.txt", "deck.yaml", "golden.json"):
            before = (self.folder / name).read_bytes()
            for flag in ("--bad-hosts", "--json", "--junit"):
                self.minimove("audit", "out.json", "--contract", "c.yaml", flag, name, status=2)
            self.assertEqual((self.folder / name).read_bytes(), before)


class ChangedDecks(ContractTest):
    def test_a_flag_cannot_get_a_deck_past_its_floors(self):
        for flags in (("--set", "floor=1e-9"), ("--set", "floor=0"), ("--filter", "b"), ("--set", "variant=baseline")):
            summary = self.measure(*flags, a=", floor: {tuned: 1e9}", status=1)["summary"]
            self.assertEqual((summary["acceptance"], summary["provisos"]), ("failed", [" ".join(flags)]))
            self.assertEqual(failures(self.findings("out.json", status=1)), {"changed_deck"})
            self.hold("floors: {}", "changed_deck")

    def test_a_floor_from_a_flag_holds_the_run_to_terms_which_the_flag_breaks(self):
        self.measure("--set", "floor=1e-9", "--junit", "out.xml", status=1)
        self.assertEqual(failures(self.findings("out.json", status=1)), {"changed_deck"})
        failure = ElementTree.parse(self.folder / "out.xml").find(".//testcase[@name='verdict']/failure")
        self.assertIn("--set floor=1e-9", failure.get("message"))

    def test_without_terms_a_change_is_a_note_and_a_soaks_pass_is_provisional(self):
        summary = self.measure("--set", "timing=false", "--duration", "0.01s", "--csv", "out.csv")["summary"]
        self.assertEqual((summary["acceptance"], summary["provisos"]), ("provisional", ["--set timing=false"]))
        self.assertRegex(self.printed, r"Note: changed_deck: .* --set timing=false\n")
        rows = csv.DictReader((self.folder / "out.csv").read_text().splitlines())
        self.assertEqual({row["deck_changes"] for row in rows}, {"'--set timing=false"})


if __name__ == "__main__":
    unittest.main()
