"""One product on several real ranks."""
import socket
import unittest

from support import DriverTest, needs_matplotlib, needs_mpi, vector

MATRICES = ["kind: stencil27, grid: 7", "kind: laplace_2d, dimx: 9, dimy: 4", "kind: mesh, rows: 1001, unknowns: 3",
            "kind: mesh, rows: 500, order: random", "kind: rmat, scale: 8", "kind: band, rows: 300, width: 3, dense_rows: 1",
            "kind: uniform, rows: 40, cols: 300, per_row: 9", "kind: uniform, rows: 300, cols: 2, per_row: 1",
            "kind: random, rows: 70, cols: 50", "kind: pentadiagonal, rows: 50", "kind: zero, rows: 5", "kind: tridiagonal, rows: 2",
            "file: a.mtx", "file: a.mtx, entries: 100"]
# Row 2 is empty.
FILE = "%%MatrixMarket matrix coordinate real general\n3 4 5\n1 1 2\n1 4 3\n3 1 5\n3 2 7\n3 3 11\n"


@needs_mpi
class Distributed(DriverTest):
    def saved(self, name):
        lines = [line for line in (self.folder / name).read_text().splitlines() if not line.startswith("%")]
        return [complex(*map(float, line.split())) for line in lines[1:]]

    def test_y_is_that_of_one_rank(self):
        self.write("a.mtx", FILE)
        products = [f"function: hybmv, matrix: {{{matrix}}}, {keys}" for matrix in MATRICES
                    for keys in ("precision: d, alpha: 2", "precision: z, trans: C, beta: {re: 0.5, im: 1}, base: 1")]
        self.run_deck(self.deck(*(f"{keys}, save: whole{i}.mtx" for i, keys in enumerate(products))), "--no-ceiling")
        deck = self.deck(*(f"{keys}, save: shared{i}.mtx, distributed: true" for i, keys in enumerate(products)))
        for ranks in (1, 2, 5):
            run = self.run_on_ranks(ranks, deck)
            self.assertEqual(set(self.statuses(run)), {"passed"})
            for i, keys in enumerate(products):
                whole, shared = self.saved(f"whole{i}.mtx"), self.saved(f"shared{i}.mtx")
                self.assertEqual(len(whole), len(shared), keys)
                self.assertLess(max(abs(a - b) for a, b in zip(whole, shared)), 1e-11, keys)
                parts = [r["distributed"] for r in run["results"] if r["case"] == i]
                self.assertEqual(sum(part["nnz"] for part in parts), run["results"][i * ranks]["matrix"]["nnz"])
        self.assertIn(0, [r["distributed"]["rows"] for r in run["results"]])

    def test_vectors_come_from_files(self):
        self.write("a.mtx", FILE)
        self.write("x.mtx", vector("real", [1, 10, 100, 1000]))
        self.write("y.mtx", vector("real", [1, 2, 3]))
        self.run_on_ranks(3, self.deck("function: hybmv, matrix: {file: a.mtx}, x: x.mtx, y: y.mtx, beta: 1, save: out.mtx, "
                                       "distributed: true"))
        self.assertEqual(self.saved("out.mtx"), [3003, 2, 1178])

    def test_every_variant_and_route(self):
        deck = self.deck("function: hybmv, distributed: true, matrix: {kind: rmat, scale: 9}, precision: [s, d, c], repeat: 2, "
                         "variant: [baseline, tuned, gpu-32], route: [direct, staged]")
        self.assertEqual(self.statuses(self.run_on_ranks(3, deck)), ["passed"] * 54)

    def test_rows_are_split_by_entries(self):
        for keys in ("", ", trans: T"):
            run = self.run_on_ranks(4, self.deck("function: hybmv, distributed: true, matrix: {kind: rmat, scale: 13}" + keys))
            parts = [r["distributed"] for r in run["results"]]
            self.assertLess(max(part["nnz"] for part in parts), 1.05 * min(part["nnz"] for part in parts))
            self.assertGreater(parts[3]["rows"], 5 * parts[0]["rows"])

    def test_a_wrong_halo_value_fails_the_run(self):
        deck = self.deck("function: hybmv, distributed: true, matrix: {kind: stencil5, grid: 10}")
        run = self.run_on_ranks(2, deck, status=1, FAULT="second", FAULT_RANK="1")
        self.assertEqual(self.statuses(run), ["skipped", "failed"])
        self.assertIn(f"the halo's x[40], from rank 0 on {socket.gethostname()}: expected", run["results"][1]["reason"])
        run = self.run_on_ranks(2, deck, status=1, FAULT="last", FAULT_RANK="1")
        self.assertIn("y[99]: expected", run["results"][1]["reason"])

    @needs_matplotlib
    def test_ranks_agree_on_their_samples_and_the_report_draws_the_scaling(self):
        deck = self.deck("name: grows, matrix: {kind: band, width: 10}, entries_per_rank: 5000",
                         "name: stays, matrix: {kind: stencil5, grid: 30}, sampling: interleaved, variant: [baseline, tuned]",
                         defaults="function: hybmv, distributed: true")
        for ranks in (1, 2):
            run = self.run_on_ranks(ranks, deck)
            self.assertEqual(run["results"][0]["matrix"]["rows"], 500 * ranks)
            (self.folder / "out.json").rename(self.folder / f"{ranks}.json")
        for first, second in zip(run["results"][::2], run["results"][1::2]):
            self.assertEqual(first["seconds"], second["seconds"])
            self.assertAlmostEqual(first["distributed"]["total_gbytes_per_s"], 2 * first["gbytes_per_s"])
            self.assertGreater(min(first["distributed"][f"{phase}_seconds"] for phase in ("computing", "packing", "waiting")), 0)
        page = self.report("1.json", "2.json").split("<h2>")[1]
        efficiency = run["results"][0]["gbytes_per_s"] / self.read("1.json")["results"][0]["gbytes_per_s"]
        self.assertRegex(page, rf"(?s)^Scaling.*<svg.*grows, weak scaling.*<td>{efficiency:.0%}</td>.*stays, strong scaling")
        self.assertNotIn("<h2>Scaling", self.report("2.json"))
        self.assertIn("on 2 ranks", self.minimove("compare", "1.json", "2.json", status=2))
        self.assertIn("no case in common", self.minimove("trend", "1.json", "2.json", status=2))

    def test_a_missed_floor_marks_a_host_that_ran_alone(self):
        deck = self.deck("function: hybmv, distributed: true, matrix: {kind: stencil5, grid: 9}, floor: 1e6", defaults="iters: 2")
        summary = self.run_on_ranks(2, deck, status=1)["summary"]
        self.assertEqual((summary["acceptance"], summary["bad_hosts"]), ("failed", [socket.gethostname()]))
        self.assertIn("under_floor", summary["codes"])

    def test_petsc_is_verified_and_cannot_hang_the_run(self):
        if "PETSc" not in self.minimove("info"):
            self.skipTest("built without PETSc")
        product = "function: hybmv, distributed: true, variant: vendor, matrix: {kind: stencil7, grid: 9}"
        deck = self.deck(f"name: a, {product}, alpha: [1, 2], beta: [0, 1], trans: [N, T]", f"name: b, {product}", defaults="iters: 5")
        self.assertEqual(self.statuses(self.run_on_ranks(3, deck)), ["passed"] * 27)
        empty = product.replace("stencil7, grid", "zero, rows")
        self.run_on_ranks(2, self.deck(empty + ", beta: 2", defaults="iters: 2", name="empty.yaml"))
        run = self.run_on_ranks(3, deck, "--timeout", 4, status=1, FAULT="late_hang", FAULT_RANK="1", FAULT_CASE="b")
        self.assertEqual((self.statuses(run)[:24], [lost["rank"] for lost in run["run"]["lost_ranks"]]), (["passed"] * 24, [1]))


class Keys(DriverTest):
    def test_keys_that_cannot_go_together_are_refused(self):
        for keys, text in (("distributed: true, matrix: {kind: mesh}, cache_multiple: 4", "'entries_per_rank' makes it grow"),
                           ("matrix: {kind: mesh}, entries_per_rank: 1e4", "needs 'distributed: true'"),
                           ("matrix: {kind: mesh, rows: 9}, route: staged", "needs 'distributed: true'"),
                           ("distributed: true, matrix: {kind: mesh, rows: 9}, entries_per_rank: 1e4", "entries_per_rank sizes"),
                           ("distributed: true, matrix: {kind: mesh, rows: 9}, partition: max", "must be 'auto'")):
            self.assert_refused(self.deck(f"function: hybmv, {keys}"), "deck.yaml:3", text)


if __name__ == "__main__":
    unittest.main()
