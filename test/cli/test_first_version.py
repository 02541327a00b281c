"""Result files of version 1 with many ranks. They are judged by today's rules, whatever their own summary says."""
import json
import random
import unittest

from support import ROOT, DriverTest, failures, notes


def at_speed(record, speed):
    seconds = record["seconds"]
    times = {key: seconds[key] / speed for key in ("median", "min", "max", "mean")}
    return {**record, "seconds": {**seconds, **times, "samples": [sample / speed for sample in seconds["samples"]]},
            **{key: record[key] * speed for key in ("gbytes_per_s", "share_of_ceiling")}}


class FirstVersion(DriverTest):
    def machine(self, speeds, hosts=None, changes=(), accepted=True):
        """Writes old.json, of one transfer from the released file."""
        run = self.read(ROOT / "test/released/1.json")
        hosts = hosts or [f"n{rank:04}" for rank in range(len(speeds))]
        deck = self.deck("function: set_get_vector, n: 1e3, ldd: 3, host_memory: pinned", defaults="iters: 5")
        run["deck"].update(cases=run["deck"]["cases"][2:3], scored=False, changes=list(changes),
                           sha256=self.minimove("run", deck, "--dry-run").split()[-1])
        run["run"]["hosts"] = hosts
        run["systems"] = [{**run["system"], "host": host, "cpu": {**run["system"]["cpu"], "binding": str(rank)}}
                          for rank, host in enumerate(hosts)]
        run["system"] = run["systems"][0]
        run["results"] = [{**at_speed(run["results"][2], speed), "case": 0, "rank": rank, "host": hosts[rank]}
                          for rank, speed in enumerate(speeds)]
        run["summary"].update(total=len(speeds), passed=len(speeds), skipped=0, verdict=None, score={}, reasons=[], ratios=[],
                              exit_status=0 if accepted else 1, acceptance="passed" if accepted else "failed")
        self.write("old.json", json.dumps(run))

    def judged(self, status=0):
        verdict = self.findings("old.json", status=status)
        self.assertIn("Audit: consistent", self.printed)
        return verdict

    def test_a_thousand_healthy_nodes_pass_though_that_version_failed_their_spread(self):
        scatter = random.Random(1)
        speeds = [scatter.gauss(1, 0.01) for _ in range(1000)]
        self.assertGreater(max(speeds) - min(speeds), 0.05)
        self.machine(speeds, accepted=False)
        self.assertIn("verdict_changed", notes(self.judged()))
        speeds[17] *= 0.8
        self.machine(speeds, accepted=False)
        self.assertEqual(failures(self.judged(1), "host"), {("slow", "n0017")})

    def test_a_short_host_fails_though_that_version_passed_it(self):
        self.machine([1] * 5, hosts=list("aabbc"))
        verdict = self.judged(1)
        self.assertEqual(failures(verdict, "host"), {("few_devices", "c")})
        self.assertIn("verdict_changed", notes(verdict))

    def test_a_changed_deck_does_not_read_as_passed(self):
        self.machine([1, 1], changes=["--filter get"])
        self.assertEqual(self.judged()["summary"]["acceptance"], "provisional")
        self.assertIn("changed_deck", failures(self.findings("old.json", "--contract", self.write("c.yaml", "ecc: on"), status=1)))


if __name__ == "__main__":
    unittest.main()
