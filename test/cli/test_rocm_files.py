"""rocSPARSE's matrix formats."""
import gzip
import struct
import unittest

from support import DriverTest, vector

SMTX = "% pruned\n2, 3, 3\n0 1 3\n1 2 0\n"
BSMTX = "4 6 18\n2 3\n0 1 3\n1 1 0\n"
TYPES = ["i", "q", "f", "d", "ff", "dd", "b"]


def rocsparseio(pointers=(0, 1, 3), indices=(1, 2, 0), values=(2, 3, 5), types=(0, 0, 3), base=0, by_columns=0, kind=2, nnz=3):
    """A matrix of 2 x 3."""
    data = b"ROCSPARSEIO.1".ljust(16 + 512, b"\0") + struct.pack("<9q", kind, by_columns, 2, 3, nnz, *types, base)
    for code, array in zip((TYPES[number] for number in types), (pointers, indices, values)):
        data += struct.pack(f"<2q{len(array)}{code[0]}", struct.calcsize(code), len(array) // len(code), *array)
    return data


class Formats(DriverTest):
    def products(self, x, files, keys=""):
        self.write("x.mtx", vector("real", x))
        cases = [f"function: hybmv, matrix: {{file: {self.write(name, data).name}}}, x: x.mtx, save: {name}.y{keys}"
                 for name, data in files.items()]
        self.minimove("run", self.deck(*cases), "--no-ceiling")
        return [[complex(*map(float, line.split())) for line in (self.folder / f"{name}.y").read_text().splitlines()[2:]]
                for name in files]

    def test_rocsparseio_in_each_type_base_and_direction(self):
        files = {f"{number}.rocsparseio": rocsparseio(types=(number % 2, 1 - number % 2, number)) for number in (0, 1, 2, 3, 6)}
        files["one.bin"] = rocsparseio((1, 2, 4), (2, 3, 1), base=1) + b"a second object"
        files["csc.gz"] = gzip.compress(rocsparseio((0, 1, 2, 3), (1, 0, 1), (5, 2, 3), by_columns=1))
        self.assertEqual(self.products([1, 10, 100], files), [[20, 305]] * 7)
        files = {f"{number}.bin": rocsparseio(values=(2, 1, 3, 0, 5, -1), types=(0, 0, number)) for number in (4, 5)}
        self.assertEqual(self.products([1, 10, 100], files, ", precision: z"), [[20 + 10j, 305 - 1j]] * 2)

    def test_a_pattern_takes_its_values_from_the_seed(self):
        def listed(rows, cols, entries):
            return f"%%MatrixMarket matrix coordinate pattern general\n{rows} {cols} {len(entries)}\n" + "".join(
                f"{i + 1} {j + 1}\n" for i, j in entries)
        blocks = [(i, j) for i in range(4) for j in range(6) if i >= 2 or j >= 3]
        for ending, text, same, x in ((".smtx", SMTX, listed(2, 3, [(0, 1), (1, 0), (1, 2)]), [1, 10, 100]),
                                      (".bsmtx", BSMTX, listed(4, 6, blocks), [10**j for j in range(6)])):
            self.write("same.mtx", same)
            found = self.products(x, {"a" + ending: text, "b" + ending: "\ufeff" + text.replace("\n", "\r").replace(" ", "\t"),
                                      f"c{ending}.gz": gzip.compress(text.encode())})
            self.minimove("run", self.deck("function: hybmv, matrix: {file: same.mtx, entries: 1}, x: x.mtx, save: y"), "--no-ceiling")
            self.assertEqual(found, [[float(line) for line in (self.folder / "y").read_text().splitlines()[2:]]] * 3)

    def test_a_line_may_hold_all_the_columns(self):
        self.write("m/a.smtx", "1 200000 200000\n0 200000\n" + " ".join(map(str, range(200000))))
        self.write("m/b.bsmtx", BSMTX)
        run = self.run_deck(self.deck("function: hybmv, matrix: {file: m}", "function: hybmv, matrix: {file: m/b.bsmtx, entries: 36}"),
                            "--no-ceiling")
        self.assertEqual([(r["matrix"]["nnz"], r["status"]) for r in run["results"]], [(n, "passed") for n in (200000, 18, 36)])

    def test_a_fault_is_named(self):
        for name, data, cause in (
                ("a.smtx", SMTX.replace("1 2 0", "1 3 0"), ":4: entry 1 has column 3, outside 0 to 2"),
                ("a.smtx", SMTX.replace("0 1 3", "0 4 3"), ":3: the row pointers do not rise from 0 to 3"),
                ("a.smtx", SMTX.replace("2, 3", "2,000 3"), ":2: '2,000' is among the sizes"),
                ("a.smtx", SMTX.replace(", ", ","), ":2: '2,3,3' is among the sizes, but is not a whole number; put a space"),
                ("a.smtx", SMTX.replace("0 1", "0\u00a01"), ":3: '0\u00a01' is among the row pointers, but is not a whole number; it has"),
                ("a.smtx", "1".encode("utf-16-le"), ":1: '1\\u0000' is among the sizes, but is not a whole number; this is binary"),
                ("a.smtx", SMTX + "7\n", ":5: '7' follows the 3 column indices"),
                ("a.smtx", f"1 1 {2**62}\n0 {2**62}\n0\n", f":3: the file ends after 1 of its {2**62} column indices"),
                ("a.smtx", f"{2**31} 1 0\n", ":1: the matrix is 2147483648 x 1, past the limit"),
                ("a.bsmtx", BSMTX.replace("2 3", "0 3"), ":2: blocks of 0 x 3 do not make up"),
                ("a.bsmtx", BSMTX.replace("18", "17"), ":2: blocks of 2 x 3 do not make up"),
                ("a.bsmtx", f"{2**20} {2**20} {2**40}\n{2**20} {2**20}\n0 1\n0\n", f":2: its {2**40} entries are past the limit"),
                ("a.rocsparseio", SMTX, ": not a rocsparseio file"),
                ("a.bin", rocsparseio()[:-1], ": the file ends after 2 of its 3 values"),
                ("a.bin", rocsparseio(kind=4), ": it holds a COO matrix"),
                ("a.bin", rocsparseio(nnz=2**62), ": it has 3 indices of 4 bytes, but its header promises"),
                ("a.bin", rocsparseio(base=1), ": entry 2 has column 0, outside 1 to 3"),
                ("a.bin", rocsparseio(types=(2, 0, 3)), ": its pointers are not integers")):
            self.write(name, data)
            self.assert_refused(self.deck(f"function: hybmv, matrix: {{file: {name}}}"), name + cause)
        self.write("x.smtx", "1 1 1 0 1 0")
        self.assert_refused(self.deck("function: hybmv, matrix: {file: x.smtx}, x: x.smtx"), "is a pattern, with no values")

    def test_the_bench_and_amds_decks_take_each(self):
        for kind, data, nnz in (("smtx", SMTX, "3"), ("bsmtx", BSMTX, "18"), ("rocsparseio", rocsparseio(), "3")):
            self.write(f"m/a.{kind}", data)
            for source in ([f"--{kind}", "a", "--matrices-dir", "m"], ["--file", f"m/a.{kind}"]):
                self.minimove("rocsparse-bench", "-f", "hybmv", "-v", "1", *source)
                row = dict(zip(*(line.split() for line in self.stdout.splitlines())))
                self.assertEqual((row["nnz_A"], row["verified"], row["import"]), (nnz, "yes", "a"))
            deck = self.write("deck.yaml", f"Tests: [{{function: csr2hyb, matrix: rocsparse_matrix_file_{kind}, filename: [a, absent]}}]")
            self.assertEqual(self.statuses(self.run_deck(deck, "--matrices-dir", "m", "--no-ceiling")), ["passed", "skipped"])


if __name__ == "__main__":
    unittest.main()
