"""audit --contract and --bad-hosts, and runs whose deck a flag has changed."""
import csv
import json
import socket
import unittest
from xml.etree import ElementTree

from support import ROOT, DriverTest

DEFAULTS = "iters: 5, variant: [baseline, tuned]"
CASES = ("name: a, function: swap, n: 99", "name: b, function: identity, n: 99")
HOST = socket.gethostname()


class ContractTest(DriverTest):
    def measure(self, *flags, a="", status=0, **options):
        return self.run_deck(self.deck(CASES[0] + a, CASES[1], defaults=DEFAULTS), "--no-ceiling", *flags, status=status, **options)

    def hold(self, contract, status, *texts, result="out.json"):
        printed = self.minimove("audit", result, "--contract", self.write("buyer/contract.yaml", contract), status=status)
        for text in (*texts, *{0: ["Contract: met"], 1: ["Contract: NOT MET"], 2: []}[status]):
            self.assertIn(text, printed)

    def buyers_deck(self, a=""):
        self.deck(CASES[0] + a, CASES[1], defaults=DEFAULTS, name="buyer/ours.yaml")


class Contracts(ContractTest):
    def test_floors_are_by_name_and_variant_and_replace_those_of_the_deck(self):
        rates = [result["gbytes_per_s"] for result in self.measure(a=", floor: 1e9", status=1)["results"]]
        self.assertIn("did NOT succeed", self.minimove("audit", "out.json"))
        self.hold("{}", 1, "under its floor of 1e+09")
        self.hold("floors: {}", 0)
        self.hold(f"floors: {{a: {{baseline: {rates[0] * 0.99}, Tuned: {rates[1] * 0.99}}}, B: 1e-9}}", 0, "Acceptance: passed")
        self.hold(f"floors: {{a: {{tuned: {rates[1] * 1.01}}}}}", 1, "a (f64_r, tuned, n=99) is under its floor")
        self.hold("floors: {b: 1e9}", 1, "b (i32, baseline, n=99) is under", "b (i32, tuned, n=99) is under")
        self.hold("floors: {B: 1e9, b: 1e-9}", 1, "under its floor of 1e+09")

    def test_a_contract_that_shows_little_is_met_with_a_remark(self):
        self.run_deck(self.deck(*CASES, "name: huge, function: swap, n: 2^50", defaults=DEFAULTS), "--no-ceiling")
        for empty in ("", "# deck: ours.yaml\n", "---\n", "{}"):
            self.hold(empty, 0, "Remark: the contract names no deck", "Remark: no rank could run 2 of the cases, first huge (")
        self.hold("\nfloors: {a: 1e-12}", 0, "contract.yaml:2: the floor of 'a', 1e-12 GB/s, is under a hundredth")
        self.hold(f"deck: ../deck.yaml\nfloors: {{a: {{tuned: {self.read()['results'][1]['gbytes_per_s'] / 50}}}}}", 0)
        self.assertNotRegex(self.stdout, "names no deck|hundredth")

    def test_a_floor_may_be_a_share_of_an_audited_reference(self):
        run = self.measure()
        self.write("buyer/golden.json", json.dumps(run))
        self.hold("reference: golden.json\nfloors: {a: 99%, b: {tuned: 100%}}", 0)
        self.hold("reference: golden.json\nfloors: {a: {tuned: 101%}}", 1, f"floor of {run['results'][1]['gbytes_per_s'] * 1.01:g}")
        self.measure("--set", "n=98")
        self.hold("reference: golden.json\nfloors: {a: 1%}", 1, "the reference has no verified rate")
        run["results"][0]["gbytes_per_s"] /= 2
        self.write("buyer/golden.json", json.dumps(run))
        self.hold("\nreference: golden.json", 2, "contract.yaml:2: 'reference'", "fails the audit")

    def test_the_run_must_be_of_the_buyers_cases_but_not_of_its_rules(self):
        self.buyers_deck()
        self.measure("--set", "max_drift=9%", a=", floor: 1e9, max_spread: 1%, max_noise: 50%", status=1)
        self.hold("deck: ours.yaml", 0, "Acceptance: passed")
        self.buyers_deck(", floor: 1e8")
        self.hold("deck: ours.yaml", 1, "under its floor of 1e+08")
        for change in (", seed: 2", ", verify: false", ", weight: 1"):
            self.buyers_deck(change)
            self.hold("deck: ours.yaml", 1, "not of the contract's deck", "ours.yaml:3 has swap name=a")
        self.buyers_deck()
        self.measure("--filter", "swap")
        self.hold("deck: ours.yaml", 1, "as case 2 it has nothing")
        self.hold("floors: {b: 1}", 1, "the deck was filtered: --filter swap", "'b' has a floor, but is not in the run")

    def test_the_matrix_files_must_be_the_buyers(self):
        matrix = "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 {}\n"
        for folder in (".", "buyer"):
            self.write(f"{folder}/m.mtx", matrix.format(1))
            self.deck("function: hybmv, matrix: {file: m.mtx}", name=f"{folder}/deck.yaml")
        self.run_deck("deck.yaml", "--no-ceiling")
        self.hold("deck: deck.yaml", 0)
        self.write("buyer/m.mtx", matrix.format(2))
        self.hold("deck: deck.yaml", 1, "files are not those of the contract's deck")
        (self.folder / "buyer/m.mtx").unlink()
        self.hold("deck: deck.yaml", 2, "contract.yaml:1: 'deck'", "m.mtx")
        self.assertIn("Contract: met", self.minimove("audit", "out.json", "--contract", "buyer/contract.yaml", "--matrices-dir", "."))

    def test_what_is_edited_incomplete_invalid_or_wrong_meets_no_contract(self):
        run = self.measure()
        run["results"][0]["gbytes_per_s"] *= 2
        self.hold("{}", 1, "Mismatch", result=self.write("edited.json", json.dumps(run)))
        self.measure(a=", weight: 1", status=1)
        self.hold("{}", 1, "INVALID")
        self.measure(status=1, env={"FAULT": "last", "FAULT_CASE": "a"})
        self.hold("{}", 1, "a (f64_r, tuned, n=99) failed")
        self.measure(status=143, env={"FAULT": "term", "FAULT_CASE": "b"})
        self.hold("{}", 1, "the run is incomplete")
        self.measure("--set", "skip=no", status=3)
        self.hold("{}", 1, "no case ran")

    def test_a_released_file_is_held_to_a_contract(self):
        released = ROOT / "test/released/1.json"
        commit = self.read(released)["system"]["commit"]
        terms = f"deck: {ROOT}/test/released/1.yaml\ncommit: {commit[:7].upper()}\n"
        printed = self.minimove("audit", released, "--contract", self.write("c.yaml", terms + "floors: {swap: 1e9}"), status=1)
        self.assertEqual(printed.count("is under its floor"), 2)
        self.assertNotIn("the contract's", printed)
        self.hold("commit: 0000000", 1, "not the contract's commit 0000000", result=released)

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
                self.hold(f"max_below_median: 5%\n{line}\n", 2, "contract.yaml:2: ", cause)
        self.hold("max_drift: 5%\n---\nfloors: {a: 1e9}\n", 2, "contract.yaml:3: ")


class BadHosts(ContractTest):
    def listed(self, *flags, status=0):
        self.minimove("audit", "out.json", "--bad-hosts", "bad.txt", *flags, status=status)
        return (self.folder / "bad.txt").read_text()

    def test_each_bad_host_has_a_line(self):
        self.measure(a=", floor: 1e9", status=1)
        self.assertEqual(self.listed(), HOST + "\n")
        self.measure()
        self.assertEqual(self.listed(), "")
        self.assertEqual((self.folder / "bad.txt.1").read_text(), HOST + "\n")
        self.write("buyer/hosts.txt", f"{HOST}\nabsent[1-2]\n")
        self.assertEqual(self.listed("--contract", self.write("buyer/c.yaml", "hosts: hosts.txt"), status=1), "absent1\nabsent2\n")
        self.assertEqual(self.listed("--contract", self.write("c.yaml", "devices_per_host: 2"), status=1), HOST + "\n")

    def test_the_list_replaces_no_input_and_no_other_kind_of_file(self):
        self.write("other.json", json.dumps(self.measure()))
        self.write("hosts.txt", HOST)
        self.write("c.yaml", "hosts: hosts.txt\ndeck: deck.yaml")
        for name in ("out.json", "c.yaml", "./hosts.txt", "deck.yaml", "other.json"):
            before = (self.folder / name).read_bytes()
            self.minimove("audit", "out.json", "--contract", "c.yaml", "--bad-hosts", name, status=2)
            self.assertEqual((self.folder / name).read_bytes(), before)


class ChangedDecks(ContractTest):
    def test_a_flag_cannot_get_a_deck_past_its_floors(self):
        for flags in (("--set", "floor=1e-9"), ("--set", "floor=0"), ("--filter", "b"), ("--set", "variant=baseline")):
            summary = self.measure(*flags, a=", floor: {tuned: 1e9}", status=1)["summary"]
            self.assertEqual(summary["acceptance_reasons"], ["the deck has floors, and was changed by " + " ".join(flags)])
            self.assertIn("Acceptance: failed", self.minimove("audit", "out.json"))
            self.hold("{}", 1, "the deck has floors")

    def test_any_other_pass_of_a_changed_deck_is_provisional_in_every_form(self):
        summary = self.measure("--set", "floor=1e-9", "--csv", "out.csv", "--junit", "out.xml", a=", floor: 0")["summary"]
        self.assertEqual((summary["acceptance"], summary["provisos"]), ("provisional", ["--set floor=1e-9"]))
        for printed in (self.printed, self.minimove("audit", "out.json")):
            self.assertRegex(printed, r"Acceptance: provisional\n  - .* --set floor=1e-9\n")
        rows = csv.DictReader((self.folder / "out.csv").read_text().splitlines())
        self.assertEqual({row["deck_changes"] for row in rows}, {"'--set floor=1e-9"})
        skipped = ElementTree.parse(self.folder / "out.xml").find(".//testcase[@name='acceptance']/skipped")
        self.assertIn("--set floor=1e-9", skipped.get("message"))


if __name__ == "__main__":
    unittest.main()
