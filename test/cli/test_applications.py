"""Meshes, repeated files, and the decks that use them."""
import gzip
import json
import struct
import unittest
from collections import Counter

from support import ROOT, SHARED, DriverTest, needs_shared_data, vector

BANNER = "%%MatrixMarket matrix coordinate "
WIDE = BANNER + "real general\n2 3 4\n1 1 5\n2 3 6\n2 3 1\n1 2 7\n"  # Three entries, once merged.
APPLICATIONS = ROOT / "inputs/applications.yaml"
SHRUNK = ("--set", "matrix.entries=4e5", "--set", "timing=false", "--set", "variant=tuned")


def sizes(result):
    return tuple(result["matrix"][key] for key in ("rows", "cols", "nnz"))


class Applications(DriverTest):
    def run_audited(self, deck, *flags):
        run = self.run_deck(deck, "--no-ceiling", *flags)
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json"))
        return run

    def listing(self, deck, *flags):
        return self.minimove("run", deck, "--dry-run", *flags).splitlines()

    def saved(self, name):
        return [float(line) for line in (self.folder / name).read_text().splitlines()[2:]]

    def test_every_form_of_file_is_repeated(self):
        self.write("wide.mtx", WIDE)
        self.write("wide.mtx.gz", gzip.compress(WIDE.encode()))
        self.write("complex.mtx", BANNER + "complex hermitian\n2 2 2\n1 1 1e300 0\n2 1 1 2\n")
        self.write("empty.mtx", BANNER + "real general\n3 4 0\n")
        self.write("tall.csr", b"#rocALUTION binary csr file\n" + struct.pack("<10i2d", 1, 3, 1, 2, 0, 1, 1, 2, 0, 0, 8, 9))
        files = "[wide.mtx, wide.mtx.gz, complex.mtx, empty.mtx, tall.csr]"
        run = self.run_audited(self.deck(f"function: [hybmv, csr2hyb], precision: [s, z], matrix: {{file: {files}, entries: 301}}"))
        self.assertEqual(set(self.statuses(run)), {"passed"})
        self.assertEqual([sizes(result) for result in run["results"]],
                         [(200, 300, 300), (200, 300, 300), (200, 200, 300), (3, 4, 0), (453, 151, 302)] * 4)
        self.assertEqual(run["results"][0]["params"]["matrix"], {"file": "wide.mtx", "entries": 301})

    def test_each_copy_has_values_of_its_own(self):
        self.write("one.mtx", BANNER + "real general\n1 1 1\n1 1 7\n")
        self.write("x.mtx", vector("real", [1] * 50))
        repeated = "function: hybmv, matrix: {file: one.mtx, entries: 50}, x: x.mtx"
        self.run_audited(self.deck(f"{repeated}, save: a.mtx", f"{repeated}, save: b.mtx, variant: baseline",
                                   f"{repeated}, save: c.mtx, seed: 2"))
        self.assertEqual(len(set(self.saved("a.mtx") + self.saved("c.mtx"))), 100)
        self.assertEqual(self.saved("a.mtx"), self.saved("b.mtx"))

    def test_the_new_keys_sweep_and_are_told_apart(self):
        self.write("a.mtx", WIDE)
        deck = self.deck("function: hybmv, matrix: [{file: a.mtx}, {file: a.mtx, entries: [30, 6e2]}]",
                         "function: hybmv, matrix: {kind: mesh, rows: 90, unknowns: [1, 3], order: [RCM, random]}",
                         "function: hybmv, matrix: {kind: mesh, entries: 90, dimensions: 2}")
        self.assertEqual([line.split("\t")[4] for line in self.listing(deck)[:-1]],
                         ["a.mtx", "a.mtx(entries=30)", "a.mtx(entries=600)", "mesh(rows=90)", "mesh(rows=90,order=random)",
                          "mesh(rows=90,unknowns=3)", "mesh(rows=90,unknowns=3,order=random)", "mesh(entries=90,dimensions=2)"])
        run = self.run_audited(deck)
        self.assertEqual([result["matrix"]["nnz"] for result in run["results"][:3]], [3, 30, 600])
        self.assertEqual(run["deck"]["cases"][0]["matrix"], {"file": "a.mtx"})
        self.assertEqual(run["deck"]["cases"][4]["matrix"],
                         {"kind": "mesh", "rows": 90, "unknowns": 1, "dimensions": 3, "order": "random"})

    def test_each_mistake_gets_its_file_line_and_cause(self):
        self.write("a.mtx", WIDE)
        self.write("x.mtx", vector("real", [1, 2, 3]))
        for keys, cause in (("{file: a.mtx, entries: -1}", "at least 0"),
                            ("{file: a.mtx, entries: 2^62}", "at most"),
                            ("{file: a.mtx, entries: 3e9}", "'a.mtx', which is 2 x 3 with 3 entries, are past the limit"),
                            ("{file: a.mtx, entries: 30}, x: x.mtx", "has 3 elements, but the case needs 30"),
                            ("{file: a.mtx, entries: 30}, partition: user, ell_width: 9", "for 30 entries"),
                            ("{file: a.mtx, entries: 30}, cache_multiple: 2", "memory_share and cache_multiple size"),
                            ("{file: a.mtx, order: rcm}", "'order' needs a square matrix"),
                            ("{file: none.mtx, optional: true, entries: -1}", "at least 0"),
                            ("{kind: band, rows: 9, entries: 30}", "unknown key 'entries' in a band matrix"),
                            ("{kind: mesh}", "needs 'rows' or 'entries'"),
                            ("{kind: mesh, rows: 9, entries: 9}", "not both"),
                            ("{kind: mesh, entries: 9}, memory_share: 1%", "leave out"),
                            ("{kind: mesh, rows: 2^31}", "at most 2147483647"),
                            ("{kind: mesh, entries: 4e10}", "past the limit of 2147483647 rows"),
                            ("{kind: mesh, rows: 9, unknowns: 0}", "at least 1"),
                            ("{kind: mesh, unknowns: 7}, cache_multiple: 2", "at most 6"),
                            ("{kind: mesh, rows: 9, dimensions: 1}", "at least 2"),
                            ("{kind: mesh, rows: 9, order: rmc}", "did you mean 'rcm'")):
            with self.subTest(keys):
                self.assert_refused(self.deck("function: swap, n: 1", f"function: hybmv, matrix: {keys}"), "deck.yaml:4: ", cause)

    def test_what_does_not_fit_is_skipped_before_it_is_made(self):
        self.write("dense.mtx", "%%MatrixMarket matrix array real general\n200 200\n" + "1\n" * 40000)
        deck = self.deck("function: hybmv, matrix: [{file: dense.mtx, entries: 4e11}, {kind: mesh, rows: 2147483647, unknowns: 6}]",
                         defaults="timing: false, precision: z")
        for result in self.run_deck(deck, "--no-ceiling", status=3)["results"]:
            self.assertIn("does not fit in memory", result["reason"])

    def test_the_machine_sizes_a_mesh(self):
        probe = self.run_audited(self.deck("function: swap, n: 1"))
        share = 4e6 / probe["system"]["device"]["memory_bytes"]
        run = self.run_audited(self.deck(f"function: hybmv, matrix: {{kind: mesh, unknowns: [1, 4]}}, memory_share: {share:.12f}"))
        for rows, cols, nnz in map(sizes, run["results"]):
            self.assertAlmostEqual(12 * nnz + 8 * (rows + cols), 4e6, delta=6e4)

    def test_a_mesh_is_the_same_on_any_number_of_threads(self):
        for threads in ("1", "3"):
            deck = self.deck(f"function: hybmv, matrix: {{kind: mesh, rows: 1e5}}, init: rand_int, save: {threads}.mtx")
            self.minimove("run", deck, "--no-ceiling", env={"OMP_NUM_THREADS": threads})
        self.assertTrue(self.saved("1.mtx") == self.saved("3.mtx"))

    def test_the_audit_sees_a_matrix_that_is_too_small(self):
        self.write("a.mtx", WIDE)
        deck = self.deck("function: hybmv, matrix: [{file: a.mtx, entries: 3000}, {kind: mesh, rows: 3000}]")
        run = self.run_audited(deck)
        for result in run["results"]:
            result["matrix"]["nnz"] //= 2
        self.write("out.json", json.dumps(run))
        findings = self.findings("out.json", status=1)["findings"]
        self.assertEqual([f["code"] for f in findings if "does not have the sizes" in f["text"]], ["edited"] * 2)

    def test_the_folder_of_matrices_is_no_part_of_a_run(self):
        deck = self.deck("function: hybmv, matrix: {file: a.mtx, entries: 30}", "name: last, function: hybmv, matrix: {file: a.mtx}",
                         name="decks/deck.yaml")
        for folder in ("here", "there"):
            self.write(f"{folder}/a.mtx", WIDE)
        self.write("other/a.mtx", WIDE.replace("1 2 7", "2 2 7"))
        self.assertEqual(self.statuses(self.run_audited(deck, "--matrices-dir", "here")), ["passed"] * 2)
        resume = ("run", deck, "--no-ceiling", "--json", "out.json", "--resume", "--matrices-dir")
        self.minimove(*resume, "here", status=-9, env={"FAULT": "kill", "FAULT_CASE": "last"})
        self.assertIn("other input files", self.minimove(*resume, "other", status=2))
        self.assertIn("another deck", self.minimove(*resume, "here", "--set", "matrix.entries=60", status=2))
        self.assertIn("1 of 2 cases are done", self.minimove(*resume, "there"))
        self.assert_refused(deck, "deck.yaml:3: ", "neither beside the deck nor in", flags=["--matrices-dir", "decks"])
        self.assert_refused(deck, "--matrices-dir: nowhere is not a folder", flags=["--matrices-dir", "nowhere"])
        self.assert_refused(deck, "is an input", flags=["--matrices-dir", "here", "--json", "here/a.mtx"])
        self.write("decks/a.mtx", BANNER + "pattern general\n1 1 1\n1 1\n")
        self.assertEqual(sizes(self.run_audited(deck, "--matrices-dir", "here")["results"][0]), (30, 30, 30))

    def test_an_optional_file_may_be_missing_but_not_wrong(self):
        deck = self.deck("function: hybmv, matrix: {file: a.mtx, optional: true}")
        self.assertIn("skipped: the matrix file a.mtx is missing", self.listing(deck)[0])
        self.write("a.mtx", BANNER + "real general\n1 1 1\n2 1 1\n")
        self.assert_refused(deck, "a.mtx:3: the row index is 2")

    def test_without_its_files_the_deck_runs_its_meshes(self):
        run = self.run_audited(APPLICATIONS, *SHRUNK)
        self.assertEqual(self.statuses(run), ["passed"] * 4 + ["skipped"] * 7)
        self.assertIn("bayer10.mtx is missing; see --matrices-dir", self.printed)

    @needs_shared_data
    def test_with_its_files_the_deck_runs_all(self):
        run = self.run_audited(APPLICATIONS, *SHRUNK, "--matrices-dir", SHARED / "matrices/real")
        self.assertEqual(self.statuses(run), ["passed"] * 11)
        self.assertEqual(len(run["deck"]["inputs"]), 7)
        for result in run["results"]:
            self.assertAlmostEqual(result["matrix"]["nnz"], 4e5, delta=6e4)

    def test_the_scored_decks_have_a_mesh_and_give_each_kernel_a_quarter(self):
        for name in ("procurement-2", "procurement-2-small"):
            cases = self.run_deck(ROOT / f"inputs/{name}.yaml", "--no-ceiling", "--set", "skip=listed", status=1)["deck"]["cases"]
            weights = Counter()
            for case in cases:
                weights[case["function"].replace("get_", "set_"), case["variant"]] += case["weight"]
            self.assertEqual(list(weights.values()), [4] * 8)
            self.assertIn("mesh", [case["matrix"]["kind"] for case in cases if "matrix" in case])


if __name__ == "__main__":
    unittest.main()
