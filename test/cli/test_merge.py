"""minimove merge: a job array's files, and their retests."""
import json
import shutil
import statistics
import unittest
from importlib.util import find_spec

from job_array import CASES, SLOW, JobArrayTest
from nodes import expecting, renamed
from support import ROOT, failures, notes

SCORED = "variant: [baseline, tuned], weight: 1"
SMALL = [f"name: {name}, function: swap, n: 100" for name in "abc"]


def rates(records, host):
    return [record["gbytes_per_s"] for record in records if record["host"] == host]


class Merge(JobArrayTest):
    def test_a_retest_replaces_a_slow_host_and_the_attempt_stays(self):
        runs = self.simulate(9, devices=2, defaults=SCORED)
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(runs[:8])]
        first = self.merge(*files, status=1)
        self.assertEqual(first["summary"]["machine"]["slow"], [{"rank": 14, "host": "n7", "device": "GPU-n7-0"}])
        self.assertEqual(first["summary"]["verdict"], "INVALID")
        means = [statistics.mean(r["gbytes_per_s"] for run in runs[:8] for r in run["results"] if r["case"] == index)
                 for index in (1, 3)]
        self.assertAlmostEqual(first["summary"]["score"]["tuned"], statistics.geometric_mean(means), 6)

        retest = self.save("retest.json", runs[8], "n7", day=2)
        second = self.merge("machine.json", retest)
        self.assertEqual(self.read("machine.json.1"), first)
        self.assertEqual((second["summary"]["acceptance"], second["run"]["hosts"]), ("passed", first["run"]["hosts"]))
        self.assertEqual(rates(second["results"], "n7"), rates(runs[8]["results"], "simulated00008"))
        self.assertEqual(rates(second["earlier_results"], "n7"), rates(runs[SLOW]["results"], "simulated00007"))
        self.assertEqual(notes(self.verdict, "host"), {("replaced", "n7"), ("merged", None)})
        self.assertEqual(self.merge(*files, retest, output="at-once.json"), second)
        self.assertEqual(self.merge(*files, "machine.json", retest, output="again.json"), second)
        self.minimove("compare", "machine.json", "again.json")
        self.assertIn("n7", self.report("machine.json"))
        self.assertEqual(self.merge("machine.json", "7.json", output="backwards.json"), second)

    @unittest.skipUnless(find_spec("jsonschema"), "python3-jsonschema is not installed")
    def test_a_merged_file_meets_the_schema(self):
        import jsonschema
        files = [self.save(f"{number}.json", run, f"n{number % 2}") for number, run in enumerate(self.simulate(3))]
        jsonschema.validate(self.merge(*files), json.loads((ROOT / "docs/result.schema.json").read_text()))

    def test_a_host_is_one_host_however_it_is_spelled(self):
        runs = self.simulate(4)
        hosts = ("N1.east", "n1.west", "n2", "n2.east")
        machine = self.merge(*(self.save(f"{day}.json", runs[day], host, day + 1) for day, host in enumerate(hosts)))
        self.assertEqual((machine["run"]["hosts"], machine["earlier"]["hosts"]), (["N1.east", "n1.west", "n2.east"], ["n2"]))

    def test_a_retest_with_a_device_fewer_is_no_repair(self):
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(self.simulate(3, devices=4))]
        retest = self.save("retest.json", self.simulate(1, devices=3)[0], "n1", day=2)
        for earlier in (files, files[1:2]):
            self.merge(*earlier, retest, status=1)
            self.assertEqual(failures(self.verdict, "host", "value", "limit"), {("few_devices", "n1", 3, 4)})

    def test_gpus_of_one_host_that_ran_apart_draw_a_note(self):
        files = [self.save(f"{day}.json", run, "n", day) for day, run in enumerate(self.simulate(2), 1)]
        self.merge(*files)
        self.assertNotIn("untested_device", notes(self.verdict))
        self.write("2.json", (self.folder / "2.json").read_text().replace("GPU-n-0", "GPU-n-1"))
        self.merge(*files)
        self.assertIn(("untested_device", "n", "GPU-n-0"), notes(self.verdict, "host", "device"))

    def test_only_hosts_that_no_part_has_are_missing(self):
        for host, run in zip(("n1", "n2", "n3"), self.simulate(3)):
            self.save(f"{host}.json", run, host, change=expecting("n1", "n2", "n3"))
        self.assertEqual(self.merge("n1.json", "n3.json", status=1)["summary"]["machine"]["missing_hosts"], ["n2"])
        self.assertEqual(failures(self.verdict, "host"), {("missing_host", "n2")})
        self.assertEqual(self.merge("machine.json", "n2.json")["summary"]["acceptance"], "passed")

    def test_a_killed_part_fails_the_machine_until_its_host_is_run_again(self):
        deck = self.deck(*SMALL)
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        host = killed["run"]["hosts"][0]
        shutil.copy(self.folder / "out.json", self.folder / "killed.json")
        whole = self.run_deck(deck, "--no-ceiling", "--resume")
        self.write("other.json", json.dumps(renamed(whole, "other")))
        self.assertFalse(self.merge("killed.json", status=1)["summary"]["complete"])
        machine = self.merge("killed.json", "other.json", status=1)
        self.assertEqual([machine["summary"][key] for key in ("complete", "bad_hosts")], [False, [host]])
        self.assertEqual(failures(self.verdict, "host"), {("lost", host), ("incomplete", None)})
        machine["run"].update(stopped_early=False, lost_ranks=[])
        self.assertIn("its part was stopped early", self.minimove("audit", self.write("edited.json", json.dumps(machine)), status=1))
        self.merge("machine.json", "out.json")
        self.assertIn(("resumed", 1, 3), notes(self.verdict, "value", "limit"))
        self.merge("killed.json", output="alone.json", status=1)
        self.assert_refused(deck, "merged parts", flags=["--json", "alone.json", "--resume"])

    def test_other_decks_overrides_inputs_and_durations_are_refused(self):
        matrix = "%%MatrixMarket matrix array real general\n1 1\n"
        self.write("a.mtx", matrix + "2\n")
        deck = self.deck("name: a, function: swap, n: 9", "name: b, function: hybmv, matrix: {file: a.mtx}")
        self.minimove("run", deck, "--no-ceiling", "--json", "first.json")
        for flags, cause in ((["--filter", "swap"], "another deck"), (["--set", "max_noise=50%"], "floors or allowances differ"),
                             (["--duration", "0.01"], "its --duration is 0.01 s, against 0 s"), ([], "other contents")):
            self.write("a.mtx", matrix + ("2\n" if flags else "3\n"))
            self.run_deck(deck, "--no-ceiling", *flags)
            printed = self.minimove("merge", "first.json", "out.json", "--json", "machine.json", status=2)
            self.assertIn("out.json: cannot be merged with first.json", printed)
            self.assertIn(cause, printed)
        self.assertFalse((self.folder / "machine.json").exists())

    def test_other_builds_and_sizes_draw_a_note(self):
        runs = self.simulate(3)
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(runs)]
        self.merge(*files)
        self.assertEqual(notes(self.verdict), {"merged"})
        self.save("2.json", runs[2], "n2", change=lambda run: run["system"].update(commit="abc"))
        self.merge(*files)
        self.assertIn(("setups_differ", "n2"), notes(self.verdict, "host"))

        def halve(run):
            run["system"]["device"]["memory_bytes"] //= 2
            swap = run["results"][0]
            swap["params"]["n"] //= 2
            for key in ("bytes", "gbytes_per_s", "working_set_bytes", "cache_multiple", "least_bytes", "moved_bytes",
                        "share_of_ceiling"):
                swap[key] /= 2
        self.save("2.json", runs[2], "n2", change=halve)
        self.merge(*files, status=1)
        self.assertIn(("sizes_differ", "swap", 1.6e9, 3.2e9), notes(self.verdict, "case", "value", "limit"))

    def test_edited_and_absent_files_are_refused(self):
        run, retest = self.simulate(2, cases=CASES[:1])
        good = self.save("good.json", run, "n1")
        edited = self.save("edited.json", run, "n2", change=lambda run: run["results"][0].update(gbytes_per_s=1e4))
        self.assertIn("edited.json: it fails the audit", self.minimove("merge", good, edited, "--json", "m.json", status=2))
        self.assertIn("absent.json: cannot be opened", self.minimove("merge", good, "absent.json", "--json", "m.json", status=2))
        machine = self.merge(good, self.save("retest.json", retest, "n1", day=2))
        machine["earlier_results"][0].update(gbytes_per_s=1)
        self.assertEqual(failures(self.findings(self.write("edited.json", json.dumps(machine)), status=1)), {"edited"})
        self.assertIn("earlier result 0", self.printed)


if __name__ == "__main__":
    unittest.main()
