"""Result files of version 1 with many ranks. Their summary is worked out here, by that version's rules."""
import json
import random
import unittest

from support import ROOT, DriverTest


def at_speed(record, speed):
    seconds = record["seconds"]
    times = {key: seconds[key] / speed for key in ("median", "min", "max", "mean")}
    return {**record, "seconds": {**seconds, **times, "samples": [sample / speed for sample in seconds["samples"]]},
            **{key: record[key] * speed for key in ("gbytes_per_s", "share_of_ceiling")}}


class FirstVersion(DriverTest):
    def machine(self, speeds, hosts=None, changes=()):
        """Writes old.json, of one transfer from the released file. Returns the hosts that version 1 calls slow."""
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

        rates = [result["gbytes_per_s"] for result in run["results"]]
        count, mean, middle = len(rates), sum(rates) / len(rates), sorted(rates)[len(rates) // 2]
        spread = (max(rates) - min(rates)) / mean
        slow, fast = ([rank for rank in range(count) if spread > 0.05 and sign * (rates[rank] - middle) > 0.025 * mean]
                      for sign in (-1, 1))
        named = ", ".join(f"rank {rank} on {hosts[rank]} (cpus 0-1)" for rank in slow[:4])
        reason = (f"set_get_vector (f64_r, tuned, n=1000 ldd=3 pinned) spreads by {100 * spread:.3g}% of its mean, over 5%: "
                  f"slow on {named}" + (f" and {len(slow) - 4} more" if len(slow) > 4 else ""))
        row = {"case": 0, "name": "set_get_vector", "ranks": count, "min": min(rates), "mean": mean, "max": max(rates),
               "spread": spread, "within_limit": not slow, "slow_ranks": slow, "fast_ranks": fast}
        run["summary"].update(
            total=count, passed=count, skipped=0, verdict=None, score={}, reasons=[], ratios=[], exit_status=1 if slow else 0,
            acceptance="failed" if slow else "passed", acceptance_reasons=[reason] if slow else [],
            machine={"ranks": count, "hosts": len(set(hosts)), "failed": [], "lost": [], "missing_hosts": [], "shared_devices": [],
                     "slow": [{"rank": rank, "host": hosts[rank], "device": "cpus 0-1"} for rank in slow], "cases": [row]})
        self.write("old.json", json.dumps(run))
        return [hosts[rank] for rank in slow]

    def bad_hosts(self, *flags, status=0):
        self.printed = self.minimove("audit", "old.json", "--bad-hosts", "bad.txt", *flags, status=status)
        self.assertIn("Audit: consistent", self.printed)
        return (self.folder / "bad.txt").read_text().split()

    def test_a_thousand_healthy_nodes_keep_their_verdict_and_meet_a_contract(self):
        scatter = random.Random(1)
        speeds = [scatter.gauss(1, 0.01) for _ in range(1000)]
        named = self.machine(speeds)
        self.assertEqual(self.bad_hosts(), named)
        self.assertRegex(self.printed, r"(?s)Remark: a file of version 1 is judged by its spread.*Acceptance: failed")
        self.assertEqual(self.bad_hosts("--contract", self.write("c.yaml", "{}")), [])
        speeds[17] *= 0.9
        self.machine(speeds)
        self.assertEqual(self.bad_hosts("--contract", "c.yaml", status=1), ["n0017"])

    def test_a_short_host_is_listed_but_fails_only_a_contract(self):
        self.machine([1] * 5, hosts=list("aabbc"))
        self.assertEqual(self.bad_hosts(), ["c"])
        self.assertIn("Acceptance: passed", self.printed)
        self.assertEqual(self.bad_hosts("--contract", self.write("c.yaml", "{}"), status=1), ["c"])

    def test_a_changed_deck_does_not_read_as_passed(self):
        self.machine([1, 1], changes=["--filter get"])
        self.bad_hosts()
        self.assertRegex(self.printed, r"Acceptance: provisional\n  - .* --filter get\n")


if __name__ == "__main__":
    unittest.main()
