"""Every function, type and variant through the whole driver."""
import unittest

from support import ROOT, SHARED, DriverTest, needs_shared_data, vector

EVERYTHING = "timing: false, precision: [s, d, c, z], variant: [baseline, tuned, gpu-32, gpu-64]"
SMALL = "%%MatrixMarket matrix coordinate complex general\n2 3 3\n1 1 1 2\n1 3 3 0\n2 2 0 -1\n"


class Cases(DriverTest):
    def assert_all_pass(self, run):
        """But for the lane count that a GPU does not have."""
        others = [r for r in run["results"] if r["status"] != "passed" and "lanes" not in r["reason"]]
        self.assertEqual(others, [])
        self.assertGreaterEqual(run["summary"]["passed"], len(run["results"]) * 3 // 4)

    def test_a_plan_that_has_scratch_memory_can_be_recorded(self):
        deck = self.deck("function: hybmv, matrix: {kind: band, rows: 40000, dense_rows: 1}, launch: graph",
                         defaults="timing: false, variant: tuned")
        self.assertEqual(self.statuses(self.run_deck(deck, "--no-ceiling")), ["passed"])

    def test_transfers(self):
        self.assert_all_pass(self.run_deck(self.deck(
            "function: [set_vector, get_vector, set_vector_async, get_vector_async], n: [0, 1001], incx: [1, 3],"
            " incy: 2, host_memory: [pageable, pinned]",
            "function: [set_get_vector, set_get_vector_async], n: 777, incx: 2, ldd: 3, elem_size: [3, 24]",
            "function: [set_matrix, get_matrix, set_get_matrix, set_get_matrix_async], rows: 33, cols: 9, lda: 40",
            defaults=EVERYTHING)))

    def test_swaps(self):
        self.assert_all_pass(self.run_deck(self.deck(
            "function: swap, n: [0, 1, 40001], incx: [1, -2], incy: [1, 3], launch: [direct, graph]",
            "function: [swap_batched, swap_strided_batched], n: [7, 9001], incy: [1, -2], batch_count: 5",
            "function: swap_strided_batched, n: 50, incx: 4, stride_x: 1, batch_count: 4",
            "function: swap, n: 99, init: [rand_int, hpl, trig_float, nan]",
            defaults=EVERYTHING)))

    def test_every_matrix_kind(self):
        matrices = ("[{kind: [stencil5, stencil7, stencil9, stencil27], grid: 7}, {kind: rmat, scale: 9},"
                    " {kind: uniform, rows: 90, cols: 5000}, {kind: band, rows: 2500, dense_rows: 2},"
                    " {kind: [random, tridiagonal, pentadiagonal, zero], rows: 50, cols: 31},"
                    " {kind: mesh, rows: 400, unknowns: [1, 3]},"
                    " {kind: laplace_2d, dimx: 9, dimy: 4}, {kind: laplace_3d, dimx: 3, dimy: 4, dimz: 5}]")
        self.assert_all_pass(self.run_deck(self.deck(
            f"function: hybmv, matrix: {matrices}, trans: [N, C], alpha: {{re: 1, im: -0.5}}, beta: [0, 2], base: 1",
            f"function: [csr2hyb, hyb2csr], matrix: {matrices}, partition: [auto, user], ell_width: 1",
            "function: hybmv, matrix: {kind: stencil9, grid: 9}, partition: max, trans: T, launch: graph",
            "function: hybmv, matrix: {kind: stencil9, grid: 9}, init: nan, alpha: [0, 1], beta: 1, trans: [N, T]",
            defaults=EVERYTHING)))

    def test_every_pattern(self):
        self.assert_all_pass(self.run_deck(self.deck(
            "function: inverse_permutation, n: [0, 5, 20011], base: [0, 1], precision: [i32, i64],"
            " pattern: [random, near_identity, identity, reverse, rotate, block, bit_reverse]",
            "function: [inverse_permutation, identity], n: 9001, launch: graph",
            defaults=EVERYTHING)))

    def test_every_bad_argument(self):
        names = "swap, swap_batched, swap_strided_batched, hybmv, csr2hyb, hyb2csr, identity, inverse_permutation,"
        deck = self.deck(f"function: [{names.replace(',', '_bad_arg,')}]", defaults=EVERYTHING)
        self.assert_all_pass(self.run_deck(deck))

    def test_peers_pass_or_are_skipped_with_a_reason(self):
        run = self.run_deck(self.deck(
            "function: [swap, set_vector, get_vector_async, inverse_permutation], n: 5001",
            "function: set_get_matrix, rows: 5, cols: 7, ldd: 9",
            "function: hybmv, matrix: {kind: rmat, scale: [3, 9]}, trans: [N, T, C], beta: [0, {re: 2, im: 1}]",
            defaults="timing: false, precision: [s, z], variant: [tuned, kokkos-kernels, vendor]"))
        self.assertEqual([r for r in run["results"] if r["status"] != "passed" and not r["reason"]], [])
        kernels = {r["status"] for r in run["results"] if (r["function"], r["variant"]) == ("hybmv", "kokkos-kernels")}
        self.assertEqual(kernels, {"passed" if "Kokkos Kernels" in run["system"]["peers"] else "skipped"})

    def test_managed_memory_runs_where_there_is_some(self):
        run = self.run_deck(self.deck("function: [swap, set_get_vector], n: 999, memory: [device, managed]"))
        available = run["system"]["device"].get("managed_memory") == "available"
        self.assertEqual(self.statuses(run), ["passed", "passed" if available else "skipped"] * 2)

    def test_a_product_of_files_is_saved_without_loss(self):
        self.write("in/a.mtx", SMALL)
        self.write("in/x.mtx", vector("real", [1, 0.1]))
        self.write("in/y.mtx", vector("complex", ["1 1", "0 0", "2 0"]))
        self.run_deck(self.deck("function: hybmv, precision: z, matrix: {file: a.mtx}, trans: C, beta: 2, x: x.mtx,"
                                " y: y.mtx, save: out.mtx", name="in/deck.yaml"))
        lines = (self.folder / "in/out.mtx").read_text().splitlines()
        self.assertEqual([complex(*map(float, line.split())) for line in lines[2:]], [3, 0.1j, 7])

    def test_a_permutation_file_is_inverted_or_refused(self):
        self.write("p.mtx", vector("integer", [3, 1, 2]))
        self.run_deck(self.deck("function: inverse_permutation, p: p.mtx, base: 1, save: q.mtx"))
        self.assertEqual((self.folder / "q.mtx").read_text(), vector("integer", [2, 3, 1]))
        self.assert_refused(self.deck("function: inverse_permutation, p: p.mtx"), "p.mtx:3", "p[0] is 3", "base: 1")
        self.write("p.mtx", vector("integer", [0, 2, 2]))
        self.assert_refused(self.deck("function: inverse_permutation, p: p.mtx"), "p.mtx:5", "p[2] repeats")

    def test_the_data_is_the_same_at_any_thread_count(self):
        deck = self.deck("function: hybmv, matrix: {kind: rmat, scale: 13}, init: rand_int, save: y.mtx",
                         "function: inverse_permutation, n: 100003, save: q.mtx")
        saved = []
        for threads, seed in (("1", 1), ("3", 1), ("1", 2)):
            self.minimove("run", deck, "--set", f"seed={seed}", env={"OMP_NUM_THREADS": threads})
            saved.append([(self.folder / name).read_text() for name in ("y.mtx", "q.mtx")])
        self.assertEqual(saved[0], saved[1])
        self.assertTrue(all(a != b for a, b in zip(saved[0], saved[2])))

    def test_what_cannot_run_is_skipped_and_nothing_run_is_no_success(self):
        run = self.run_deck(self.deck(
            "function: swap, n: 2^50",
            "function: hybmv, matrix: {kind: band, rows: 999, dense_rows: 1}, partition: max",
            "function: identity, n: 4, variant: vendor"), status=3)
        for result, cause in zip(run["results"], ("does not fit in memory", "ELL width 999", "no vendor peer")):
            self.assertEqual(result["status"], "skipped")
            self.assertIn(cause, result["reason"])

    def test_the_shipped_decks_are_sound(self):
        decks = sorted((ROOT / "inputs").glob("*.yaml"))
        self.assertGreaterEqual(len(decks), 9)
        for deck in decks:
            self.assertIn("deck SHA-256", self.minimove("run", deck, "--dry-run"))

    @needs_shared_data
    def test_every_public_matrix(self):
        files = [path for kind in ("real", "format") for path in (SHARED / "matrices" / kind).iterdir()]
        run = self.run_deck(self.deck(*(f"matrix: {{file: '{path}'}}" for path in files),
                                      defaults=EVERYTHING.replace("s, d, ", "") + ", function: hybmv, trans: [N, C]"))
        self.assert_all_pass(run)
        for result in run["results"]:
            if "/real/" in result["params"]["matrix"]["file"] and result["params"]["trans"] == "N":
                self.assertLessEqual(result.get("plan", {"over_csr": 0})["over_csr"], 1.25, result)


if __name__ == "__main__":
    unittest.main()
