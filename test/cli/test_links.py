"""exchange on real ranks. Where a speed matters every call sleeps, so that it is the test's choice."""
import csv
import json
import socket
import unittest

from support import DriverTest, failures, needs_matplotlib, needs_mpi

HOST = socket.gethostname()
PACED = "iters: 5, cold_iters: 0"


@needs_mpi
class Links(DriverTest):
    def paced(self, ranks=4, status=0, keys="", flags=(), **fault):
        deck = self.deck("function: exchange, n: 1000, pairs: all" + keys, defaults=PACED)
        return self.run_on_ranks(ranks, deck, *flags, status=status, PACE_MS="30", **fault)

    def slow(self, run):
        links = run["summary"]["machine"]["links"][0]
        return [link["ranks"] for link in links["slow_links"]], links["slow_ranks"], links["slow_hosts"]

    def test_every_route_and_stride_arrives_bit_for_bit(self):
        # 70001 doubles are three chunks, of which the last is short.
        deck = self.deck("function: exchange, n: [1, 70001], incx: [1, 2], incy: [1, 3], route: [direct, staged], pairs: all",
                         "function: exchange, n: 70001, incx: 3, precision: [s, c, z], variant: [baseline, tuned], repeat: 2")
        run = self.run_on_ranks(3, deck)
        self.assertEqual(self.statuses(run), ["passed"] * 66)
        self.assertEqual({(r["params"]["route"], r["algorithm"]) for r in run["results"] if "route" in r["params"]},
                         {("direct", "direct to MPI"), ("staged", "staged in pinned memory")})

    def test_each_link_has_its_rate_at_both_ends(self):
        run = self.paced()
        links = {(r["rank"], link["peer"]): link for r in run["results"] for link in r["links"]}
        self.assertEqual(sorted(links), [(a, b) for a in range(4) for b in range(4) if a != b])
        for (a, b), link in links.items():
            self.assertEqual(link["seconds"], links[b, a]["seconds"])
            self.assertAlmostEqual(link["gbytes_per_s"] * link["seconds"] * 1e9, 2 * 8 * 1000)
        self.assertEqual((self.slow(run), run["summary"]["acceptance"]), (([], [], []), "passed"))

        run["results"][0]["links"].pop()
        self.write("out.json", json.dumps(run))
        self.assertIn("edited", failures(self.findings("out.json", status=1)))
        self.assertIn("links does not have the partners", self.printed)

    @needs_matplotlib
    def test_a_slow_link_alone_is_named_and_drawn(self):
        run = self.paced(status=1, flags=("--csv", "out.csv"), FAULT="slow_link")
        with open(self.folder / "out.csv", encoding="utf-8-sig") as table:
            self.assertEqual([row["slowest_peer"] for row in csv.DictReader(table)][::2], ["2", "0"])
        self.assertEqual((self.slow(run), run["summary"]["machine"]["slow"]), (([[0, 2]], [], []), []))
        self.assertIn(f"between rank 0 on {HOST} and rank 2 on {HOST}", self.printed)
        self.assertEqual(failures(self.findings("out.json", status=1), "host"), {("slow_link", HOST)})
        self.assertRegex(self.report("out.json", status=1), rf"(?s)<h3>Links</h3>.*rank 0 on {HOST} to rank 2 on {HOST}.*<image")

    def test_a_rank_whose_links_are_all_slow_is_named_in_their_place(self):
        self.assertEqual(self.slow(self.paced(status=1, FAULT="slow_links")), ([], [2], []))
        self.assertEqual(failures(self.findings("out.json", status=1), "rank"), {("slow_rank_links", 2)})

    def test_a_floor_holds_for_each_link(self):
        self.assertEqual(self.slow(self.paced(2, status=1, keys=", floor: 1")), ([[0, 1]], [], []))

    def test_a_wrong_bit_fails_its_rank_and_no_other(self):
        for fault in ("last", "gap", "guard"):
            run = self.run_on_ranks(3, self.deck("function: exchange, n: 100, incy: 2"), status=1, FAULT=fault, FAULT_RANK="1")
            self.assertEqual([(r["status"], r.get("ended_by")) for r in run["results"]], [("skipped", 1), ("failed", None), ("skipped", 1)])
            self.assertRegex(run["results"][1]["reason"], r"^with rank [02] on .*: y\[")
            self.assertEqual(failures(self.findings("out.json", status=1), "rank"), {("wrong_result", 1), ("cut_short", None)})


@needs_mpi
class NoHang(DriverTest):
    """The second of four cases is spoilt on one of three ranks."""

    def launch(self, fault, rank=1, status=1, timeout=60, spoilt="function: exchange, n: 1e6"):
        product = "function: hybmv, distributed: true, matrix: {kind: stencil7, grid: 9}"
        deck = self.deck(f"name: a, {product}", f"name: b, {spoilt}", f"name: c, {product}", "name: d, function: swap, n: 9",
                         defaults=f"{PACED}, max_below_median: 99%")
        run = self.run_on_ranks(3, deck, "--timeout", timeout, status=status, FAULT=fault, FAULT_RANK=str(rank), FAULT_CASE="b")
        self.by_case = {name: [r["status"] for r in run["results"] if r["name"] == name] for name in "abcd"}
        self.assertEqual(self.by_case["a"], ["passed"] * 3)
        return run

    def named(self, run):
        return {kind: [entry["rank"] for entry in run["summary"]["machine"][kind]] for kind in ("failed", "lost")}

    def test_a_failure_or_a_lack_of_memory_ends_that_case_alone(self):
        for fault, status in (("late_error", "failed"), ("memory", "skipped")):
            for spoilt in ("function: exchange, n: 1e6", "function: hybmv, distributed: true, matrix: {kind: uniform, rows: 30000}"):
                run = self.launch(fault, spoilt=spoilt)
                self.assertEqual([self.by_case[name] for name in "bcd"], [["skipped", status, "skipped"], ["passed"] * 3, ["passed"] * 3])
                self.assertEqual(self.named(run), {"failed": [1], "lost": []})
                self.assertIn(f"rank 1 on {HOST} ended it: ", run["results"][3]["reason"])

    def test_a_rank_that_stops_is_the_only_one_named(self):
        for fault, rank in (("stop", 2), ("late_hang", 0)):
            run = self.launch(fault, rank, timeout=5)
            self.assertEqual([self.by_case[name] for name in "bcd"], [["skipped"] * 2, ["skipped"] * 2, ["passed"] * 2])
            self.assertEqual(self.named(run), {"failed": [], "lost": [rank]})

    def test_a_case_that_no_rank_can_hold_is_no_ranks_fault(self):
        deck = self.deck("function: exchange, n: 1e13", "function: exchange, n: 9, variant: vendor", "function: exchange, n: 9")
        run = self.run_on_ranks(3, deck)
        self.assertEqual(self.statuses(run), ["skipped"] * 6 + ["passed"] * 3)
        self.assertRegex(self.printed, "not_run: exchange .*: does not fit in memory")
        self.assertEqual((run["summary"]["codes"]["not_run"], run["summary"]["bad_hosts"]), (1, []))


class OneRank(DriverTest):
    def test_an_exchange_is_skipped(self):
        run = self.run_deck(self.deck("function: exchange, n: 9"), "--no-ceiling", status=3)
        self.assertIn("needs two ranks", run["results"][0]["reason"])

    def test_bad_keys_are_refused(self):
        for keys, text in (("n: 0", "'n' is 0"), ("n: 9, incx: -1", "incx"), ("n: 9, pairs: nodes", "node"),
                           ("n: 9, weight: 1", "cannot be scored")):
            self.assert_refused(self.deck(f"function: exchange, {keys}"), "deck.yaml:3", text)

    def test_both_ways_at_once_counts_and_checks_both(self):
        deck = self.deck("function: duplex_vector, n: 1000, incy: 2, variant: [baseline, tuned]", defaults="iters: 2")
        self.assertEqual([(r["status"], r["bytes"]) for r in self.run_deck(deck, "--no-ceiling")["results"]], [("passed", 16000)] * 2)
        self.assertIn("to the device, y[1]", self.run_deck(deck, "--no-ceiling", status=1, env={"FAULT": "gap"})["results"][0]["reason"])
        self.assertIn("to the host, y[0]", self.run_deck(deck, "--no-ceiling", status=1, env={"FAULT": "second"})["results"][0]["reason"])


if __name__ == "__main__":
    unittest.main()
