"""From one matrix to an answer: files in place of a deck, --explain, reordering, and the table."""
import json
import random
import re
import unittest
import zipfile
from pathlib import Path

import npz
from nodes import NodeTest
from support import ROOT, DriverTest, notes, vector

QUICK = ("--set", "iters=5", "--no-ceiling")


def market(n, entries, field="real", cols=None):
    return (f"%%MatrixMarket matrix coordinate {field} general\n{n} {cols or n} {len(entries)}\n"
            + "".join(f"{i + 1} {j + 1} {value}\n" for i, j, value in entries))


def path_graph(n, order=None):
    order = order or range(n)
    return market(n, [(order[i], order[j], 1 + i % 3) for i in range(n) for j in (i - 1, i, i + 1) if 0 <= j < n])


def tuned(run):
    return [result for result in run["results"] if result["variant"] == "tuned"]


class OneMatrix(DriverTest):
    def product(self, matrix, x="x.mtx", keys=""):
        """With x = (1, 10, 100), unless another file is named."""
        self.write("x.mtx", vector("real", [1, 10, 100]))
        self.run_deck(self.deck(f"function: hybmv, matrix: {{file: {matrix}}}, x: {x}, save: y.mtx{keys}"), "--no-ceiling")
        return [float(word) for line in (self.folder / "y.mtx").read_text().splitlines()[2:] for word in line.split()]

    def test_files_stand_for_a_deck(self):
        self.write("my [1].mtx", path_graph(50))
        self.write("z.mtx", market(1, [(0, 0, "1 2")], "complex"))
        self.write("c.npz", npz.example())
        run = self.run_deck("my [1].mtx", "z.mtx", "c.npz", *QUICK)
        self.assertEqual([(r["name"], r["precision"], r["status"], r["matrix"]["nnz"], "seconds" in r) for r in tuned(run)],
                         [("my [1]", "f64_r", "passed", 148, True), ("z", "f64_c", "passed", 1, True), ("c", "f64_r", "passed", 4, True)])
        self.assertEqual([r["variant"] for r in run["results"]], ["baseline", "tuned", "kokkos-kernels", "vendor"] * 3)
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json"))

    def test_a_bad_file_is_refused_with_its_line(self):
        self.write("a.mtx", market(2, [(0, 5, 1)]))
        self.assert_refused("a.mtx", "minimove: a.mtx:3: the column index is 6")
        self.assert_refused("absent.mtx", "minimove: absent.mtx: cannot be opened")

    def test_scipys_three_forms(self):
        forms = [{}, {"compression": zipfile.ZIP_STORED}, {"data": (">f4", [1, 2, 3, 4]), "indptr": (">i8", [0, 2, 4])},
                 {"format": ("<U3", "csc".encode("utf-32-le")), "indices": ("<i4", [0, 1, 1, 0]), "indptr": ("<i4", [0, 1, 2, 4]),
                  "data": ("<i8", [1, 3, 4, 2])},
                 {"format": ("|S3", b"coo"), "indices": None, "indptr": None, "row": ("<i4", [1, 0, 0, 1, 1]),
                  "col": ("<i4", [2, 2, 0, 1, 2]), "data": ("<f8", [1.5, 2, 1, 3, 2.5])}]
        for changes in forms:
            self.write("a.npz", npz.example(**changes))
            self.assertEqual(self.product("a.npz"), [201, 430], changes)
        self.write("a.npz", npz.example(data=("|b1", [True] * 4)))
        self.assertEqual(self.product("a.npz"), [101, 110])
        self.write("a.npz", npz.example(data=("<c16", [1j, 2, 3, 4 - 1j])))
        self.assertEqual(self.product("a.npz", keys=", precision: z"), [200, 1, 430, -100])

    def test_a_bad_npz_names_its_cause(self):
        faults = {"after .tocsr()": npz.example(format=("|S3", b"dia")), "lacks the array": npz.example(format=None),
                  "'indptr' has 2 elements, but must have 3": npz.example(indptr=("<i4", [0, 4])),
                  "entry 1 has column 3": npz.example(indices=("<i4", [0, 3, 1, 2])), "not a zip archive": b"1 2 3\n",
                  "(data.npy): its type is '<f2'": npz.example(data=("<f2", [1] * 4)), "cut short": npz.example()[:300],
                  "must be an integer": npz.example(indices=("<f8", [0, 2, 1, 2]))}
        for cause, content in faults.items():
            self.write("a.npz", content)
            self.assert_refused("a.npz", "a.npz", cause)

    def test_matrix_market_as_other_programs_write_it(self):
        self.write("a.npz", npz.example())
        for text in ("vector coordinate real general\n3\n1 1e+000\n2 1e+001\n3 100\n", "vector array real general\n3\n1\n10\n100\n",
                     "vector coordinate real general\n3 3\n3 100\n1 1\n2 10\n", "matrix array real general\n3\n1\n10\n100\n"):
            self.write("v.mtx", "%%MatrixMarket " + text)
            self.assertEqual(self.product("a.npz", "v.mtx"), [201, 430], text)
        self.write("a.mtx", market(3, [(0, 0, "2.5000000000000000-120"), (1, 0, "-1.5+101")]))
        self.assertEqual(self.product("a.mtx"), [2.5e-120, -1.5e101, 0])
        self.write("a.mtx", market(3, [(0, 1, " 1"), (2, 2, "1.0")], "pattern"))
        self.assertEqual(self.product("a.mtx"), [10, 0, 100])
        for field, value, cause in (("pattern", 2, "a value other than 1"), ("integer", "-inf", "not a whole number"),
                                    ("real", "5-120", "not a number")):
            self.write("a.mtx", market(3, [(0, 0, value)], field))
            self.assert_refused("a.mtx", "a.mtx:3", cause)

    def test_the_explanation(self):
        entries = [(i, (7 * i + 13 * k) % 400, 1) for i in range(399) for k in range(9 if i == 5 else 1 + i % 2 * 2)]
        self.write("a.mtx", market(400, entries))
        plan = tuned(self.run_deck("a.mtx", "--explain", *QUICK))[0]["plan"]
        self.assertEqual(sum(part["entries"] for part in plan["parts"]), 200 + 198 * 3 + 9)
        self.assertIn("shortest 0, median 1, longest 9; empty rows: 1", self.printed)
        self.assertIn(f"{plan['bytes'] / 803:.2f} bytes an entry in the plan, against {(803 * 12 + 4 * 401) / 803:.2f} in CSR",
                      self.printed)
        self.assertRegex(self.printed, r"Bound by +(the launch|gathers)")
        import jsonschema
        jsonschema.validate(self.read(), json.loads((ROOT / "docs/result.schema.json").read_text()))
        self.assertRegex(self.report("out.json"), r'<figure class="pattern">.*<rect ')

    def test_only_a_gather_that_comes_back_counts_as_a_miss(self):
        # Columns 0 and 4096 have one place in the cache, and 8 has another.
        self.write("a.mtx", market(4, [(row, column, 1) for row in range(4) for column in (0, 8, 4096)], cols=5000))
        self.assertEqual(tuned(self.run_deck("a.mtx", *QUICK))[0]["plan"]["survey"]["gather_misses"], 6 / 12)

    def test_the_parts_of_every_kind_of_plan_add_up(self):
        kinds = ("stencil7, grid: 40", "rmat, scale: 13", "band, rows: 2e5, dense_rows: 1", "mesh, rows: 9000, unknowns: 3",
                 "uniform, rows: 999")
        deck = self.deck(*(f"function: hybmv, matrix: {{kind: {kind}}}, trans: [N, T]" for kind in kinds))
        results = self.run_deck(deck, "--no-ceiling")["results"]
        self.assertEqual([sum(part["entries"] for part in r["plan"]["parts"]) for r in results], [r["matrix"]["nnz"] for r in results])
        self.assertEqual(results[0]["plan"]["parts"][0]["encoding"], "slices")

    def test_a_transposed_product_is_explained_by_its_own_rows(self):
        self.write("a.mtx", market(2, [(0, j, 1) for j in range(5)], cols=5))
        survey = tuned(self.run_deck("a.mtx", "--set", "trans=T", *QUICK))[0]["plan"]["survey"]
        self.assertEqual((survey["longest_row"], survey["pattern"]), (1, ["90"] * 5))

    def test_rcm_brings_a_shuffled_path_back_to_its_band(self):
        order = random.Random(1).sample(range(3000), 3000)
        self.write("a.mtx", path_graph(3000, order))
        run = self.run_deck("a.mtx", "--set", "matrix.order=[none, rcm]", *QUICK)
        self.assertEqual([(r["params"]["matrix"].get("order"), r["matrix"]["nnz"], r["plan"]["survey"]["bandwidth"]) for r in tuned(run)],
                         [(None, 8998, max(abs(a - b) for a, b in zip(order, order[1:]))), ("rcm", 8998, 1)])
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json"))
        self.write("wide.npz", npz.example())
        self.assert_refused("wide.npz", "needs a square matrix", flags=("--set", "matrix.order=rcm"))

    def test_the_table_fits_and_names_a_lacking_peer_once(self):
        deck = self.deck("function: [identity, inverse_permutation], n: [99, 999]",
                         "function: hybmv, matrix: {kind: stencil27, grid: 9}, trans: T",
                         defaults="variant: [baseline, tuned, kokkos-kernels], name: a-name-that-is-much-longer-than-its-column")
        self.run_deck(deck, *QUICK)
        self.assertLessEqual(max(len(line) for line in self.stdout.splitlines() if not line.startswith("Warning")), 120)
        self.assertEqual(self.printed.count("has no kokkos-kernels peer"), 1)
        self.assertIn("no_peer", notes(self.findings("out.json")))

    def test_hints(self):
        self.assert_refused(self.deck("function: spmv"), "deck.yaml:3", "did you mean 'hybmv'?")
        self.assertTrue(Path(re.search(r"Start with: +minimove run (.*)", self.minimove("--help"))[1]).is_file())

    def test_a_later_merge_key_wins_as_in_pyyaml(self):
        deck = self.write("deck.yaml", "definitions: [&a {n: 10, incx: 2}, &b {n: 40}]\ncases:\n- {function: swap, <<: *a, <<: *b}\n"
                                       "- {function: swap, <<: [*a, *b]}\n")
        self.assertEqual(re.findall(r"n=(\d+) incx=2", self.minimove("run", deck, "--dry-run")), ["40", "10"])

    def test_the_flags_of_todays_rocsparse_bench(self):
        flags = "--iters_inner 5 --slicesize 32 --nfreeiter 2 --nmaxiter 9 --formatC 2 --no-stage-analysis".split()
        self.assertIn("GFlop/s", self.minimove("rocsparse-bench", "-f", "hybmv", *flags))


class Noise(NodeTest):
    def test_a_ratio_that_is_too_noisy_to_tell_is_left_out_of_the_mean(self):
        def disturb(run):
            for result in run["results"]:
                usual = result["seconds"]["samples"][0]
                if result["variant"] == "baseline":
                    result["seconds"]["samples"] = [2 * usual] + [(12 if result["name"] == "swap" else 2) * usual] * 8
        file = self.node("n1", disturb, model=self.design(1, defaults="variant: [baseline, tuned]"))
        self.assertRegex(self.minimove("audit", file), "geometric mean 2.00, wins 2 of 2 .*\n  That leaves out 1 too noisy to tell")
        self.assertRegex(self.report(file), r'too noisy to tell, and are left out: 1\..*<td>baseline</td><td class="n">2<')


if __name__ == "__main__":
    unittest.main()
