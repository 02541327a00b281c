"""minimove merge: a job array's files, and their retests."""
import gzip
import json
import shutil
import statistics
import unittest
from importlib.util import find_spec

from job_array import CASES, SLOW, JobArrayTest
from support import ROOT

SCORED = "variant: [baseline, tuned], weight: 1"
SMALL = [f"name: {name}, function: swap, n: 100" for name in "abc"]


def rates(records, host):
    return [record["gbytes_per_s"] for record in records if record["host"] == host]


class Merge(JobArrayTest):
    def remarks(self, machine):
        return "\n".join(machine["summary"]["remarks"])

    def test_a_retest_replaces_a_slow_host_and_the_attempt_stays(self):
        runs = self.simulate(9, devices=2, defaults=SCORED)
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(runs[:8])]
        first = self.merge(*files, status=1)
        self.assertEqual(first["summary"]["machine"]["slow"], [{"rank": 14, "host": "n7", "device": "GPU-n7-0"}])
        self.assertEqual(first["summary"]["verdict"], "VALID")
        means = [statistics.mean(r["gbytes_per_s"] for run in runs[:8] for r in run["results"] if r["case"] == index)
                 for index in (1, 3)]
        self.assertAlmostEqual(first["summary"]["score"]["tuned"], statistics.geometric_mean(means), 6)

        retest = self.save("retest.json", runs[8], "n7", day=2)
        second = self.merge("machine.json", retest)
        self.assertEqual(self.read("machine.json.1"), first)
        self.assertEqual((second["summary"]["acceptance"], second["run"]["hosts"]), ("passed", first["run"]["hosts"]))
        self.assertEqual(rates(second["results"], "n7"), rates(runs[8]["results"], "simulated00008"))
        self.assertEqual(rates(second["earlier_results"], "n7"), rates(runs[SLOW]["results"], "simulated00007"))
        self.assertRegex(self.printed, r"an attempt of n7 was replaced: 7.json, .* its worst rate was (7|8)\d% of")
        self.assertEqual(self.merge(*files, retest, output="at-once.json"), second)
        self.assertEqual(self.merge(*files, "machine.json", retest, output="again.json"), second)
        self.minimove("compare", "machine.json", "again.json")
        self.assertIn("n7", self.report("machine.json"))

        third = self.merge("machine.json", "7.json", output="backwards.json", status=1)
        self.assertEqual(rates(third["earlier_results"], "n7"), rates(second["results"], "n7"))
        self.assertIn("an older attempt counts in place of a newer one", self.remarks(third))

    @unittest.skipUnless(find_spec("jsonschema"), "python3-jsonschema is not installed")
    def test_a_merged_file_meets_the_schema(self):
        import jsonschema
        files = [self.save(f"{number}.json", run, f"n{number % 2}") for number, run in enumerate(self.simulate(3))]
        jsonschema.validate(self.merge(*files), json.loads((ROOT / "docs/result.schema.json").read_text()))

    def test_a_host_is_one_host_however_it_is_spelled(self):
        runs = self.simulate(4)
        hosts = ("N1.east", "n1.west", "n2", "n2.east")
        machine = self.merge(*(self.save(f"{host}.json", run, host) for host, run in zip(hosts, runs)))
        self.assertEqual((machine["run"]["hosts"], machine["earlier"]["hosts"]), (["N1.east", "n1.west", "n2.east"], ["n2"]))

    def test_a_retest_with_a_device_fewer_is_no_repair(self):
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(self.simulate(3, devices=4))]
        machine = self.merge(*files, self.save("retest.json", self.simulate(1, devices=3)[0], "n1", day=2), status=1)
        self.assertEqual(machine["summary"]["bad_hosts"], ["n1"])
        self.assertIn("fewer ranks than one that it replaced: n1", self.remarks(machine))

    def test_gpus_of_one_host_that_ran_apart_draw_a_remark(self):
        files = [self.save(f"{number}.json", run, "n") for number, run in enumerate(self.simulate(2))]
        self.assertNotIn("GPUs", self.remarks(self.merge(*files)))
        self.write("1.json", (self.folder / "1.json").read_text().replace("GPU-n-0", "GPU-n-1"))
        self.assertIn("no verdict covers them: GPU-n-0 on n", self.remarks(self.merge(*files)))

    def test_only_hosts_that_no_part_has_are_missing(self):
        hosts = self.write("hosts.txt", "n[1-3]\n")
        run = self.run_deck(self.deck(*SMALL), "--no-ceiling", "--hosts", hosts, status=1)
        real = run["run"]["hosts"][0]
        for host in ("n1", "n2", "n3"):
            others = [name for name in ("n1", "n2", "n3") if name != host]
            text = json.dumps(run).replace(json.dumps(real), json.dumps(host)).replace("n1, n2, n3", ", ".join(others))
            part = json.loads(text)
            part["summary"]["machine"]["missing_hosts"] = part["summary"]["bad_hosts"] = others
            self.write(f"{host}.json", json.dumps(part))
        self.assertEqual(self.merge("n1.json", "n3.json", status=1)["summary"]["machine"]["missing_hosts"], ["n2"])
        self.assertEqual(self.merge("machine.json", "n2.json")["summary"]["acceptance"], "passed")

    def test_a_killed_part_fails_the_machine_until_its_host_is_run_again(self):
        deck = self.deck(*SMALL)
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        host = killed["run"]["hosts"][0]
        shutil.copy(self.folder / "out.json", self.folder / "killed.json")
        whole = self.run_deck(deck, "--no-ceiling", "--resume")
        self.write("other.json", json.dumps(whole).replace(json.dumps(host), '"other"'))
        self.assertFalse(self.merge("killed.json", status=3)["summary"]["complete"])
        machine = self.merge("killed.json", "other.json", status=1)
        self.assertEqual([machine["summary"][key] for key in ("complete", "bad_hosts")], [False, [host]])
        self.assertIn("killed.json, did not reach its end", self.printed)
        machine["run"].update(stopped_early=False, lost_ranks=[])
        self.assertIn("its part was stopped early", self.minimove("audit", self.write("edited.json", json.dumps(machine)), status=1))
        machine = self.merge("machine.json", "out.json")
        self.assertRegex(self.remarks(machine), r"resumed: .*out.json \(at \S+, with 1 of its 3 cases kept\)(.|\n)*did not finish")
        self.merge("out.json", output="alone.json")
        self.assert_refused(deck, "merged parts", flags=["--json", "alone.json", "--resume"])

    def test_other_decks_overrides_inputs_and_durations_are_refused(self):
        matrix = "%%MatrixMarket matrix array real general\n1 1\n"
        self.write("a.mtx", matrix + "2\n")
        deck = self.deck("name: a, function: swap, n: 9", "name: b, function: hybmv, matrix: {file: a.mtx}")
        self.minimove("run", deck, "--no-ceiling", "--json", "first.json")
        for flags, cause in ((["--filter", "swap"], "it lacks b (f64_r"), (["--set", "max_noise=50%"], "--set max_noise=50%"),
                             (["--duration", "0.01"], "its --duration is 0.01 s, against 0 s"), ([], "the input file 'a.mtx'")):
            self.write("a.mtx", matrix + ("2\n" if flags else "3\n"))
            self.run_deck(deck, "--no-ceiling", *flags)
            printed = self.minimove("merge", "first.json", "out.json", "--json", "machine.json", status=2)
            self.assertIn("out.json: cannot be merged with first.json", printed)
            self.assertIn(cause, printed)
        self.assertFalse((self.folder / "machine.json").exists())

    def test_other_builds_and_sizes_draw_a_remark(self):
        runs = self.simulate(3)
        files = [self.save(f"{number}.json", run, f"n{number}") for number, run in enumerate(runs)]
        self.assertNotRegex(self.remarks(self.merge(*files)), "differ")
        self.save("2.json", runs[2], "n2", change=lambda run: run["system"].update(commit="abc"))
        self.assertIn("differ in their commit: 'abc' on rank 2 on n2", self.remarks(self.merge(*files)))

        def halve(run):
            run["system"]["device"]["memory_bytes"] //= 2
            swap = run["results"][0]
            swap["params"]["n"] //= 2
            for key in ("bytes", "gbytes_per_s", "working_set_bytes", "cache_multiple", "least_bytes", "moved_bytes",
                        "share_of_ceiling"):
                swap[key] /= 2
        self.save("2.json", runs[2], "n2", change=halve)
        self.assertRegex(self.remarks(self.merge(*files, status=1)), r"different sizes: swap \(1.\d+ GiB on n2 to [23].\d+ GiB on n0\)")

    def test_released_files_are_merged_with_their_rates(self):
        released = json.loads((ROOT / "test/released/1.json").read_text())
        host = released["run"]["hosts"][0]
        self.write("other.json.gz", gzip.compress(json.dumps(released).replace(json.dumps(host), '"other"').encode()))
        machine = self.merge(ROOT / "test/released/1.json", "other.json.gz", status=1)
        self.assertEqual([machine["summary"][key] for key in ("verdict", "acceptance")], ["INVALID", "passed"])
        self.assertEqual([record for record in machine["results"] if record["rank"] == 0], released["results"])
        self.assertAlmostEqual(machine["summary"]["score"]["tuned"], released["summary"]["score"]["tuned"])
        self.assertEqual([part["schema_version"] for part in machine["run"]["parts"]], [1, 1])

    def test_edited_files_and_other_outputs_are_refused(self):
        run, retest = self.simulate(2, cases=CASES[:1])
        good = self.save("good.json", run, "n1")
        edited = self.save("edited.json", run, "n2", change=lambda run: run["results"][0].update(gbytes_per_s=1e4))
        self.assertIn("edited.json: it fails the audit", self.minimove("merge", good, edited, "--json", "m.json", status=2))
        self.assertIn("absent.json: cannot be opened", self.minimove("merge", good, "absent.json", "--json", "m.json", status=2))
        self.assertIn("will not be replaced", self.minimove("merge", good, "--json", "deck.yaml", status=2))
        machine = self.merge(good, self.save("retest.json", retest, "n1", day=2))
        for edit, finding in ((lambda file: file["earlier_results"][0].update(gbytes_per_s=1), "earlier result 0"),
                              (lambda file: [file.pop("earlier"), file.pop("earlier_results")], "summary.remarks")):
            edit(machine)
            self.assertIn(finding, self.minimove("audit", self.write("edited.json", json.dumps(machine)), status=1))


if __name__ == "__main__":
    unittest.main()
