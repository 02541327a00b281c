"""Products near the ends of the number range, and rows so long that the bound could hide an entry."""
import unittest

from support import DriverTest, vector

ALL = "timing: false, variant: [baseline, tuned, gpu-32, gpu-64, kokkos-kernels], trans: [N, T]"
OURS = "timing: false, variant: [baseline, tuned], trans: [N, T]"


class Products(DriverTest):
    def product(self, name, row, x, keys):
        """A symmetric matrix with `row` as its first row and column."""
        entries = "".join(f"{i + 1} 1 {value}\n" for i, value in enumerate(row))
        self.write(f"{name}.mtx", f"%%MatrixMarket matrix coordinate real symmetric\n{len(row)} {len(row)} {len(row)}\n{entries}")
        self.write(f"{name}.x.mtx", vector("real", x))
        return f"name: {name}, function: hybmv, matrix: {{file: {name}.mtx}}, x: {name}.x.mtx, {keys}"

    def results(self, *cases, defaults=ALL, status=0, **options):
        run = self.run_deck(self.deck(*cases, defaults=defaults), "--no-ceiling", status=status, **options)
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json", status=status))
        return [result for result in run["results"] if result["status"] != "skipped"]


class Range(Products):
    def test_a_step_that_overflows_leaves_the_result_unverified(self):
        results = self.results(self.product("sum", [2e38, 2e38, -2e38], [1, 1, 1], "precision: [s, c]"),
                               self.product("wide", [1e308, 1e308, -1e308], [1, 1, 1], "precision: [d, z]"),
                               self.product("term", [1e25], [1e25], "precision: [s, c], alpha: 1e-30"),
                               self.product("past", [1e180], [1e180], "precision: z"))
        doubted = [result for result in results if result["status"] != "passed"]
        self.assertLessEqual({"term", "past"}, {result["name"] for result in doubted})
        for result in doubted:
            self.assertEqual(result["status"], "unverified")
            self.assertIn(f"the input overflows {result['precision']} on the way to y[0]", result["reason"])
            self.assertIn(result["reason"], self.printed)

    def test_a_step_that_underflows_is_no_failure(self):
        results = self.results(self.product("early", [1e28], [1e-28], "precision: [s, c], alpha: 1e-22"),
                               self.product("other", [1e-200], [1e200], "precision: [d, z], alpha: 1e-150"),
                               self.product("late", [1e-30], [1e-30], "precision: s, alpha: 1e30"),
                               self.product("infinite", ["inf"], [1e-30], "precision: [s, c], alpha: 1e-30"))
        for result in results:
            if result["status"] != "passed":
                self.assertEqual((result["status"], result["reason"][:20]), ("unverified", "the input underflows"))

    def test_a_product_that_is_flushed_to_0_is_unverified(self):
        self.write("y.mtx", vector("real", [0]))
        case = self.product("early", [1e28], [1e-28], "precision: s, alpha: 1e-22, beta: 1, y: y.mtx")
        for result in self.results(case, defaults=OURS, env={"FAULT": "nothing"}):
            self.assertEqual(result["status"], "unverified")
            self.assertIn("the input underflows f32_r", result["reason"])

    def test_alpha_0_may_hide_what_is_not_finite_or_show_it(self):
        keys = "alpha: 0, beta: [0, 1, 2], precision: [d, z]"
        results = self.results(self.product("a", ["inf", 1], [1, 1], keys), self.product("x", [1, 1], ["nan", 1], keys),
                               self.product("product", [1e180], [1e180], keys),
                               f"function: hybmv, matrix: {{kind: stencil5, grid: 3}}, init: nan, tolm: 1, {keys}")
        self.assertEqual({result["status"] for result in results}, {"passed"})

    def test_a_wrong_result_still_fails_beside_such_input(self):
        for fault, case in (("lost_term", self.product("small", [1e28], [1e-28], "precision: s, alpha: 1e-22")),
                            ("lost_term", self.product("zero", ["inf"], [1], "alpha: 0, beta: 1")),
                            ("nan", self.product("elsewhere", [2e38, 2e38, -2e38, 1], [1, 1, 1, 1], "precision: s")),
                            ("nan", "function: hybmv, matrix: {kind: stencil5, grid: 3}, alpha: 0")):
            results = self.results(case, defaults=OURS, status=1, env={"FAULT": fault})
            self.assertEqual({result["status"] for result in results}, {"failed"})


class ExactCheck(Products):
    def long_rows(self):
        return ["function: hybmv, matrix: {kind: uniform, rows: 3, cols: 6000, per_row: 5000}, trans: N, precision: [s, c]",
                self.product("arrow", [0.75] * 5000, [0.9] * 5000, "precision: s, alpha: 1.5, beta: [0, 1, 0.3]")]

    def test_right_products_of_long_rows_pass(self):
        graph = self.long_rows()[0] + ", launch: graph, variant: baseline, base: 1, partition: user, ell_width: 7"
        self.assertEqual({result["status"] for result in self.results(*self.long_rows(), graph)}, {"passed"})

    def test_a_lost_term_of_a_long_row_fails_in_every_variant(self):
        for timing in ("timing: false", "iters: 1, sampling: [interleaved, sequential]"):
            results = self.results(*self.long_rows(), defaults=ALL.replace("timing: false", timing), status=1,
                                   env={"FAULT": "lost_term"})
            self.assertLessEqual({"baseline", "tuned"}, {result["variant"] for result in results})
            for result in results:
                self.assertRegex(result["reason"], r"^y\[0\]: expected .*, in the exact check on small whole numbers$")
                self.assertNotIn("seconds", result)

    def test_a_row_past_the_size_of_a_small_matrix_is_checked_too(self):
        case = "function: hybmv, matrix: {kind: band, rows: 4200000, width: 1, dense_rows: 1}, precision: s"
        right, = self.results(case, defaults="timing: false")
        wrong, = self.results(case, defaults="timing: false", status=1, env={"FAULT": "lost_term"})
        self.assertEqual(right["status"], "passed")
        self.assertIn("in the exact check", wrong["reason"])

    def test_a_term_that_a_larger_one_hides_is_checked_too(self):
        case = self.product("uneven", [1e20, 1], [1, 1], "precision: d")
        for result in self.results(case, defaults=OURS, status=1, env={"FAULT": "lost_term"}):
            self.assertIn("in the exact check", result["reason"])


if __name__ == "__main__":
    unittest.main()
