"""What a deck means, and how a bad one is refused."""
import gzip
import unittest

from support import DriverTest, vector

CLEAN = """name: clean
defaults: {precision: f64_c}
cases:
  - name: one
    function: hybmv
    matrix: {kind: stencil5, grid: 1000}
    trans: T
    alpha: 0.001
"""


class Decks(DriverTest):
    def listing(self, deck, *flags):
        self.minimove("run", deck, "--dry-run", *flags)
        return self.stdout.splitlines()

    def test_lists_multiply_with_the_variant_fastest(self):
        deck = self.deck("function: swap, variant: [baseline, tuned], n: [1, [2]], precision: [s, z]")
        self.assertEqual([line.split("\t")[2:] for line in self.listing(deck)[:3]],
                         [["f32_r", "baseline", "n=1"], ["f32_r", "tuned", "n=1"], ["f64_c", "baseline", "n=1"]])
        self.assertTrue(self.listing(deck)[-1].startswith("8 cases"))

    def test_defaults_reach_only_the_functions_that_take_them(self):
        deck = self.deck("function: swap, n: 4", "function: inverse_permutation, n: 4",
                         defaults="trans: [N, T], incx: 2, precision: [s, d]")
        self.assertEqual([line.split("\t")[2::2] for line in self.listing(deck)[:-1]],
                         [["f32_r", "n=4 incx=2"], ["f64_r", "n=4 incx=2"], ["i32", "n=4"]])

    def test_filter_category_and_set(self):
        deck = self.deck("name: a-1, function: swap, n: 4, category: x", "name: b-1, function: swap, n: 4",
                         "function: hybmv, matrix: {kind: stencil5, grid: 9}")
        self.assertEqual(len(self.listing(deck, "--filter=-1")), 3)
        self.assertEqual(len(self.listing(deck, "--filter", "b-1", "--filter", "hybmv")), 3)
        self.assertEqual(len(self.listing(deck, "--category", "X")), 2)
        changed = self.listing(deck, "--set", "n=[5, 2^3]", "--set", "matrix.grid=3")
        self.assertEqual([line.split("\t")[4] for line in changed[:-1]], ["n=5", "n=8"] * 2 + ["stencil5(3)"])
        for setting in ("pattern=block", "matrix.file=a.mtx"):
            self.assert_refused(deck, "no case takes", flags=["--set", setting])
        self.assert_refused(deck, "none of the 3 cases", flags=["--filter", "zzz"])
        self.assert_refused(deck, "--set icnx=2", "did you mean 'incx'", flags=["--set", "icnx=2"])

    def test_a_deck_as_people_save_or_type_it_means_the_same(self):
        expected = self.listing(self.write("clean.yaml", CLEAN))
        forms = [b"\xef\xbb\xbf" + CLEAN.encode(), CLEAN.encode("utf-16"), gzip.compress(CLEAN.encode()),
                 CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", " \n\n"), CLEAN.rstrip(), CLEAN.replace(": ", ":\t"),
                 CLEAN.upper().replace("ONE", "one"), "---\n" + CLEAN + "...\n", CLEAN.replace("f64_c", "Z"),
                 CLEAN.replace("0.001", "1D-3"), ("# a comment\n" + CLEAN).replace("\n", "\r"),
                 *(CLEAN.replace("1000", n) for n in ("1e3", "1_000", "10^3", "'1000'", "01000", "1000.0"))]
        for form in forms:
            self.assertEqual(self.listing(self.write("résumé 1.yaml", form)), expected, form)

    def test_a_no_break_space_is_named(self):
        deck = self.write("deck.yaml", "name:\u00a0one\ncases: [{function: swap, n: 9}]\n")
        self.assert_refused(deck, "deck.yaml:1", "no-break space")

    def test_each_mistake_gets_its_file_line_and_cause(self):
        self.write("complex.mtx", "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 2\n")
        self.write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n2 1 1\n")
        self.write("huge.mtx", vector("real", [1e300]))
        self.write("x.mtx", vector("real", [1, 2]))
        grid = "function: hybmv, matrix: {kind: stencil5, grid: 3}"
        for case, cause in (
                ("function: swap, n: 4, icnx: 2", "did you mean 'incx'"),
                ("function: swap, n: 4, trans: T", "unknown key 'trans' in a swap case"),
                ("function: swap, n: 4, N: 5", "'N' is repeated"),
                ("function: swpa, n: 4", "did you mean 'swap'"),
                ("n: 4", "no 'function'"),
                ("function: swap", "'n' is missing"),
                ("function: swap, n: -4", "at least 0"),
                ("function: swap, n: 1.5", "not a whole number"),
                ("function: swap, n: {a: 1}", "needs a single value"),
                ("function: swap, n: []", "empty list"),
                ("function: swap, n: 1,000", "comma"),
                ("function: swap, n: [1,000]", "comma"),
                ("function: swap, n: '1,000'", "comma"),
                ("function: swap, n: 2^64", "too large"),
                ("function: swap, n: 2^40, incx: 2^40", "overflows"),
                ("function: swap, n: 4, incy: 0", "'incy' is 0"),
                ("function: swap, n: 4, variant: tund", "did you mean 'tuned'"),
                ("function: swap, n: 4, precision: i32", "not i32"),
                ("function: swap_strided_batched, n: 4, stride_x: 3, batch_count: 2", "would overlap"),
                ("function: set_vector, n: 4, incx: -1", "at least 1"),
                ("function: inverse_permutation, n: 2^32", "precision: i64"),
                ("function: hybmv, matrix: {kind: stencil28, grid: 3}", "did you mean 'stencil27'"),
                ("function: hybmv, matrix: {kind: stencil27, grid: 2000}", "at most 1290"),
                ("function: hybmv, matrix: {kind: uniform, rows: 4}", "'per_row' is 16"),
                ("function: hybmv, matrix: {file: none.mtx}", "none.mtx: cannot be opened"),
                ("function: hybmv, matrix: {file: bad.mtx}", "bad.mtx:3: the row index is 2"),
                ("function: hybmv, matrix: {file: complex.mtx}", "is complex"),
                (grid + ", partition: user", "needs one of 'ell_width'"),
                (grid + ", partition: user, ell_width: 2^62", "ELL width 4611686018427387904"),
                (grid + ", x: x.mtx", "has 2 elements, but the case needs 9"),
                (grid + ", alpha: {im: 2}", "has an imaginary part"),
                (grid + ", ell_width: 2", "needs 'partition: user'"),
                (grid + ", max_spread: 5", "such as 5%"),
                ("function: hybmv, matrix: {file: huge.mtx}, precision: s", "too large for f32_r"),
                (grid + ", alpha: .nan", "must be finite"),
                (grid + ", save: y.mtx, trans: [N, T]", "its own file")):
            with self.subTest(case):
                self.assert_refused(self.deck("function: swap, n: 1", case), "deck.yaml:4: ", cause)

    def test_a_file_that_is_no_deck_is_refused(self):
        for text, cause in (("", ":1: the deck is empty"), ("case: []\n", ":1: unknown key 'case'"),
                            ("cases:\n\t- {n: 1}\n", ":2: not valid YAML"), ("cases: [\n", "not valid YAML"),
                            (",\n", "not valid YAML"), ("cases: &a [*a]\n", "contains it"),
                            (b"cases: [{function: swap, n: 1, name: \xe9}]\n", "not UTF-8"),
                            ("defaults: {trans: Q}\ncases: [{function: swap, n: 1}]\n", ":1: unknown trans")):
            with self.subTest(text):
                self.assert_refused(self.write("deck.yaml", text), "deck.yaml", cause)

    def test_each_limit_is_named(self):
        laughs = "a0: &a0 [1, 1, 1]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 12))
        sizes = list(range(100))
        for depth in range(20):
            self.write(f"{depth}.yaml", f"include: {depth + 1}.yaml\n")
        self.write("bomb.mtx", gzip.compress(b"%%MatrixMarket matrix array real general\n9999 99999\n")
                   + gzip.compress((b" " * 999 + b"1\n") * 10000) * 30)
        for text, cause in (("#" * (5 << 20), "limit of 4.0 MiB"),
                            ("cases: " + "[" * 100 + "]" * 100, "limit of 64"),
                            (laughs, "aliases expand past the limit"),
                            ("include: deck.yaml\n", "a cycle"),
                            ("include: 0.yaml\n", "16 deep"),
                            (f"cases: [{{function: swap, n: {sizes}, incx: {sizes}, incy: {sizes}}}]", "1000000 cases"),
                            ("Tests: [{function: swap, N: 1..9000000000}]", "9000000000 cases"),
                            ("cases: [{function: hybmv, matrix: {file: bomb.mtx}}]", "unpacks to more than")):
            with self.subTest(cause):
                self.assert_refused(self.write("deck.yaml", text), cause)

    def test_usage(self):
        self.assertIn("inputs/quick.yaml", self.minimove("--help"))
        self.assertIn("function: hybmv", self.minimove("run", "--help"))
        self.assertIn("did you mean 'run'", self.minimove("rnu", status=2))
        self.assertIn("--jsno", self.minimove("run", "deck.yaml", "--jsno", status=2))
        self.assertIn("none.yaml: cannot be opened", self.minimove("run", "none.yaml", status=2))
        self.assertIn("no flag --kokkos-tread", self.minimove("info", "--kokkos-tread=1", status=2))
        self.assertRegex(self.minimove("info", "--kokkos-num-threads=1"), r"cpu\.threads +1\n")


if __name__ == "__main__":
    unittest.main()
