"""One verdict: every command and every output gives the same, and it passes only what was measured."""
import json
import unittest
from xml.etree import ElementTree

from job_array import at_speed
from nodes import NodeTest, built, noisy, renamed, skipped, unverified, wrong
from support import DriverTest, failures, notes, vector

FIELDS = {"code", "severity", "host", "device", "case", "variant", "value", "limit", "standard", "rank", "case_index", "started", "text"}


class EveryCommand(NodeTest):
    def commands(self, file):
        self.write("bids.yaml", f"reference: {{result: sound.json, devices: 4}}\nbids: [{{name: A, result: {file}, devices: 4}}]")
        return (("audit", file), ("audit", file, "--contract", self.write("c.yaml", "deck: deck.yaml")), ("rank", "bids.yaml"),
                ("merge", file, "--json", "merged.json"), ("compare", "sound.json", file), ("trend", "sound.json", file))

    def setUp(self):
        super().setUp()
        self.node("n1", name="sound.json")

    def test_a_sound_node_passes_in_each(self):
        for command in self.commands(self.node("n1", day=2)):
            self.minimove(*command)

    def test_a_bad_node_fails_in_each_with_the_same_code(self):
        for code, change in (("wrong_result", wrong()), ("slow", at_speed(0.8, rank=1)), ("noisy", noisy(0.1, rank=0)),
                             ("unverified", unverified()), ("skipped", skipped(rank=3)), ("not_run", skipped()),
                             ("loose_arithmetic", built(flags="-ffast-math")), ("beyond_hardware", at_speed(20, case="swap")),
                             ("changed_deck", lambda run: run["deck"].update(changes=["--set seed=1"])),
                             ("incomplete", lambda run: run["run"].update(stopped_early=True))):
            for command in self.commands(self.node("n1", change, day=2)):
                with self.subTest(code, command=command[0]):
                    self.assertIn(f" {code}: ", self.minimove(*command, status=1))


class Outputs(NodeTest):
    def test_the_json_the_junit_file_and_the_terminal_agree_on_a_missing_host(self):
        self.write("hosts.txt", "n[1-2]\n")
        verdict = self.findings(self.node("n1"), "--contract", self.write("c.yaml", "hosts: hosts.txt"), "--junit", "out.xml", status=1)
        self.assertEqual((verdict["verdict"], verdict["bad_hosts"]), ("fail", ["n2"]))
        self.assertEqual([verdict["summary"][key] for key in ("verdict", "acceptance", "exit_status", "bad_hosts", "codes")],
                         ["INVALID", "failed", 1, ["n2"], {"missing_host": 1, "no_deck": 1}])
        missing, = (finding for finding in verdict["findings"] if finding["severity"] == "fail")
        self.assertEqual(set(missing), FIELDS)
        self.assertEqual({key for key in FIELDS if missing[key] is not None}, {"code", "severity", "host", "text"})
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        self.assertEqual({test.get("name"): [outcome.tag for outcome in test] for test in suite},
                         {"no_deck": ["skipped"], "missing_host, n2": ["failure"], "verdict": ["failure"]})
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], ["3", "2", "1"])
        self.assertRegex(self.printed,
                         r"(?s)^FAIL: 1 of 2 hosts\n  n2 +missing\n.*no deck .*\nVerdict: fail\nBad hosts: n2\nContract: NOT MET\n$")

    def test_a_pass_has_no_failure_in_any_form(self):
        verdict = self.findings(self.node("n1"), "--junit", "out.xml", "--bad-hosts", "drain.txt")
        self.assertEqual([verdict[key] for key in ("verdict", "bad_hosts", "findings")], ["pass", [], []])
        self.assertEqual([(test.get("name"), len(test)) for test in ElementTree.parse(self.folder / "out.xml").iter("testcase")],
                         [("verdict", 0)])
        self.assertEqual((self.folder / "drain.txt").read_text(), "")

    def test_the_drain_list_is_every_host_of_a_failing_finding_and_of_no_note(self):
        self.merge(self.node("n4", wrong()), self.node("n3", built(dirty=True)), self.node("n2", noisy(0.1)), self.node("n1"), status=1)
        self.assertEqual(self.verdict["bad_hosts"], ["n2", "n4"])
        self.assertIn(("modified_build", "n3"), notes(self.verdict, "host"))

    def test_no_stored_sentence_is_part_of_the_format(self):
        machine = self.merge(self.node("n1", wrong()), self.node("n1", day=2), self.node("n2", at_speed(0.8)), status=1)
        for key in ("remarks", "reasons", "acceptance_reasons"):
            self.assertTrue(machine["summary"][key])
            machine["summary"][key] = ["other words"]
        machine["summary"]["added_later"] = machine["results"][0]["added_later"] = 1
        reworded = self.findings(self.write("reworded.json", json.dumps(machine)), status=1)
        self.assertEqual({**reworded, "files": None}, {**self.verdict, "files": None})
        self.merge("reworded.json", status=1)

    def test_a_stored_verdict_decides_nothing(self):
        machine = self.merge(self.node("n1", at_speed(0.8)), self.node("n2"), status=1)
        machine["summary"].update(verdict="VALID", acceptance="passed", exit_status=0, codes={}, bad_hosts=[], reasons=[])
        verdict = self.findings(self.write("claimed.json", json.dumps(machine)), status=1)
        self.assertEqual((failures(verdict, "host"), notes(verdict)), ({("slow", "n1")}, {"merged", "verdict_changed"}))


class NothingMeasured(DriverTest):
    """Real runs, which pass while their user explores and fail once they are held to terms."""
    SWAP = "name: a, function: swap, n: 1000"

    def assert_fails_only_under_terms(self, deck, codes, *flags):
        run = self.run_deck(deck, "--no-ceiling", *flags)
        self.assertLessEqual(codes, notes(self.findings("out.json")))
        contract = self.write("contract.yaml", "patches: tuned\necc: any")
        self.assertEqual(failures(self.findings("out.json", "--contract", contract, status=1)), codes)
        self.minimove("merge", "out.json", self.write("other.json", json.dumps(renamed(run, "other"))), "--json", "m.json", status=1)
        self.assertEqual(failures(self.findings("m.json", status=1)), codes)
        self.run_deck(deck, "--no-ceiling", *flags, "--hosts", self.write("hosts.txt", run["run"]["hosts"][0]), status=1)
        self.assertEqual(failures(self.findings("out.json", status=1)), codes)

    def test_verification_that_is_turned_off(self):
        self.assert_fails_only_under_terms(self.deck(self.SWAP), {"unverified", "changed_deck"}, "--set", "verify=false")
        self.assert_fails_only_under_terms(self.deck(self.SWAP, "function: identity, n: 9, verify: false"), {"unverified"})

    def test_a_product_that_overflows(self):
        self.write("a.mtx", "%%MatrixMarket matrix array real general\n1 3\n1.5e308\n1.5e308\n-1.5e308\n")
        self.write("x.mtx", vector("real", [1, 1, 1]))
        self.assert_fails_only_under_terms(self.deck("function: hybmv, matrix: {file: a.mtx}, x: x.mtx, variant: baseline"), {"unverified"})

    def test_a_case_that_no_rank_could_run(self):
        for case in ("function: swap, n: 2^50", "function: swap, n: 9, skip: later"):
            self.assert_fails_only_under_terms(self.deck(self.SWAP, case), {"not_run"})
        self.assert_fails_only_under_terms(self.deck(self.SWAP, "function: identity, n: 9, variant: vendor"), {"no_peer"})

    def test_a_deck_that_a_flag_has_changed(self):
        for flags in (("--set", "n=10"), ("--filter", "swap")):
            self.assert_fails_only_under_terms(self.deck(self.SWAP, "function: identity, n: 9"), {"changed_deck"}, *flags)

    def test_a_run_of_nothing_fails_even_without_terms(self):
        self.run_deck(self.deck("function: swap, n: 2^50"), "--no-ceiling", status=3)
        self.assertEqual(failures(self.findings("out.json", status=1)), {"nothing_ran"})


if __name__ == "__main__":
    unittest.main()
