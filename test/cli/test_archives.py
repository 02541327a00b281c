"""Packed files and pipes."""
import bz2
import gzip
import io
import lzma
import os
import tarfile
import unittest
import zipfile

from support import DriverTest, tarball, vector

BANNER = "%%MatrixMarket matrix coordinate real general\n"
MATRIX = BANNER + "2 2 3\n1 1 4\n2 1 -1\n2 2 3\n"
OTHER = BANNER + "2 2 1\n1 1 5\n"


def zstd(data):
    """One frame of one stored block."""
    return b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little") + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd}


class Archives(DriverTest):
    def products(self, *files):
        """Of each file with x = 1, 10."""
        self.write("x.mtx.bz2", bz2.compress(vector("real", [1, 10]).encode()))
        self.minimove("run", self.deck(*(f"function: hybmv, matrix: {{file: '{file}'}}, x: x.mtx.bz2, save: y{i}.mtx"
                                         for i, file in enumerate(files))))
        return [[float(line) for line in (self.folder / f"y{i}.mtx").read_text().splitlines()[2:]] for i in range(len(files))]

    def assert_file_refused(self, name, content, *texts):
        self.write(name, content)
        self.assert_refused(self.deck(f"function: hybmv, matrix: {{file: {name}}}"), f"deck.yaml:3: {self.folder / name}", *texts)

    def test_each_compression_alone_and_around_a_tarball(self):
        shipped = tarball({"a/a_b.mtx": OTHER, "a/._a.mtx": "\0fork", "a/a.mtx": MATRIX, "a/a_coord.mtx": OTHER})
        files = [self.write(name + ending, pack(data)) for ending, pack in PACKERS.items()
                 for name, data in (("a.mtx", MATRIX.encode()), ("renamed.tar", shipped))]
        self.assertEqual(self.products(*files), [[4, 29]] * 10)

    def test_an_archive_gives_its_namesake_or_its_only_matrix(self):
        zipped = io.BytesIO()
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("b/b.mtx", MATRIX)
        files = [self.write("a.tar", tarball({"README": "x", "a_b.mtx": OTHER, "./a.mtx": MATRIX})), self.write("b.zip", zipped.getvalue()),
                 self.write("c.tar", tarball({"README": "x", "caf\u00e9/m.mtx": MATRIX})), self.write("d.tar", tarball({"data": MATRIX})),
                 self.write("e.mtx.gz", gzip.compress(MATRIX[:50].encode()) + gzip.compress(MATRIX[50:].encode()))]
        self.assertEqual(self.products(*files), [[4, 29]] * 5)

    def test_unsigned_integers(self):
        unsigned = BANNER.replace("real", "unsigned-integer") + "2 2 2\n1 1 {}\n2 2 9\n"
        self.assertEqual(self.products(self.write("a.mtx", unsigned.format(2**64 - 1))), [[2.0**64, 90]])
        for value in (-1, 0.5):
            self.assert_file_refused("a.mtx", unsigned.format(value), f":3: the value {value} is not an unsigned integer")

    def test_every_line_end_reads_the_same(self):
        for end in ("\r", "\r\n"):
            self.assertEqual(self.products(self.write("a.mtx", MATRIX.replace("\n", end))), [[4, 29]])
            # One of these puts a line's end across the reader's blocks of 1 MiB.
            for padding in range(3):
                text = BANNER + "%" * padding + "%\n" * 600000 + "1 1 1\n2 1 1\n"
                self.assert_file_refused("a.mtx", text.replace("\n", end), ":600003: the row index is 2")

    def test_a_choice_of_matrices_is_not_guessed(self):
        self.assert_file_refused("a.tar", tarball({"p.mtx": MATRIX, "q.mtx": OTHER}), "it has p.mtx, q.mtx")
        self.assert_file_refused("a.tar", tarball({"p/p.mtx": MATRIX, "q/q.mtx": OTHER}), "several matrices")
        self.assert_file_refused("a.tar", tarball({}), "holds no file")

    def test_a_fault_names_the_member_and_its_line(self):
        self.assert_file_refused("a.tar", tarball({"a/a.mtx": BANNER + "1 1 1\n2 1 1\n"}), "a.tar(a/a.mtx):3: the row index is 2")

    def test_damage_is_seen(self):
        whole = tarball({"a/a.mtx": MATRIX})
        for ending, pack in PACKERS.items():
            self.assert_file_refused("a.tar" + ending, pack(whole)[:-20 if ending else 530], "damaged or cut short")
        for data in (MATRIX.encode(), whole):
            self.assert_file_refused("a.gz", gzip.compress(data, 0).replace(b"1 1 4", b"1 1 5"), "checksum is wrong")
        deck = gzip.compress(b"cases: [{function: swap, n: 4}]", 0).replace(b"n: 4", b"n: 5")
        self.write("deck.gz", deck)
        self.assertIn("checksum is wrong", self.minimove("run", "-", status=2, launcher=["sh", "-c", 'cat deck.gz | "$@"', "sh"]))

    def test_a_member_that_is_passed_over_counts_towards_the_limit(self):
        junk = tarfile.TarInfo("a/junk")
        junk.size = 1 << 30
        self.assert_file_refused("a.tar.bz2", bz2.compress(junk.tobuf()) + bz2.compress(bytes(1 << 22)) * 40, "unpacks to more than")
        padded = gzip.compress(tarball({"a/a.mtx": MATRIX})) + gzip.compress(bytes(1 << 22)) * 40
        self.assert_file_refused("a.tar.gz", padded, "unpacks to more than")


class Pipes(DriverTest):
    def test_a_matrix_or_a_vector_on_a_pipe_is_refused_at_once(self):
        os.mkfifo(self.folder / "fifo.mtx")
        for keys in ("matrix: {file: fifo.mtx}", "matrix: {file: /dev/stdin}", "matrix: {file: '-'}",
                     "matrix: {kind: stencil5, grid: 2}, x: fifo.mtx"):
            self.deck("function: hybmv, " + keys)
            self.assertIn("is a pipe", self.minimove("run", "deck.yaml", status=2, input=MATRIX))

    def test_a_deck_on_the_standard_input_starts_its_paths_in_the_working_folder(self):
        self.write("a.mtx", MATRIX)
        for name in ("-", "/dev/stdin"):
            run = self.run_deck(name, "--no-ceiling", input="cases: [{function: hybmv, matrix: {file: a.mtx}, timing: false}]")
            self.assertEqual((run["deck"]["name"], self.statuses(run)), ("stdin", ["passed"]))
        self.assertIn("-:2: ", self.minimove("run", "-", status=2, input="cases:\n- {function: swap}"))
        self.minimove("audit", self.write("out.json.xz", lzma.compress((self.folder / "out.json").read_bytes())))


if __name__ == "__main__":
    unittest.main()
