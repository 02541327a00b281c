"""Each planted fault is caught, with status 1 and the place where it is."""
import unittest

from support import DriverTest

SWAP = "function: swap, n: 1000"
PRODUCT = "function: hybmv, matrix: {kind: stencil5, grid: 10}"
INVERSION = "function: inverse_permutation, n: 100000"
TRANSFERS = ("function: set_vector, n: 1000", "function: get_vector, n: 1000")


class Faults(DriverTest):
    def caught(self, fault, case, pattern):
        run = self.run_deck(self.deck(case), "--no-ceiling", status=1, env={"FAULT": fault})
        result, = run["results"]
        self.assertEqual((result["status"], run["summary"]["codes"]["wrong_result"]), ("failed", 1))
        self.assertEqual(run["summary"]["bad_hosts"], run["run"]["hosts"])
        self.assertRegex(result["reason"], pattern)
        self.assertIn(result["reason"], self.printed)
        self.assertNotIn("gbytes_per_s", result)

    def test_a_kernel_that_does_nothing(self):
        for case in (SWAP, PRODUCT, INVERSION, *TRANSFERS, "function: identity, n: 9"):
            self.caught("nothing", case, r"\[0\]: expected .*, found")
        self.caught("nothing", PRODUCT.replace("hybmv", "csr2hyb"), "expected 100 x 100")
        self.caught("nothing", PRODUCT.replace("hybmv", "hyb2csr"), r"row_ptr\[0\]: expected 0")
        self.caught("nothing", "function: swap_bad_arg", "expected status invalid_pointer")

    def test_a_wrong_last_element(self):
        for case in (SWAP, *TRANSFERS):
            self.caught("last", case, r"\[999\]: expected .*, found")
        self.caught("last", PRODUCT, r"y\[99\]: expected")
        for layout in ("right", "left"):
            self.caught("last", f"{PRODUCT}, vectors: 3, layout: {layout}", r"y\[99\] of vector 2: expected")
        self.caught("last", INVERSION, r"q\[99999\]: expected \d+, found \d+")

    def test_a_nan(self):
        self.caught("nan", PRODUCT, r"y\[3\]: expected .*, found -?nan")
        self.caught("nan", SWAP + ", init: nan", r"x\[3\]: expected -?nan \(0x.*, found -?nan \(0xffff")

    def test_a_written_gap(self):
        self.caught("gap", SWAP + ", incx: 2", r"x\[1\]: expected")
        for case in TRANSFERS:
            self.caught("gap", case + ", incy: 2", r"y\[1\]: expected")

    def test_a_written_guard(self):
        for case in (SWAP, PRODUCT, INVERSION, *TRANSFERS):
            self.caught("guard", case, "in the guard zone after")

    def test_a_dropped_matrix_entry(self):
        head = "%%MatrixMarket matrix coordinate real general\n"
        self.write("whole.mtx", head + "2 2 3\n1 1 1\n2 1 1\n2 2 1e-9\n")
        self.write("dropped.mtx", head + "2 2 2\n1 1 1\n2 1 1\n")
        self.caught("dropped_entry", "function: hybmv, matrix: {file: whole.mtx}", r"y\[1\]: expected")

    def test_a_missing_conjugate(self):
        self.caught("no_conjugate", PRODUCT + ", precision: c, trans: C", r"y\[0\]: expected")

    def test_p_copied_to_q(self):
        for pattern in ("random", "near_identity", "rotate", "block"):
            self.caught("copy_p", f"{INVERSION}, pattern: {pattern}", r"q\[\d+\]: expected")

    def test_a_fault_only_with_device_scalars(self):
        self.caught("device_scalars", PRODUCT, "on the device")

    def test_a_call_that_is_not_really_recorded(self):
        self.caught("eager", SWAP + ", launch: graph", "left out of it")
        self.caught("eager_elsewhere", SWAP + ", launch: graph", "ran while it was being recorded")
        self.caught("allocates", SWAP + ", launch: graph", "1 allocations")

    def test_a_bare_fence_in_a_recorded_call(self):
        version = self.run_deck(self.deck(SWAP + ", launch: graph"), "--no-ceiling")["system"]["kokkos"]
        if [int(part) for part in version.split(".")] < [3, 7]:
            self.skipTest(f"Kokkos {version} reports no fences")
        self.caught("fences", SWAP + ", launch: graph", r"0 allocations and [1-9]\d* fences")

    def test_a_last_bit_that_changes_between_runs(self):
        self.caught("flaky", PRODUCT + ", repeat: 3", "run 2 gave other bits")
        self.assertIs(self.read()["results"][0]["reproducible"], False)
        self.assertIs(self.run_deck(self.deck(PRODUCT + ", repeat: 3"))["results"][0]["reproducible"], True)

    def test_upstreams_tolerance_applies_beside_ours(self):
        case = "function: hybmv, matrix: {kind: uniform, rows: 4, cols: 9000, per_row: 9000}, precision: s"
        self.run_deck(self.deck(case + ", tolm: 1"))
        case += ", alpha: 1e9, tolm: 1e-30"
        self.assertIn("rocSPARSE's tolerance", self.run_deck(self.deck(case), status=1)["results"][0]["reason"])

    def test_repeated_products_stay_in_range(self):
        deck = self.deck(PRODUCT + ", precision: s, beta: 4", PRODUCT + ", precision: s, alpha: 0, beta: 0.25",
                         defaults="iters: 2, calls_per_sample: 300")
        self.assertEqual(self.statuses(self.run_deck(deck, env={"FAULT": "finite"})), ["passed"] * 2)


if __name__ == "__main__":
    unittest.main()
