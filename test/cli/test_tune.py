"""minimove tune, and runs that use its file."""
import hashlib
import json
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from simulated import SimulatedTest
from support import BIN, DriverTest, notes

SMALL = ("--size", "32K")
CASES = ("function: hybmv, matrix: {kind: rmat, scale: 9}", "function: swap, n: 5000")


class Tune(DriverTest):
    searched = None

    def tuning(self, **changes):
        """Writes t.json. The search is made once for all the tests."""
        if Tune.searched is None:
            with tempfile.TemporaryDirectory() as folder:
                printed = self.minimove("tune", "--json", Path(folder) / "t.json", *SMALL)
                Tune.searched = printed, json.loads((Path(folder) / "t.json").read_text())
        file = {**Tune.searched[1], **changes}
        self.write("t.json", json.dumps(file, indent=1))
        return file

    def test_tries_every_parameter_and_shows_each(self):
        file = self.tuning()
        self.assertEqual(set(file["relative_times"]), set(file["parameters"]))
        for name, value in file["parameters"].items():
            self.assertIn(name, Tune.searched[0])
            self.assertGreater(len(file["relative_times"][name]), 1)
            self.assertEqual(file["relative_times"][name][str(value)], 1)

    def test_combinations_are_verified_beside_the_held_values_and_the_winner_is_written(self):
        def values_in(text):
            return dict(re.findall(r"([a-z_.]+) = ([^,]+)", text))
        # On cases this small most values tie, and so are combined. A second thread's waking would hide that.
        printed = self.minimove("tune", "--json", "t.json", *SMALL, env={"FAULT": "show_launch", "OMP_NUM_THREADS": "1"})
        held, chosen, verified, most_varied = {}, {}, {}, 0
        for line in printed.splitlines():
            if match := re.match("verifying (.*) with (.*)", line):
                verified.setdefault(match[1], []).append(values_in(match[2]))
            elif match := re.match(r"\[.*?\] ([a-z_.]+) .*\[(.*)\]", line):
                held[match[1]] = chosen[match[1]] = match[2]
                verified = {}
            elif match := re.match(r"\[.*?\] ([a-z]+) (combinations|finalists)", line):
                own = {name: value for name, value in held.items() if name.startswith(match[1])}
                for candidates in verified.values() if match[2] == "combinations" else ():
                    seen = {name: {candidate[name] for candidate in candidates} for name in own}
                    self.assertEqual([name for name in own if own[name] not in seen[name]], [])
                    most_varied = max(most_varied, sum(len(values) > 1 for values in seen.values()))
                chosen.update({**own, **values_in(line)})
        self.assertGreater(most_varied, 1)
        self.assertEqual(self.read("t.json")["parameters"], {name: float(value) for name, value in chosen.items()})

    def test_a_result_file_holds_the_parameters_used(self):
        deck = self.deck(*CASES, defaults="timing: false, variant: [baseline, tuned]")
        plain = self.run_deck(deck, "--no-ceiling")["system"]
        self.assertNotIn("tuning_sha256", plain)
        file = self.tuning(parameters={"product.panel_share": 0.0625})
        run = self.run_deck(deck, "--no-ceiling", "--tuning", "t.json")
        self.assertEqual(self.statuses(run), ["passed"] * 4)
        self.assertEqual(run["system"]["launch_parameters"], {**plain["launch_parameters"], **file["parameters"]})
        digest = hashlib.sha256((self.folder / "t.json").read_bytes()).hexdigest()
        self.assertEqual(run["system"]["tuning_sha256"], digest)
        self.assertIn(digest, self.printed)
        self.assertIn(digest, self.minimove("audit", "out.json"))
        self.run_deck(deck, "--no-ceiling", "--tuning", "t.json", status=-9, env={"FAULT": "kill", "FAULT_CASE": "swap"})
        resumed = self.minimove("run", deck, "--no-ceiling", "--json", "out.json", "--resume", status=2)
        self.assertIn("tuning_sha256", resumed)

    def test_a_tuning_changes_the_plan(self):
        deck = self.deck("function: hybmv, matrix: {kind: rmat, scale: 14, per_row: 1}", defaults="iters: 1")
        sizes = set()
        for rows in sorted(map(int, self.tuning()["relative_times"]["product.task_rows"]))[:2]:
            self.tuning(parameters={"product.task_rows": rows})
            sizes.add(self.run_deck(deck, "--no-ceiling", "--tuning", "t.json")["results"][0]["plan"]["bytes"])
        self.assertEqual(len(sizes), 2)

    def test_a_file_that_does_not_suit_is_refused_with_its_cause(self):
        own = self.tuning()
        deck = self.deck(*CASES)
        for changes, texts in (({"device": "Abacus"}, ("'Abacus'", own["device"])),
                               ({"build": "older"}, ("'older'", own["build"])),
                               ({"tuning_version": 9}, ("t.json:2", "tuning_version is 9")),
                               ({"parameters": {"speed": 11}}, ("'speed'",)),
                               ({"parameters": {"product.task_rows": 7}}, ("product.task_rows is 7", "one of")),
                               ({"parameters": {"product.task_rows": "x"}}, ("t.json:7", "must be a number"))):
            self.tuning(**changes)
            self.assert_refused(deck, "t.json", *texts, flags=("--no-ceiling", "--tuning", "t.json"))
        self.write("t.json", '{\n"device": ')
        self.assert_refused(deck, "t.json:2", "not a tuning file", flags=("--tuning", "t.json"))

    def test_an_edited_tuning_is_kept_beside_the_new_one(self):
        edited = self.tuning(parameters={"product.task_rows": 7})
        self.minimove("tune", "--json", "t.json", *SMALL)
        self.assertEqual(self.read("t.json.1"), edited)
        self.assertEqual(set(self.read("t.json")["parameters"]), set(edited["relative_times"]))

    def test_a_run_does_not_write_over_its_tuning(self):
        deck = self.deck(*CASES)
        file = self.tuning()
        self.minimove("run", deck, "--tuning", "t.json", "--json", "t.json", status=2)
        self.assertEqual(self.read("t.json"), file)

    def test_starts_from_any_devices_file_or_from_a_row(self):
        self.tuning(device="Abacus", parameters={"speed": 11})
        printed = self.minimove("tune", "--json", "u.json", "--from", "t.json", "--time-limit", "0", status=3)
        self.assertIn("no parameter 'speed'; it is left out", printed)
        self.assertIn("rows are", self.minimove("tune", "--json", "u.json", "--from", "hoper", status=2))

    def test_a_wrong_candidate_ends_the_search(self):
        printed = self.minimove("tune", "--json", "t.json", *SMALL, env={"FAULT": "nothing"}, status=1)
        self.assertRegex(printed, r"with [a-z_.]+ = .* is wrong")
        self.assertFalse((self.folder / "t.json").exists())

    def test_is_one_process_with_a_named_file(self):
        self.assertIn("one process", self.minimove("tune", "--json", "t.json", env={"PMI_SIZE": "2"}, status=2))
        self.assertIn("empty", self.minimove("tune", "--json", "", status=2))
        self.assertIn("empty", self.minimove("run", self.deck(*CASES), "--tuning", "", status=2))

    def test_a_dry_run_checks_the_build(self):
        self.tuning(build="older")
        self.assert_refused(self.deck(*CASES), "'older'", flags=("--dry-run", "--tuning", "t.json"))

    def test_keeps_to_its_time_limit(self):
        self.assertIn("--time-limit", self.minimove("tune", "--json", "t.json", "--time-limit", "0", *SMALL, status=3))

    def test_an_interrupted_search_keeps_what_it_has_found(self):
        with subprocess.Popen([BIN / "minimove", "tune", "--json", "t.json", "--size", "8M"], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as search:
            name, chosen = next(filter(None, (re.search(r"\] (\S+) .*\[(.*)\]", line) for line in search.stdout))).groups()
            search.send_signal(signal.SIGTERM)
            self.assertIn("best values so far are kept", search.stdout.read())
        self.assertEqual(search.returncode, 128 + signal.SIGTERM)
        self.assertEqual(self.read("t.json")["parameters"][name], float(chosen))
        self.assertNotIn("product.panel_share", self.read("t.json")["relative_times"])
        self.assertTrue(self.run_deck(self.deck(*CASES), "--tuning", "t.json")["system"]["tuning_is_partial"])


class Unmeasured(SimulatedTest):
    def test_a_score_from_an_unmeasured_row_says_so_wherever_it_is_shown(self):
        run, remark = self.measured(), "with unmeasured launch parameters"
        for result in run["results"]:  # Only a CPU both reads and writes what it transfers.
            result["least_bytes"] /= 2 if result["name"] == "copy" else 1
        self.write("bids.yaml", "reference: {name: old, result: a.json, devices: 1}\nbids: [{name: new, result: a.json, devices: 2}]\n")
        for row, more, says in (("AMD CDNA (unmeasured)", {}, True), ("NVIDIA Hopper", {}, False),
                                ("AMD CDNA (unmeasured)", {"tuning_sha256": "ab" * 32}, False),
                                ("AMD CDNA (unmeasured)", {"tuning_is_partial": True}, True)):
            run["system"].update(more)
            run["system"]["device"].update(kind="gpu", tuning=row)
            self.simulate("a.json", run, 100)
            self.assertEqual("unmeasured_launch" in notes(self.findings("a.json")), says)
            self.assertEqual(f"Score, tuned: 100.0 GB/s, {remark}" in self.printed, says)
            for shown in (self.minimove("compare", "a.json", "a.json"), self.minimove("rank", "bids.yaml"), self.report("a.json"),
                          self.report("bids.yaml", output="bids.html")):
                self.assertEqual(remark in shown, says)


if __name__ == "__main__":
    unittest.main()
