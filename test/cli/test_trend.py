"""minimove trend: each device through many runs."""
import json
import random
import unittest

from job_array import CASES, SLOW, JobArrayTest, at_speed
from support import ROOT, failures, notes


class Trend(JobArrayTest):
    def trend(self, *files, status=0):
        """Returns each device's state."""
        self.printed = self.minimove("trend", *files, "--json", "trend.json", status=status)
        self.history = self.read("trend.json")
        return {device["device"]: device["state"] for device in self.history["devices"]}

    def series(self, run, *speeds):
        return [self.save(f"{day}.json", run, "n", day, at_speed(speed)) for day, speed in enumerate(speeds, 1)]

    def test_a_decline_is_named_whether_sudden_or_slow_and_in_any_order_of_files(self):
        run, = self.simulate(1)
        for speeds, state in (((1, 0.97), "steady"), ((1, 0.9), "declined"), ((0.8, 1), "steady"), ((1, 0.7, 1), "steady"),
                              ((1, 1, 1.3, 1), "steady"), ((1, 1) + (0.85,) * 12, "declined"), ((1.2,) + (1,) * 6, "steady"),
                              ((1, 0.98, 0.96, 0.94, 0.92, 0.9), "declined"), ((1, 0.94, 1.01, 0.95, 1.02, 0.93), "steady"),
                              ((1, 0.97, 0.94, 0.91, 0.88), "declined")):
            files = self.series(run, *speeds)
            self.assertEqual(self.trend(*reversed(files), status=int(state == "declined")), {"GPU-n-0": state}, speeds)
            for point, speed in zip(self.history["devices"][0]["points"], speeds):
                self.assertAlmostEqual(point["relative"], speed / speeds[0])
        self.assertEqual(failures(self.history, "host", "case"), {("declined", "n", "swap"), ("declined", "n", "spmv")})
        self.assertAlmostEqual(self.history["findings"][0]["value"] / self.history["findings"][0]["standard"], 0.88 / 0.985)
        self.assertEqual([self.history[key] for key in ("trend_version", "verdict", "bad_hosts")], [2, "fail", ["n"]])
        self.assertEqual((self.history["inputs"], [run["file"] for run in self.history["runs"]]), (files[::-1], files))
        self.trend(*files, "--tolerance", "15%")

    def test_a_machine_that_scatters_from_run_to_run_has_only_its_slow_device_named(self):
        run, = self.simulate(1, cases=CASES[:1])
        scatter = random.Random(1)
        files = [self.save(f"{host}-{day}.json", run, f"n{host}", day,
                           at_speed(0.85 if (host, day) == (5, 2) else scatter.gauss(1, 0.02)))
                 for host in range(100) for day in (1, 2)]
        self.trend(*files, status=1)
        self.assertEqual(self.history["declined"], [{"host": "n5", "device": "GPU-n5-0"}])

    def test_devices_are_followed_through_merged_files(self):
        runs = self.simulate(8, devices=2)
        before = [self.save(f"a{host}.json", runs[host], f"n{host}") for host in range(5)]
        self.write("b2.json", (self.folder / self.save("b2.json", runs[2], "n2", 2)).read_text().replace("GPU-n2-1", "GPU-spare"))
        after = [self.save("b0.json", runs[0], "n0", 2), self.save("b1.json", runs[SLOW], "n1", 2), "b2.json",
                 self.save("b3.json", self.simulate(4)[3], "n3", 2)]
        self.merge(*before, output="before.json")
        self.merge(*after, output="after.json", status=1)
        for files in (["after.json", "before.json"], before + after, before + after + ["before.json", "after.json"]):
            states = {device: state for device, state in self.trend(*files, status=1).items() if state != "steady"}
            self.assertEqual(states, {"GPU-n1-0": "declined", "GPU-n2-1": "replaced", "GPU-spare": "new", "GPU-n3-1": "vanished",
                                      "GPU-n4-0": "vanished", "GPU-n4-1": "vanished"})
            self.assertEqual(len(self.history["devices"][0]["points"]), 2)
        self.assertEqual(self.history["replaced"], [{"host": "n2", "device": "GPU-n2-1"}])
        self.assertIn("its place was taken by GPU-spare", self.printed)

    def test_a_host_that_joins_or_returns_at_the_start_of_a_round_has_not_vanished(self):
        run, = self.simulate(1)
        days = {1: ("a", "b", "back", "gone"), 2: ("a", "b", "gone"), 3: ("added", "back", "a", "b")}
        files = [self.save(f"{host}-{day}.json", run, host, day, lambda run: run["run"].update(started=f"2030-01-0{day}T00:0{at}:00Z"))
                 for day, hosts in days.items() for at, host in enumerate(hosts)]
        self.assertEqual(self.trend(*sorted(files), status=1), {"GPU-a-0": "steady", "GPU-b-0": "steady", "GPU-back-0": "steady",
                                                                "GPU-gone-0": "vanished", "GPU-added-0": "new"})

    def test_a_cpu_is_known_by_its_serial_number_and_not_by_its_binding(self):
        run, = self.simulate(1)
        files = [self.save(f"{day}.json", run, "n", day, lambda run: run["system"]["device"].update(id=cpus, serial=serial))
                 for day, (cpus, serial) in enumerate((("cpus 0-3", "A"), ("cpus 4-7", ""), ("cpus 0-3", "B")), 1)]
        self.assertEqual(self.trend(*files[:2]), {"cpus 4-7": "steady"})
        self.assertEqual(self.trend(*files), {"cpus 4-7": "replaced", "cpus 0-3": "new"})
        self.assertIn("the serial number was A, and is now B", self.printed)

    def test_a_wrong_or_killed_last_run_is_not_steady(self):
        deck = self.deck("name: a, function: swap, n: 99", "name: b, function: swap, n: 99")
        self.minimove("run", deck, "--no-ceiling", "--json", "good.json")
        for fault, status, state in (("kill", -9, "unfinished"), ("nothing", 1, "failed")):
            self.run_deck(deck, "--no-ceiling", status=status, env={"FAULT": fault, "FAULT_CASE": "b"})
            self.assertEqual(list(self.trend("good.json", "out.json", status=1).values()), [state])

    def test_a_failure_holds_until_its_host_runs_again(self):
        run, = self.simulate(1, cases=CASES[:1], defaults="variant: tuned, floor: 400")
        files = self.series(run, 0.5, 1)
        other = self.save("other.json", run, "other", 2)
        self.assertEqual(self.trend(files[0], other, status=1), {"GPU-n-0": "slow", "GPU-other-0": "new"})
        self.assertEqual(self.trend(*files), {"GPU-n-0": "steady"})

    def test_a_file_of_version_1_is_followed_and_judged(self):
        released = ROOT / "test/released/1.json"
        run = json.loads(released.read_text())
        run["run"]["started"] = "2099-01-01T00:00:00Z"
        self.trend(released, self.write("later.json", json.dumps(run)), status=1)
        self.assertEqual([point["relative"] for point in self.history["devices"][0]["points"]], [1, 1])
        self.assertEqual(failures(self.history), failures(self.findings(released, status=1)))

    def test_one_file_shows_no_trend_and_edited_or_unrelated_ones_are_refused(self):
        released = ROOT / "test/released/3.json"
        run = json.loads(released.read_text())
        self.trend(released)
        self.assertEqual([device["state"] for device in self.history["devices"]], ["new", "new"])
        self.assertIn("not_followed", notes(self.history))
        self.assertIn("is an input", self.minimove("trend", "later.json", "--json", self.write("later.json", json.dumps(run)), status=2))
        other = self.save("other.json", self.simulate(1)[0], "n")
        self.assertIn("other.json: it has no case in common", self.minimove("trend", released, other, status=2))
        run["results"][0]["gbytes_per_s"] *= 2
        self.assertIn("fails the audit", self.minimove("trend", released, self.write("later.json", json.dumps(run)), status=2))


if __name__ == "__main__":
    unittest.main()
