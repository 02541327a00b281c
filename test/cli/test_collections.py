"""Patterns, folders and ranges as sweeps, and what the table and the CSV say of a sweep."""
import csv
import gzip
import os
import re
import unittest
from statistics import geometric_mean

from support import ROOT, SHARED, DriverTest, needs_matplotlib, needs_shared_data, tarball

REAL = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 4\n2 1 -1\n2 2 3\n"
COMPLEX = "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 2\n"
DENSE = "%%MatrixMarket matrix array real general\n4 100\n" + "1\n" * 400
BAD = REAL.replace("2 1 -1", "3 1 -1")


class SweepTest(DriverTest):
    def listing(self, case, *flags, name="deck.yaml"):
        """Each case's name, precision, details and any reason to skip it."""
        self.minimove("run", self.deck(case, name=name), "--dry-run", *flags)
        return [(cells[0], cells[2], *cells[4:]) for cells in (line.split("\t") for line in self.stdout.splitlines()[:-1])]


class Collections(SweepTest):
    def names(self, file, *flags, **options):
        return [row[0] for row in self.listing(f"function: hybmv, matrix: {{file: '{file}'}}", *flags, **options)]

    def test_a_pattern_and_a_folder_are_sweeps_in_sorted_order(self):
        for name in ("b.mtx", "a.mtx", "C.mtx", ".hidden.mtx", "notes.txt", "g/d/d.mtx", "g/d/d_b.mtx", "odd[1].mtx"):
            self.write("in [*]/m/" + name, REAL)
        self.write("in [*]/m/e.tar.gz", gzip.compress(tarball({"e/e.mtx": REAL})))
        os.symlink("..", self.folder / "in [*]/m/g/up")
        for file, names in (("m/?.mtx", "C a b"), ("m/[ab].*", "a b"), ("m", "C a b e d odd[1]"), ("m/g/", "d"), ("m/g*", "d"),
                            ("m/odd[1].mtx", "hybmv"), (".", "C a b e d odd[1]")):
            self.assertEqual(self.names(file, name="in [*]/deck.yaml"), names.split(), file)
        self.assertEqual(self.names("*.gz", "--matrices-dir", "in [*]/m"), ["e"])
        self.assertEqual(self.names("none.mtx", "--set", "matrix.file=m/g", "--matrices-dir", "in [*]"), ["d"])

    def test_a_stray_matrix_beside_the_deck_does_not_hide_the_folder_that_was_asked_for(self):
        for name in ("y.mtx", "m/a.mtx", "m/b.mtx", "other/c.mtx"):
            self.write(name, REAL)
        for file, names in ((".", "a b"), ("*.mtx", "a b"), ("y*", "y"), ("other", "c")):
            self.assertEqual(self.names(file, "--matrices-dir", "m"), names.split(), file)

    def test_two_stars_stand_for_any_depth_of_folders(self):
        for name in ("a.mtx", "g/b.mtx", "g/h/c.mtx", "g/h/i/d.mm", ".hidden/e.mtx"):
            self.write("m/" + name, REAL)
        os.symlink("..", self.folder / "m/g/up")
        for file, names in (("m/**/*.mtx", "a b c"), ("**/*.mtx", "a b c"), ("m/g/**/", "b c d"), ("?/**/h/**/*.m*", "c d"),
                            ("**/" * 40 + "c.mtx", "c"), (f"{self.folder}/m/**/?.mm", "d")):
            self.assertEqual(self.names(file), names.split(), file)

    def test_a_pattern_without_a_match_is_refused_unless_it_is_optional(self):
        (self.folder / "empty").mkdir()
        for file in ("*.mtx", "empty"):
            self.assert_refused(self.deck(f"function: hybmv, matrix: {{file: '{file}'}}"), f"deck.yaml:3: '{file}' stands for no matrix")
            row, = self.listing(f"function: hybmv, matrix: {{file: '{file}', optional: true}}")
            self.assertIn("stands for no matrix", row[-1])

    def test_a_pattern_that_yaml_takes_for_an_alias_asks_for_quotes(self):
        for file in ("*.mtx", "*", "*/*.tar.gz", "*[ab].mtx"):
            self.assert_refused(self.deck(f"function: hybmv, matrix: {{file: {file}}}"), "deck.yaml:3: ", "pattern of files in quotes")

    def test_a_mistyped_folder_is_named(self):
        for deck in (ROOT / "inputs/collection.yaml", self.deck("function: hybmv, matrix: {file: '*.mtx'}")):
            self.assert_refused(deck, "--matrices-dir: suitesprase is not a folder", flags=["--matrices-dir", "suitesprase"])

    def test_a_complex_file_takes_the_matching_precision_once(self):
        self.write("m/a.mtx", REAL)
        self.write("m/z.mtx", COMPLEX)
        for precision, expected in (("[s, d]", "a:f32_r a:f64_r z:f32_c z:f64_c"), ("[d, z]", "a:f64_r a:f64_c z:f64_c")):
            rows = self.listing(f"function: hybmv, matrix: {{file: m}}, precision: {precision}")
            self.assertEqual([f"{row[0]}:{row[1]}" for row in rows], expected.split())
        self.assertEqual([row[2] for row in self.listing("function: hybmv, matrix: {file: m}, alpha: {re: 2, im: 3}")],
                         ["a.mtx alpha=2", "z.mtx alpha=2+3i"])

    def test_files_that_cannot_run_are_skipped_by_name_and_counted(self):
        for name, text in (("bad.mtx", BAD), ("cut.mtx.gz", gzip.compress(DENSE.encode())[:-12]), ("dense.mtx", DENSE),
                           ("thin.mtx", REAL), (os.fsdecode(b"\xe9.mtx"), REAL), ("zero.mtx", b"\xff" * 99)):
            self.write("m/" + name, text)
        os.mkfifo(self.folder / "m/fifo.mtx")
        os.symlink("none", self.folder / "m/link.mtx")
        deck = self.deck("function: hybmv, matrix: {file: m}, partition: user, ell_width: [1, 50], variant: [baseline, tuned]")
        run = self.run_deck(deck, "--no-ceiling")
        self.assertEqual([(r["name"], r["params"]["ell_width"]) for r in run["results"] if r["status"] == "passed"][::2],
                         [("dense", 1), ("dense", 50), ("thin", 1)])
        closing = self.printed[self.printed.index("Skipped 6 of 8 matrix files, and 1 in part:\n"):]
        for line in ("m/bad.mtx:4: the row index is 3", "m/cut.mtx.gz: the packed data is damaged", "m/fifo.mtx: is a pipe",
                     "m/link.mtx: cannot be opened", "m/thin.mtx: ELL width 50", "m/?.mtx: its name is not UTF-8"):
            self.assertIn("  - " + line, closing)
        self.assertIn("the plan does not depend on the ELL width", self.printed)
        self.assertIn(run["deck"]["sha256"], self.minimove("run", "deck.yaml", "--dry-run"))
        (self.folder / "m").rename(self.folder / "gone")
        self.minimove("audit", "out.json")

    def test_a_file_named_alone_is_still_refused(self):
        self.write("a.mtx", REAL)
        self.write("bad.mtx", BAD)
        self.write("z.mtx", COMPLEX)
        for file, cause in (("bad.mtx", "the row index"), ("z.mtx", "is complex")):
            self.assert_refused(self.deck(f"function: hybmv, matrix: {{file: ['a*', {file}]}}"), cause)
        self.assert_refused(self.deck("function: hybmv, matrix: {file: 'a*'}, partition: user"), "needs one of")

    @needs_shared_data
    @needs_matplotlib
    def test_public_tarballs_go_to_a_report_in_two_commands(self):
        files = sorted((SHARED / "matrices/real").iterdir()) + [SHARED / "matrices/invalid/invalid_truncated_line_1.mtx"]
        for file in files:
            self.write(f"ss/{file.stem}.tar.gz", gzip.compress(tarball({f"{file.stem}/{file.name}": file.read_bytes()}), 1))
        run = self.run_deck(ROOT / "inputs/collection.yaml", "--matrices-dir", "ss", "--no-ceiling", "--set", "iters=1")
        page = self.report("out.json")
        with open(SHARED / "matrices/expected.csv", newline="") as table:
            expected = {row["file"][5:-4]: (int(row["nnz"]), "f64_c" if row["field"] == "complex" else "f64_r")
                        for row in csv.DictReader(table) if row["file"].startswith("real/")}
        self.assertEqual({r["name"]: (r["matrix"]["nnz"], r["precision"]) for r in run["results"]
                          if r["variant"] == "tuned" and r["status"] == "passed"}, expected)
        self.assertIn("Skipped 1 of 13 matrix files:", self.printed)
        self.assertIn("Tuned over baseline: geometric mean", self.printed)
        speed_ups, profile, _ = re.findall("(?s)<svg.*?</svg>", page)
        for name in expected:
            self.assertIn(f">{name}<", speed_ups)
        self.assertIn("performance profile of 12 problems", profile)
        self.assertIn("invalid_truncated_line_1.mtx):5: the line ends before its value", page)


class Ranges(SweepTest):
    def test_by_step_and_by_factor(self):
        for values, expected in (("{from: 2, to: 5}", [2, 3, 4, 5]), ("{from: 10, to: 35, step: 10}", [10, 20, 30]),
                                 ("{from: 1e3, to: 1e6, factor: 10}", [10**3, 10**4, 10**5, 10**6]),
                                 ("{From: 1, To: 4, Factor: 2^0.5}", [1, 2, 3, 4]), ("[7, {from: 9, to: 9}]", [7, 9]),
                                 (f"{{from: 2^54, to: {2**54 + 1}}}", [2**54, 2**54 + 1])):
            self.assertEqual([row[2] for row in self.listing(f"function: swap, n: {values}")], [f"n={n}" for n in expected])
        grids = self.listing("function: hybmv, matrix: {kind: stencil5, grid: 1}", "--set", "matrix.grid={from: 2, to: 9, factor: 2}")
        self.assertEqual([row[2] for row in grids], ["stencil5(2)", "stencil5(4)", "stencil5(8)"])

    def test_a_bad_range_is_named(self):
        for values, cause in (("from: 1", "needs 'from' and 'to'"), ("from: 2, to: 1", "is empty"), ("from: 1, to: 2, step: 0", "above 0"),
                              ("from: 0, to: 2, factor: 2", "'from' above 0"), ("from: 1, to: 2, factor: 1", "above 1"),
                              ("from: 1, to: 2, step: 1, factor: 2", "not both"), ("from: 1, to: 2, setp: 1", "did you mean 'step'"),
                              ("from: 1, to: 2, step: 0.5", "not a whole number"), ("from: 1, to: 2^62", "past the limit of 100000")):
            self.assert_refused(self.deck(f"function: swap, n: {{{values}}}"), "deck.yaml:3: ", cause)

    def test_fractions_that_steps_of_1_would_miss_need_a_step(self):
        product = "function: hybmv, matrix: {kind: stencil5, grid: 2}, partition: user, ell_factor: "
        for case in (product + "{from: 0.5, to: 2}", "function: swap, memory_share: {from: 1%, to: 3%}"):
            self.assert_refused(self.deck(case), "deck.yaml:3: ", "needs a 'step'")
        self.assertEqual([row[2].split("=")[-1] for row in self.listing(product + "{from: 0.1, to: 2.1}")], ["0.1", "1.1", "2.1"])

    def test_ell_factor_takes_fractions(self):
        self.write("a.mtx", DENSE)
        case = "function: hybmv, matrix: {file: a.mtx}, partition: user, ell_factor: "
        run = self.run_deck(self.deck(case + "[{from: 0, to: 0.3, step: 0.1}, 0.29, {from: 1, to: 3, factor: 3/2}]"), "--no-ceiling")
        self.assertEqual([(repr(r["params"]["ell_factor"]), r["matrix"]["ell_width"], r["status"]) for r in run["results"]],
                         [(factor, width, "passed") for factor, width in (
                             ("0", 0), ("0.1", 10), ("0.2", 20), ("0.3", 30), ("0.29", 29), ("1", 100), ("1.5", 150), ("2.25", 200))])
        self.minimove("audit", "out.json")
        self.assert_refused(self.deck(case + "-0.5"), "must be from 0")


class Standings(DriverTest):
    def test_the_closing_lines_and_the_csv_follow_from_the_medians(self):
        deck = self.deck("function: swap, n: [10, 100, 1000], variant: [baseline, tuned, kokkos-kernels, vendor]", defaults="iters: 1")
        run = self.run_deck(deck, "--no-ceiling", "--csv", "out.csv")
        seconds = {(r["variant"], r["params"]["n"]): r["seconds"]["median"] for r in run["results"] if r["status"] == "passed"}
        with open(self.folder / "out.csv", newline="") as table:
            rows = list(csv.DictReader(table))
        self.assertEqual({row["over_baseline"] for row in rows if row["variant"] != "tuned"}, {""})
        rows = [row for row in rows if row["variant"] == "tuned"]
        for rival in ("baseline", "kokkos-kernels", "vendor"):
            ratios = {n: seconds[rival, n] / seconds["tuned", n] for n in (10, 100, 1000) if (rival, n) in seconds}
            column = "over_" + rival.replace("-", "_")
            self.assertEqual([float(row[column]) for row in rows if row[column]], list(ratios.values()))
            self.assertEqual(f"Tuned over {rival}:" in self.printed, bool(ratios))
            if ratios:
                wins, worst = sum(ratio > 1 for ratio in ratios.values()), min(ratios, key=ratios.get)
                self.assertIn(f"Tuned over {rival}: geometric mean {geometric_mean(ratios.values()):.2f}, wins {wins} of 3 "
                              f"({wins / 3:.0%}), worst {ratios[worst]:.2f} on swap\n", self.printed)
        for row in rows:
            self.assertEqual(row["over_peer"], min(filter(None, (row["over_kokkos_kernels"], row["over_vendor"])), key=float, default=""))


if __name__ == "__main__":
    unittest.main()
