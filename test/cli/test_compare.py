"""`compare`: its calls on the rates, and all else that keeps it from passing a run."""
import re
import unittest

from job_array import SLOW, JobArrayTest
from simulated import CASES, DEFAULTS, SimulatedTest
from support import ROOT


class Compare(SimulatedTest):
    def setUp(self):
        super().setUp()
        self.run_file = self.measured()
        self.simulate("old.json", self.run_file, 100)

    def compare(self, fresh, *flags, status=1):
        return self.minimove("compare", "old.json", fresh, *flags, status=status)

    def test_the_tolerance_decides_what_is_slower(self):
        fresh = self.simulate("new.json", self.run_file, 100, swap=90)
        self.assertRegex(self.compare(fresh), "(?s)2 slower, 4 the same.*Score ratio, tuned: 0.949.*Verdict: fail\n  - declined: swap")
        self.assertRegex(self.compare(fresh, "--tolerance", "15", status=0), "(?s)6 the same.*Verdict: pass")

    def test_a_fall_that_is_too_noisy_to_tell_fails_only_a_run_with_terms(self):
        for keys, status, line in (("", 0, "Note"), (", floor: 1e-9", 1, "  -")):
            run = self.measured("name: swap, function: swap, n: 999" + keys, status=0)
            self.simulate("old.json", run, 100)
            run = self.read(self.simulate("new.json", run, 90))
            for result in run["results"]:
                result["seconds"]["samples"] = [result["seconds"]["median"] * step for step in (0.5, 0.7, 1, 1.3, 1.5)]
            self.assertRegex(self.compare(self.settle("new.json", run), status=status), f"\n{line}:? maybe_declined: swap")

    def test_an_edited_rate_or_weight_is_refused(self):
        for change in (lambda run: run["results"][0].update(gbytes_per_s=900), lambda run: run["deck"]["cases"][0].update(weight=9)):
            self.assertIn("edited.json: it fails the audit", self.compare(self.edit("old.json", change), status=2))

    def test_a_killed_or_invalid_run_fails_on_either_side(self):
        self.assertIn("- cache_sized: ", self.compare("out.json", "--tolerance", "100"))
        self.assertIn("- bad_reference: ", self.minimove("compare", "out.json", "old.json", status=1))
        released = ROOT / "test/released/1.json"
        self.assertRegex(self.minimove("compare", released, released, status=1), "(?s)Score ratio, tuned: 1.000.*- bad_reference: ")
        self.measured("name: a, function: swap, n: 9", "name: b, function: swap, n: 9", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assertIn("- incomplete: ", self.minimove("compare", "out.json", "out.json", "--tolerance", "100", status=1))

    def test_another_deck_fails_and_has_no_score_ratio(self):
        for cases, cause in ((CASES[:2], "it lacks spmv"), ((*CASES, "name: more, function: swap, n: 99"), "it adds more"),
                             ((CASES[0].replace("999", "998"), *CASES[1:]), "it lacks copy"),
                             ((CASES[0].replace("weight: 1", "weight: 5"), *CASES[1:]), "it gives another weight to copy")):
            printed = self.compare(self.simulate("new.json", self.measured(*cases), 100))
            self.assertRegex(printed, "- other_deck: .*" + cause)
            self.assertNotIn("Score ratio", printed)

    def test_floors_and_sample_counts_may_differ(self):
        fresh = self.simulate("new.json", self.measured(defaults=DEFAULTS.replace("iters: 5", "iters: 6") + ", floor: 1e-9"), 100)
        self.assertIn("6 the same", self.compare(fresh, status=0))


class Machines(JobArrayTest):
    def setUp(self):
        super().setUp()
        self.runs = self.simulate(8, devices=4)
        self.machine("old.json", n1=self.runs[1], n2=self.runs[2])

    def machine(self, name, status=0, domain="", **runs):
        self.merge(*(self.save(f"{host}.json", run, host) for host, run in runs.items()), output=name, status=status)
        return self.write(name, re.sub(r'"(n\d)"', lambda host: f'"{host[1].upper()}{domain}"' if domain else host[0],
                                       (self.folder / name).read_text()))

    def test_a_vanished_host_or_device_fails_and_a_new_one_does_not(self):
        for device, status, runs in (("GPU-n2-0", 0, {}), ("GPU-n2-3", 1, {"n2": self.simulate(3, devices=3)[2]})):
            fresh = self.machine("new.json", status, n1=self.runs[1], **runs)
            self.assertRegex(self.minimove("compare", "old.json", fresh, status=1), f"- vanished: .*{device}.*\nBad hosts: n2\n")
        self.minimove("compare", "old.json", self.machine("new.json", n1=self.runs[1], n2=self.runs[2], n3=self.runs[3]))

    def test_one_slower_device_fails_however_its_host_is_spelled(self):
        self.machine("new.json", 1, n1=self.runs[1], n2=self.runs[SLOW])
        for domain in ("", ".example.org"):
            old = self.machine("old.json", 0, domain, n1=self.runs[1], n2=self.runs[2])
            self.assertRegex(self.minimove("compare", old, "new.json", "--tolerance", "10", status=1), "- declined: .*GPU-n2-0")


if __name__ == "__main__":
    unittest.main()
