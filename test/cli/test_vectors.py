"""Products of several vectors in decks, and the strongest peers."""
import unittest

from support import DriverTest

GRID = "function: hybmv, matrix: {kind: stencil5, grid: 10}"
EVERYONE = "variant: [baseline, tuned, kokkos-kernels, vendor]"


class Vectors(DriverTest):
    def test_every_variant_is_verified_in_both_layouts(self):
        case = f"function: hybmv, matrix: {{kind: uniform, rows: 300, cols: 170, per_row: 9}}, vectors: [2, 7], {EVERYONE}"
        run = self.run_deck(self.deck(f"{case}, layout: [right, left], trans: [N, C], precision: [d, c], beta: [0, 0.5]"), "--no-ceiling")
        for result in run["results"]:
            peer = result["variant"] in ("kokkos-kernels", "vendor")
            self.assertIn(result["status"], ("passed", "skipped") if peer else ("passed",))

    def test_the_matrix_counts_once_and_the_vectors_each(self):
        run = self.run_deck(self.deck(f"{GRID}, vectors: [1, 8], beta: 1", defaults="iters: 2"), "--no-ceiling")
        self.assertEqual([result["bytes"] for result in run["results"]], [460 * 12 + vectors * 3 * 100 * 8 for vectors in (1, 8)])
        self.assertEqual([result["params"].get("vectors") for result in run["results"]], [None, 8])
        self.findings("out.json")

    def test_what_needs_one_vector_or_several_is_refused(self):
        self.assert_refused(self.deck(f"{GRID}, layout: left"), "deck.yaml:3", "needs 'vectors'")
        self.assert_refused(self.deck(f"{GRID}, vectors: 0"), "deck.yaml:3", "vectors")
        for key in ("save: y.mtx", "distributed: true"):
            self.assert_refused(self.deck(f"{GRID}, vectors: 2, {key}"), "deck.yaml:3", "several vectors")

    def test_peers_get_dense_blocks_as_bsr(self):
        mesh = f"function: hybmv, matrix: {{kind: mesh, rows: 300, unknowns: [1, 3]}}, {EVERYONE}"
        run = self.run_deck(self.deck(mesh, f"{mesh}, vectors: 4, layout: [right, left]", defaults="iters: 2"), "--no-ceiling")
        tried = [(result["params"]["matrix"]["unknowns"], "BSR 3x3" in str(result.get("candidates"))) for result in run["results"]]
        self.assertNotIn((1, True), tried)
        if run["system"]["kokkos"] < "4" and "oneMKL" not in run["system"]["peers"] or not run["system"]["peers"]:
            self.skipTest("no peer of this build takes BSR")
        self.assertIn((3, True), tried)


if __name__ == "__main__":
    unittest.main()
