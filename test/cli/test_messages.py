"""Bad settings name their cause, a job's limits are heeded, and a user's text stays text."""
import csv
import json
import socket
import subprocess
import unittest
import xml.etree.ElementTree as xml

from support import BIN, EMULATOR, DriverTest

SWAP = "function: swap, n: 100"


class Causes(DriverTest):
    def test_a_stray_line_in_a_deck(self):
        cases = f"cases:\n  - {{{SWAP}}}\n"
        self.assert_refused(self.write("a.yaml", "# Note\nOur new nodes\n\n" + cases), "a.yaml:2: ", "'Our new nodes'", "begin with #")
        self.assert_refused(self.write("a.yaml", "name: Nodes: new\n" + cases), "a.yaml:1: ", "quote a value")

    def test_what_a_web_page_leaves_in_a_pasted_file(self):
        cases = f"cases:\n  - {{{SWAP}}}\n"
        for text, line in ((f"```yaml\n{cases}```\n", 1), (f"{cases}```\n", 3)):
            self.assert_refused(self.write("a.yaml", text), f"a.yaml:{line}: ", "a Markdown fence")
        words = "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n".split(" ")
        for count, line in ((1, 1), (2, 1), (4, 1), (5, 2), (8, 3)):
            self.write("a.mtx", " ".join(words[:count]) + "\u00a0" + " ".join(words[count:]))
            self.assert_refused(self.deck("function: hybmv, matrix: {file: a.mtx}"), f"a.mtx:{line}: this line has a no-break space")

    def test_a_bad_number_for_kokkos(self):
        deck = self.deck(SWAP)
        for value in ("abc", "0", "-1", "", "2x", "1000000", "99999999999999999999"):
            self.assert_refused(deck, f"--kokkos-num-threads: '{value}' is not a whole number from 1 to",
                                flags=[f"--kokkos-num-threads={value}"])
        self.assert_refused(deck, "--kokkos-num-threads: needs a value", flags=["--kokkos-num-threads"])
        self.assertIn("--kokkos-device-id: 'x'", self.minimove("info", "--kokkos-device-id=x", status=2))
        for variable, value in (("KOKKOS_NUM_THREADS", "0"), ("OMP_NUM_THREADS", "1000000")):
            self.assertIn(f"{variable}: '{value}'", self.minimove("rocblas-bench", "-f", "swap", status=2, env={variable: value}))

    def test_a_message_is_written_in_one_piece(self):
        """Otherwise those of several ranks or devices mix. A packet socket keeps the writes apart."""
        for command in (["run", "absent.yaml"], ["rocblas-bench", "-f", "swap", "--fortran"]):
            reader, writer = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with reader:
                with writer:
                    subprocess.run([*EMULATOR, BIN / "minimove", *command], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=writer)
                ours = [piece for piece in iter(lambda: reader.recv(1 << 16), b"") if piece.startswith(b"minimove: ")]
            self.assertEqual({piece[-1:] for piece in ours}, {b"\n"}, ours)

    def test_a_bench_that_times_nothing(self):
        self.assertIn("--iters is under 1", self.minimove("rocblas-bench", "-f", "swap", "--iters", "0"))


class ControlGroups(DriverTest):
    def test_a_limit_above_the_process_skips_a_case_in_both_versions(self):
        if subprocess.run("unshare -rm mount --bind /proc/version /proc/cmdline", shell=True, capture_output=True).returncode:
            self.skipTest("a private mount namespace cannot be made here")
        for name, text in {"1/memory/job/memory.limit_in_bytes": 300 << 20, "1/memory/job/memory.stat": f"total_rss {100 << 20}",
                           "1/memory/job/step/memory.limit_in_bytes": 2**63 - 4096, "1.own": "3:cpu:/\n2:blkio,memory:/job/step\n0::/",
                           "2/job/memory.max": 300 << 20, "2/job/memory.stat": f"anon {100 << 20}",
                           "2/job/step/memory.max": "max", "2.own": "0::/job/step"}.items():
            self.write(name, f"{text}\n")
        mounts = 'mount --bind $0 /sys/fs/cgroup && mount --bind $0.own /proc/$$/cgroup && exec "$@"'
        for version in "12":
            run = self.run_deck(self.deck(SWAP, "function: swap, n: 2^25"), "--no-ceiling",
                                launcher=["unshare", "-rm", "sh", "-c", mounts, version])
            self.assertEqual(self.statuses(run), ["passed", "skipped"])
            self.assertIn("200 MiB is free", run["results"][1]["reason"])


class Text(DriverTest):
    def test_a_nul_does_not_cut_a_path_short(self):
        self.write("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n")
        for key, keys in (("file", r'matrix: {file: ".\0.zip"}'), ("file", r'matrix: {file: "a.mtx\0"}'),
                          ("x", r'matrix: {file: a.mtx}, x: "a.mtx\0"'), ("save", r'matrix: {file: a.mtx}, save: "y\0.mtx"')):
            self.assert_refused(self.deck("function: hybmv, " + keys), f"deck.yaml:3: '{key}' has a NUL character")
        self.assert_refused(self.write("outer.yaml", "include: deck.yaml\0\n"), "outer.yaml:1: 'include' has a NUL character")
        contract = self.write("c.yaml", r'hosts: "a.mtx\0"')
        self.assertIn("c.yaml:1: 'hosts' has a NUL", self.minimove("audit", "out.json", "--contract", contract, status=2))
        bids = self.write("bids.yaml", r'{reference: &a {name: A, result: "a.mtx\0", devices: 1}, bids: [*a]}')
        self.assertIn("bids.yaml:1: 'result' has a NUL", self.minimove("rank", bids, status=2))

    def test_the_name_of_an_included_file_need_not_be_utf8(self):
        self.deck(SWAP, name="caf\udce9.yaml")
        self.assertIn("swap", self.minimove("run", self.write("outer.yaml", b"include: caf\xe9.yaml\n"), "--dry-run"))

    def test_control_characters_are_shown_as_escapes(self):
        text = "a\x1b[2J\0b\x7f\x9b\u202e\u2066\uffffé😀"
        shown = r"a\u001b[2J\u0000b\u007f\u009b\u202e\u2066\uffffé😀"
        typed = json.dumps(text[:-2])[:-1] + text[-2:] + '"'
        deck = self.deck(f"name: {typed}, note: {typed}, {SWAP}, weight: 1", f"skip: {typed}, {SWAP}", defaults="iters: 1")
        run = self.run_deck(deck, "--no-ceiling", "--csv", "out.csv", "--junit", "out.xml", status=1)
        self.assertEqual(run["results"][0]["name"], text)
        forms = [self.printed, self.minimove("run", deck, "--dry-run"), self.minimove("audit", "out.json", status=1),
                 self.minimove("compare", "out.json", "out.json", status=1),
                 *((self.folder / name).read_text(encoding="utf-8") for name in ("out.csv", "out.xml"))]
        for form in forms:
            self.assertIn(shown, form)
            self.assertNotRegex(form, "[\0-\x08\x0b-\x1f\x7f-\x9f\u202e\u2066\uffff]")
        row = next(csv.DictReader(forms[-2].splitlines()))
        self.assertEqual((row["name"], json.loads(row["params"])["note"]), (shown, text))
        self.assertTrue(xml.parse(self.folder / "out.xml").find("testsuite")[0].get("name").startswith(shown))
        self.findings("out.json", "--junit", "findings.xml", status=1)
        self.assertIn(shown, " ".join(f.get("message") for f in xml.parse(self.folder / "findings.xml").iter("failure")))
        self.assert_refused("no\x1b\udc9b.yaml", r"no\u001b\x9b.yaml")


if __name__ == "__main__":
    unittest.main()
