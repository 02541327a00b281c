"""Fair comparisons: the peers' candidates, variants sampled in turn, a plan's payback, and the profiler's regions."""
import csv
import itertools
import json
import math
import unittest

from simulated import SimulatedTest
from support import BIN

SWAP = "function: swap, n: 100"
PRODUCT = "function: hybmv, matrix: {kind: stencil5, grid: 10}"
OURS = "variant: [baseline, tuned]"
ALL = "variant: [baseline, tuned, kokkos-kernels, vendor]"
IN_TURN = f"{OURS}, sampling: interleaved, iters: 6"
COPY = " on a transposed copy"


class ComparingTest(SimulatedTest):
    def results(self, *cases, defaults=IN_TURN, flags=(), **options):
        """Of a run whose file is consistent."""
        run = self.run_deck(self.deck(*cases, defaults=defaults), "--no-ceiling", *flags, **options)
        printed = self.printed
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json", status=1 if options.get("status") else 0))
        self.printed = printed
        return run["results"]

    def facts(self):
        self.results(SWAP, defaults="timing: false")
        return self.read()["system"]

    def peers_in(self, results):
        peers = [r for r in results if r["variant"] in ("kokkos-kernels", "vendor") and r["status"] != "skipped"]
        if not peers:
            self.skipTest("this build has no peer for a product")
        return peers


class Peers(ComparingTest):
    def test_each_algorithm_is_also_tried_on_a_transposed_copy(self):
        results = self.results("function: hybmv, matrix: {kind: uniform, rows: 300, cols: 70, per_row: 9}, trans: [N, T, C],"
                               " precision: [s, d, c, z], alpha: {re: 1, im: 2}, beta: [0, {re: 0.5, im: -1}]",
                               defaults=f"{ALL}, iters: 3, sampling: [auto, sequential]")
        plain = {}
        for peer in self.peers_in(results):
            self.assertEqual(peer["status"], "passed")
            medians = {tried["algorithm"]: tried["median"] for tried in peer["candidates"]}
            self.assertEqual(medians[peer["algorithm"]], min(medians.values()))
            copies = {name[:-len(COPY)] for name in medians if name.endswith(COPY)}
            if peer["params"]["trans"] == "N":
                self.assertEqual(copies, set())
                plain[peer["variant"]] = set(medians)
            else:
                self.assertEqual(copies, plain[peer["variant"]])
                self.assertLess(len(copies), len(medians))

    def test_onemkl_is_the_vendor_of_a_cpu(self):
        if "oneMKL" not in self.facts()["peers"]:
            self.skipTest("this build has no oneMKL")
        result, = self.results(PRODUCT, defaults="variant: vendor, iters: 2", env={"MKL_INTERFACE_LAYER": "ILP64"})
        self.assertEqual([tried["algorithm"] for tried in result["candidates"]], ["oneMKL CSR analysed", "oneMKL CSR plain"])

    def test_a_plan_pays_against_the_fastest_peer(self):
        for variants, sampling in itertools.product((ALL, "variant: [vendor, kokkos-kernels, tuned]"), ("auto", "sequential")):
            results = self.results(PRODUCT, defaults=f"{variants}, iters: 3, sampling: {sampling}", flags=["--csv", "out.csv"])
            peer = min(self.peers_in(results), key=lambda r: r["seconds"]["median"])
            self.assert_pays(results, peer["variant"], peer["seconds"]["median"])

    def test_a_plan_pays_against_the_baseline_where_no_peer_ran(self):
        results = self.results(PRODUCT, defaults="iters: 3", flags=["--csv", "out.csv"])
        self.assert_pays(results, "baseline", results[0]["plan"]["baseline_seconds"])

    def assert_pays(self, results, against, seconds):
        tuned, = (r for r in results if r["variant"] == "tuned")
        plan, saved = tuned["plan"], seconds - tuned["seconds"]["median"]
        products = math.ceil(plan["seconds"] / saved) if saved > 0 else None
        self.assertEqual([plan["pays_against"], plan["pays_against_seconds"], plan["pays_after_products"]], [against, seconds, products])
        words = f"{'never pays' if products is None else f'pays after {products}'} against {against}"
        self.assertIn(words, self.printed)
        self.assertIn(words, self.report("out.json"))
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as table:
            row, = (row for row in csv.DictReader(table) if row["variant"] == "tuned")
        self.assertEqual([row["pays_against"], json.loads(row["pays_after_products"] or "null")], [against, products])


class Turns(ComparingTest):
    def ways(self, results):
        return [(r.get("sampling"), r.get("sampling_reason")) for r in results]

    def test_the_deck_chooses_and_a_peer_makes_turns_the_default(self):
        for keys, expected in ((OURS, "sequential"), (ALL, "interleaved"), (ALL + ", sampling: sequential", "sequential"),
                               (OURS + ", sampling: interleaved", "interleaved")):
            for result in self.results(SWAP, defaults=keys + ", iters: 50")[:2]:
                self.assertEqual((result["sampling"], len(result["seconds"]["samples"])), (expected, 50))
                self.assertEqual(result["seconds"].get("turns"), 17 if expected == "interleaved" else None)
        self.assert_refused(self.deck(SWAP + ", sampling: shuffled"), "deck.yaml:3", "sampling 'shuffled'")

    def test_every_kind_of_case_takes_turns(self):
        results = self.results("function: [swap, set_get_vector, inverse_permutation, identity], n: 999",
                               "function: [hybmv, csr2hyb, hyb2csr], matrix: {kind: rmat, scale: 6}",
                               PRODUCT + ", launch: graph, beta: 3", "function: swap, n: 9, cache: cold, iters: 1")
        self.assertEqual(self.ways(results), [("interleaved", None)] * 18)

    def test_a_scored_case_is_sampled_alone(self):
        for key, status in (("weight: 1", 1), ("floor: {tuned: 1e-9}", 0)):
            self.assertEqual(self.ways(self.results(f"{SWAP}, {key}", status=status)),
                             [("sequential", "the case has a weight or a floor")] * 2)
            self.assertIn("not interleaved: the case has", self.printed)

    def test_a_variant_whose_rivals_are_skipped_is_sampled_alone(self):
        self.assertEqual(self.ways(self.results("function: identity, n: 9, variant: [tuned, vendor]")),
                         [("sequential", "no other variant ran"), (None, None)])

    def test_variants_that_do_not_fit_together_run_one_at_a_time(self):
        self.assertEqual(self.ways(self.results(PRODUCT, env={"FAULT": "crowded"})),
                         [("sequential", "the variants do not fit in memory together")] * 2)

    def test_a_variant_that_fails_costs_the_others_nothing(self):
        for fault, reason in (("last", "expected"), ("late_error", "planted error")):
            results = self.results(SWAP, status=1, env={"FAULT": fault, "FAULT_VARIANT": "tuned"})
            self.assertEqual([r["status"] for r in results], ["passed", "failed"])
            self.assertIn(reason, results[1]["reason"])
            self.assertEqual(len(results[0]["seconds"]["samples"]), 6)

    def test_y_stays_in_range_across_turns(self):
        results = self.results(PRODUCT + ", precision: s, beta: 4, calls_per_sample: 7, iters: 40", env={"FAULT": "finite"})
        self.assertEqual(self.ways(results), [("interleaved", None)] * 2)

    def test_a_signal_during_the_turns_loses_only_that_case(self):
        cases = [f"name: {name}, {SWAP}" for name in "abc"]
        first = self.results(*cases, status=143, env={"FAULT": "late_term", "FAULT_CASE": "b"})
        self.assertEqual([r["name"] for r in first], ["a", "a"])
        second = self.results(*cases, flags=["--resume"])
        self.assertEqual((second[:2], self.ways(second)), (first, [("interleaved", None)] * 6))

    def test_variants_that_took_turns_are_resumed_together(self):
        cases = [f"name: {name}, {SWAP}" for name in "abc"]
        self.results(*cases)
        run = self.read()
        del run["results"][-1]
        self.settle("out.json", run)
        self.results(*cases, flags=["--resume"])
        self.assertIn("Resuming: 4 of 6", self.printed)

    def test_a_soak_goes_on_without_a_variant_that_has_failed(self):
        results = self.results(SWAP, flags=["--duration", "0.01s"], status=1, env={"FAULT": "last", "FAULT_VARIANT": "baseline"})
        self.assertNotIn("soak", results[0]["reason"])
        self.assertGreaterEqual(results[1]["soak"]["passes"], 2)


class Regions(ComparingTest):
    def outermost(self, *cases, **options):
        tool = str(BIN / "libregion_tool.so")
        old = [int(part) for part in self.facts()["kokkos"].split(".")] < [3, 7]
        self.results(*cases, env={"KOKKOS_PROFILE_LIBRARY" if old else "KOKKOS_TOOLS_LIBS": tool}, **options)
        labels, depth = [], 0
        for line in self.printed.splitlines():
            if line.startswith("push ") and depth == 0:
                labels.append(line[5:])
            depth += line.startswith("push ") - (line == "pop")
        self.assertEqual(depth, 0)
        return labels

    def test_regions_name_the_case_the_variant_and_the_phase(self):
        phases = ["set-up", "plan", "verify", "timing", "without plan"]
        self.assertEqual(self.outermost("name: small, " + PRODUCT, defaults="iters: 2"),
                         [f"small (f64_r, stencil5(10)) / tuned / {phase}" for phase in phases])

    def test_they_show_that_the_variants_alternate(self):
        labels = [label.split(" / ", 1)[1] for label in self.outermost(SWAP)]
        self.assertEqual(labels, [f"{variant} / {phase}" for variant in ("baseline", "tuned") for phase in ("set-up", "plan", "verify")]
                         + ["baseline / timing", "tuned / timing"] * 6)


if __name__ == "__main__":
    unittest.main()
