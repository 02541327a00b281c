"""AMD's decks, logs and command lines."""
import struct
import unittest
from collections import Counter

from support import BIN, SHARED, DriverTest, needs_shared_data

DECKS = SHARED / "rocm-decks"
ALL_DECKS = [DECKS / name for name in (
    "rocblas/set_get_vector_gtest.yaml", "rocblas/blas1_gtest.yaml", "rocsparse/test_hybmv.yaml",
    "rocsparse/test_csr2hyb.yaml", "rocsparse/test_inverse_permutation.yaml")]

OWN_DECK = """---
include: common.yaml
Tests:
- {name: ranged, category: quick, function: [{swap: *both}, {axpy: *both}], N: 1..10..4, incx_incy: [*unit, *unit]}
- {name: buggy, category: quick, function: swap, precision: *single, N: 7, incx: 1, incy: 1}
- {name: refused, category: quick, function: set_get_vector, N: 4, incx: 0, incy: 1, ldd: 1}
---
Tests:
- {name: second, function: identity, N: [3, -1]}
"""
COMMON = """Definitions:
  - &single {a_type: f32_r}
  - &both [*single, {<<: *single, a_type: f64_c}]
  - &unit {incx: 1, incy: 1}
Known bugs:
  - {function: sw*, N: 7}
"""
LAYOUT = """Datatypes:
  - count: c_int
  - number: {bases: [c_uint32], attr: {f32_r: 151, f64_c: 155}}
Arguments: [function: c_char*12, api: c_int8, N: c_int64, incx: c_int64, incy: c_int64, a_type: number, iters: count,
            alpha: c_double, cold_iters: c_int32]
"""


class RocmDecks(DriverTest):
    @needs_shared_data
    def test_the_number_of_cases_is_upstreams(self):
        expected = {"set_get_vector": (48, 16, 32, 12), "set_get_vector_async": (48, 16, 32, 12),
                    "swap": (240, 36, 24, 8), "hybmv": (192, 7488, 216, 0), "csr2hyb": (96, 648, 216, 0),
                    "inverse_permutation": (8, 16, 10, 0)}
        totals = {"swap_batched": 358, "swap_strided_batched": 406, "swap_bad_arg": 12, "swap_batched_bad_arg": 12,
                  "swap_strided_batched_bad_arg": 12, "hybmv_bad_arg": 4, "csr2hyb_bad_arg": 4,
                  "inverse_permutation_bad_arg": 1}
        counts = []
        for category in ("quick", "pre_checkin", "nightly", "stress"):
            self.minimove("run", *ALL_DECKS, "--dry-run", "--category", category)
            rows = [line.split("\t") for line in self.stdout.splitlines()]
            counts.append(Counter(row[1] for row in rows if len(row) == 5))  # A missing file adds a column.
        self.assertEqual({name: tuple(c[name] for c in counts) for name in expected}, expected)
        self.assertEqual({k: v for k, v in sum(counts, Counter()).items() if k not in expected}, totals)

    @needs_shared_data
    def test_every_quick_case_passes(self):
        run = self.run_deck(*ALL_DECKS, "--category", "quick")
        self.assertGreater(run["summary"]["passed"], 1100)
        for result in run["results"]:
            if result["status"] != "passed":
                self.assertRegex(result["reason"], "is missing; see --matrices-dir|partition max does not apply")
        self.assertEqual(self.printed.count("functions that miniMove does not have"), 1)

    @needs_shared_data
    def test_an_include_directory_mends_a_path_from_upstreams_tree(self):
        deck = DECKS / "rocblas/swap.yaml"
        self.assert_refused(deck, "swap.yaml:2: ", "add its directory with -I")
        self.assertIn("40 cases", self.minimove("run", deck, "-I", deck.parent, "--dry-run"))

    def test_ranges_merges_documents_duplicates_and_known_bugs(self):
        self.write("inc/common.yaml", COMMON)
        run = self.run_deck(self.write("deck.yaml", OWN_DECK), "-I", "inc")
        self.assertEqual([(r["name"], r["precision"], r["params"]["n"], r["category"]) for r in run["results"]],
                         [("ranged", p, n, "quick") for p in ("f32_r", "f64_c") for n in (1, 5, 9)]
                         + [("buggy", "f32_r", 7, "known_bug"), ("refused", "f32_r", 4, "quick"),
                            ("second", "i32", 3, "nightly"), ("second", "i32", -1, "nightly")])
        self.assertEqual(set(self.statuses(run)), {"passed"})
        self.assertIn("(axpy)", self.printed)

    def test_an_error_points_into_the_included_file(self):
        self.write("common.yaml", COMMON.replace("incy: 1", "incy: one"))
        self.assert_refused(self.write("deck.yaml", OWN_DECK), "common.yaml:4: ", "'one' is not a number")

    def test_matrix_files_are_found_or_skipped(self):
        self.write("m/two.csr", b"#rocALUTION binary csr file\n" + struct.pack("<9i2d", 1, 2, 2, 2, 0, 1, 2, 1, 0, 5, 6))
        deck = self.write("deck.yaml", "Tests: [{function: hybmv, matrix: rocsparse_matrix_file_rocalution,"
                                       " filename: [two, absent]}]")
        self.assertEqual(self.statuses(self.run_deck(deck, "--matrices-dir", "m")), ["passed", "skipped"])

    def test_a_log_replays(self):
        log = self.write("log.yaml", '- { rocblas_function: "rocblas_zswap", N: 9, incx: 1, incy: -1, call_count: 3 }\n'
                                     '- { rocblas_function: "rocblas_sdot", N: 9 }\n'
                                     '- { function: swap_batched, a_type: f32_r, N: 5, incx: 1, incy: 1 }\n')
        self.assertEqual([(r["function"], r["precision"], "seconds" in r) for r in self.run_deck(log)["results"]],
                         [("swap", "f64_c", True), ("swap_batched", "f32_r", True)])
        self.assertIn("\n9,1,-1, 2, 10, ", self.minimove("rocblas-bench", "--yaml", log, "--function_filter", "swap"))


class Benches(DriverTest):
    def blas(self, *flags):
        self.minimove("rocblas-bench", *flags)
        return self.stdout.splitlines()[-2:]

    def sparse(self, *flags):
        self.minimove("rocsparse-bench", *flags)
        return dict(zip(*(line.split() for line in self.stdout.splitlines())))

    def test_rocblas_columns(self):
        header, row = self.blas("-f", "swap", "-r", "D", "-n1000", "--compute_type=f64_r", "--incx", "-2", "-i", "5")
        self.assertEqual(header, "N,incx,incy,cold_iters,hot_iters,rocblas-GB/s,us")
        self.assertRegex(row, r"^1000,-2,1, 2, 5, [\d.e+-]+, [\d.e+-]+$")
        rate, microseconds = map(float, row.split(",")[-2:])
        self.assertAlmostEqual(rate * microseconds / (4 * 8), 1, 3)
        header, row = self.blas("-f", "set_get_vector", "-v", "1", "--log_function_name", "--log_datatype")
        self.assertEqual(header, "function,a_type,b_type,c_type,d_type,compute_type,N,incx,incy,ldd,cold_iters,"
                                 "hot_iters,rocblas-GB/s,us,CPU-us,norm_error_1")
        self.assertRegex(row, r"^set_get_vector,(f32_r,){5}128,1,1,128, 2, 10, \S+, [^, ]+,[^, ]+,0$")
        self.assertTrue(self.blas("-f", "swap_strided_batched", "-t", "1")[0].endswith(
            "stride_x,stride_y,batch_count,cold_iters,hot_iters,rocblas-GB/s,us,CPU-us"))
        self.assertTrue(self.blas("-f", "set_get_matrix_async")[0].startswith("M,N,lda,ldb,ldd,"))
        self.assertNotIn("hot_iters", self.minimove("rocblas-bench", "-f", "swap", "-i", "0"))

    def test_rocsparse_columns(self):
        row = self.sparse("-f", "hybmv", "--dimx", "10", "--dimy", "10", "--hybpart", "1", "--hybellwidth", "1", "-v", "1")
        self.assertEqual(self.stdout.splitlines()[0][:26], "M" + " " * 12 + "N" + " " * 12)
        self.assertRegex(row.pop("GFlop/s") + " " + row.pop("msec"), r"^\d+\.\d\d \d+\.\d\d$")
        self.assertEqual(list(row.items()), list(zip(
            "M N nnz_A alpha beta partition ell_width iter verified function import ctype itype jtype".split(),
            "100 100 784 1.00 0.00 user 7 10 yes hybmv L2D f32_r i32 i32".split())))
        self.assertEqual(list(self.sparse("-f", "inverse_permutation"))[:3], ["N", "GB/s", "msec"])
        row = self.sparse("-f", "csr2hyb", "-r", "z", "--diag_l", "-1", "--diag_u", "2")
        self.assertEqual([row[key] for key in ("ell_nnz", "coo_nnz", "import", "ctype")], ["384", "0", "tri", "f64_c"])
        self.write("m/one.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n")
        row = self.sparse("-f", "hybmv", "--mtx", "one.mtx", "--matrices-dir", "m", "--transposeA", "T")
        self.assertEqual([row[key] for key in ("M", "N", "import")], ["2", "3", "one"])

    def test_a_sweep_writes_upstreams_json(self):
        self.minimove("rocsparse-bench", "-f", "hybmv", "-r", "s", "d", "--bench-x", "-n", "10", "20", "30",
                      "--bench-n", "3", "--bench-o", "out.json", "--alpha", "-1")
        sweep = self.read()
        self.assertEqual(list(sweep), ["date", "rocSPARSE version", "config gpu", "cmdline", "xargs", "yargs", "results"])
        self.assertEqual((sweep["xargs"], len(sweep["yargs"]), len(sweep["results"])), (["10", "20", "30"], 2, 6))
        timing = sweep["results"][4]["timing"]
        self.assertTrue(sweep["results"][4]["cmdline"].endswith("-r d --alpha -1 -n 20"))
        median, low, high = map(float, timing["time"])
        self.assertTrue(0 < low <= median <= high)
        self.assertEqual(timing["bandwidth"], ["0"] * 3)
        self.assertEqual(timing["raw_data"].split()[:2], ["128", "20"])

    def test_flags_that_upstream_logs_or_documents_run(self):
        header, row = self.blas(*"-f swap_batched -r f32_r -n 10 --incx 1 --incy 1 --batch 3 --atomics_allowed -z".split())
        self.assertEqual(dict(zip(header.split(","), row.split(",")))["batch_count"], "3")
        self.assertTrue(header.startswith("function,a_type,"))
        printed = self.minimove(*"rocblas-bench -f swap --atomics_not_allowed --fortran --api 3 -k 4 --alpha -1 --b_type d"
                                " --flush_memory_size 100 --any_stride --init rand_int --parallel_devices 1".split())
        self.assertRegex(printed, "without effect on these functions: -k, --alpha, --b_type, .*--fortran\n")
        self.assertIn("rocblas-GB/s", printed)
        row = self.sparse(*"-f hybmv --laplacian-dim 20 -i 2 --indextype d --storage 1 --format 2 --spmv_alg 0".split())
        self.assertEqual([row[key] for key in ("M", "N", "import", "itype")], ["400", "400", "L2D", "i32"])

    def test_parallel_devices_each_print_a_row(self):
        command = "rocblas-bench -f swap -n 77 -t 1 --parallel_devices 2".split()
        if "OpenMP" not in self.minimove("rocblas-bench", "-f", "swap"):
            self.skipTest("a GPU build needs two devices")
        self.assertIn("which the 2 runs share", self.minimove(*command))
        self.assertRegex(self.stdout, r"(?s)^Device 0 of 2\n.*\n77,1,1, 2, 10, .*\nDevice 1 of 2\n.*\n77,1,1, 2, 10, ")
        self.assertEqual(self.minimove(*command, status=1, env={"FAULT": "last"}).count("swap failed"), 2)
        self.assertIn("device 1 was ended by signal 9", self.minimove(*command, status=3, env={"FAULT": "kill"}))

    def test_a_data_file_is_read_by_the_layout_of_its_release(self):
        def record(function, api, n, a_type):
            return struct.pack("<12sb3xqqqIidi4x", function.encode(), api, n, 1, -2, a_type, 3, 1, 0)
        sample = b"".join(bytes(89 * field % 256 ^ i for i in range(size)).ljust(room, b"\0") for field, (size, room) in enumerate(
            [(12, 12), (1, 4), (8, 8), (8, 8), (8, 8), (4, 4), (4, 4), (8, 8), (4, 8)]))
        data = b"rocBLAS\0" + sample + b"ROCblas\0" + record("swap", 0, 9, 155) + record("gemm", 0, 5, 151) + record("swap", 1, 7, 151)
        self.write("a.data", data)
        self.assertIn("needs the rocblas_common.yaml", self.minimove("rocblas-bench", "--data", "a.data", status=2))
        self.write("rocblas_common.yaml", LAYOUT)
        printed = self.minimove("rocblas-bench", "--data", "a.data", "--log_datatype", "-n", "4")
        self.assertRegex(printed, r"(?s)\n(f64_c,){5}9,1,-2, 0, 3, .*\n(f32_r,){5}7,1,-2, 0, 3, .*a file: --sizen\n.*\(gemm\)")
        self.write("old/rocblas_common.yaml", LAYOUT.replace("N: c_int64", "N: c_int32"))
        self.write("cut.data", data[:-1])
        for flags, cause in (("a.data -I old", "a.data: its records are not laid out as"), ("cut.data", "cut.data:3: the file ends"),
                             ("rocblas_common.yaml", "not a rocBLAS data file"), ("a.data --yaml a.yaml", "cannot stand beside")):
            self.assertIn(cause, self.minimove("rocblas-bench", "--data", *flags.split(), status=2))

    def test_a_link_of_that_name_answers(self):
        (self.folder / "rocblas-bench").symlink_to(BIN / "minimove")
        self.assertIn("rocblas-GB/s", self.call(["./rocblas-bench", "-f", "swap"]))

    def test_what_cannot_be_honoured_is_refused_by_name(self):
        for name, command in (("--atomics", "rocblas-bench -f swap --atomics"),
                              ("--parallel_devices", "rocblas-bench -f swap --parallel_devices 65"),
                              ("'gemm'", "rocblas-bench -f gemm"), ("--sizen", "rocblas-bench -f swap -n -1"),
                              ("f16_r", "rocblas-bench -f swap -r f16_r"), ("'axpyi'", "rocsparse-bench"),
                              ("must end in .smtx", "rocsparse-bench -f hybmv --smtx a.bsmtx"),
                              ("--bench-x", "rocsparse-bench -f hybmv --bench-n 2")):
            self.assertIn(name, self.minimove(*command.split(), status=2))

    def test_a_failed_check_has_status_1(self):
        for command in ("rocblas-bench -f swap -t 1", "rocsparse-bench -f hybmv -v 1"):
            self.assertIn("expected", self.minimove(*command.split(), status=1, env={"FAULT": "last"}))


if __name__ == "__main__":
    unittest.main()
