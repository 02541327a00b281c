"""A machine's findings by host: in the terminal, and on the sheets that are signed."""
import hashlib
import html
import os
import re
import shutil
import sys
import unittest

from job_array import at_speed
from nodes import NodeTest, built, wrong
from support import BIN, ROOT, needs_matplotlib

CONTRACT = "hosts: hosts.txt\nreference: gold.json\nmin_score: 90%\nnot_before: 2029-12-31\n"


class Machine(NodeTest):
    def setUp(self):
        super().setUp()
        faults = {3: [at_speed(0.8, rank=2)], 5: [wrong(rank=1, case="spmv")], **dict.fromkeys(range(8, 12), [at_speed(0.92)])}
        self.merge(*(self.node(f"nid{n:02}", *faults.get(n, [])) for n in range(1, 17) if n != 14), status=1)
        self.node("gold", name="gold.json")
        self.write("hosts.txt", "nid[01-16]")

    def test_the_verdict_comes_first_with_a_line_for_each_cause(self):
        self.hold("machine.json", CONTRACT, 1)
        self.assertEqual(self.stdout.splitlines()[:6], ["FAIL: 7 of 16 hosts",
                                                        "  nid05        wrong result   spmv, GPU 1",
                                                        "  nid14        missing",
                                                        "  nid03        20% slow       GPU 2, in 2 cases",
                                                        "  nid[08-11]   8% slow        all GPUs, in 2 cases", ""])
        self.assertIn("Bad hosts: nid[03,05,08-11,14]\n", self.stdout)
        self.assertNotIn("GPU-nid", self.stdout)

    def test_the_page_has_the_causes_the_terms_the_map_and_the_hashes(self):
        page = self.report("machine.json", "--contract", self.write("terms.yaml", CONTRACT), status=1)
        sheets, _, folded = page.partition("<details")
        self.assertRegex(sheets, r"FAIL: 7 of 16 hosts.*nid05.*nid14.*nid03.*nid\[08-11\].*Required.*in order.*Rates.*signature")
        terms = {cells[0]: cells[1:] for cells in re.findall(r"<th>([^<]*)</th><td>([^<]*)</td><td>([^<]*)</td><td[^>]*>([^<]*)<", sheets)}
        self.assertEqual(terms["Hosts"], ("16 listed", "15 ran", "NOT MET"))
        self.assertEqual(terms["Floors"], ("every device, in 3 cases", "the lowest rate is 84.2% of its floor", "NOT MET"))
        self.assertEqual(terms["Date"], ("from 2029-12-31", "from 2030-01-01", "met"))
        self.assertEqual(terms["Score, tuned"][::2], ("at least 180.0 GB/s", "met"))
        self.assertEqual(re.findall(r'<i class="(\w+)" title', sheets),
                         ["ok", "ok", "s3", "ok", "wrong", "ok", "ok", *["s1"] * 4, "ok", "ok", "gone", "ok", "ok"])
        self.assertRegex(sheets, "<td>swap</td><td>tuned</td><td[^>]*>475</td><td[^>]*>400</td><td[^>]*>500</td><td>NOT MET")
        for name in ("machine.json", "terms.yaml", "gold.json", "hosts.txt"):
            self.assertRegex(sheets, f"<td>{name}</td><td[^>]*>{hashlib.sha256((self.folder / name).read_bytes()).hexdigest()}")
        self.assertNotRegex(sheets, "GPU-nid|memory_share")
        self.assertRegex(folded, "GPU-nid03-2.*memory_share")
        self.assertNotRegex(page, f"Speed-up|Rate against size|{self.folder}")

    def test_a_file_too_large_to_parse_gets_the_same_sheets(self):
        script = ("import runpy, sys; sys.path.insert(0, sys.argv[1]); import minimove_report.driver as d; d.MOST_PARSED_BYTES = 9;"
                  "sys.argv = [sys.argv[1] + '/minimove-report', 'machine.json']; runpy.run_path(sys.argv[0], run_name='__main__')")
        whole = self.report("machine.json", status=1)
        self.call([sys.executable, "-c", script, ROOT / "src/report"], 1)
        brief = (self.folder / "report.html").read_text(encoding="utf-8")
        self.assertEqual(brief.partition("<details")[0], whole.partition("<details")[0])
        self.assertNotIn("<h3>Results", brief)


class Lines(NodeTest):
    def test_hosts_are_ranges_in_slurms_notation(self):
        self.write("hosts.txt", "n1 c[8-11] c13 d[098-101].site login x1c[0-1]n7 r[1-2]n[1-2]")
        self.minimove("audit", self.node("n1"), "--contract", self.write("c.yaml", "hosts: hosts.txt"), status=1)
        self.assertIn("Bad hosts: c[8-11,13],d[098-101].site,login,r1n[1-2],r2n[1-2],x1c0n7,x1c1n7\n", self.stdout)

    def test_a_warning_names_a_host_once_for_all_of_its_ranks(self):
        self.merge(*self.nodes(2, built(warnings=["the room is warm"])))
        self.assertIn("Warning on n[1-2]: the room is warm", self.printed)

    def test_a_fault_of_no_one_host_is_the_machines(self):
        self.merge(*self.nodes(2))
        self.assertEqual(self.printed.splitlines()[0], "PASS: 2 hosts")
        self.hold("machine.json", "soak: 1m", 1)
        self.assertEqual(self.stdout.splitlines()[:2], ["FAIL: the machine as a whole, of 2 hosts",
                                                        "  the machine   short soak   the soak lasted 0 s, and the contract asks for 60"])


class Pages(NodeTest):
    @needs_matplotlib
    def test_a_slow_spare_and_a_device_that_was_once_wrong_stand_out_in_a_trend(self):
        self.merge(*self.nodes(2), self.node("n3", wrong()), output="first.json", status=1)
        self.merge("first.json", self.node("n3", day=2), *self.repaired("n3"), output="accepted.json")
        self.merge(*self.nodes(3, day=9), self.node("spare", at_speed(0.7), day=9), status=1)
        trend = self.trend("accepted.json", "machine.json", status=1)
        self.assertEqual([device["device"] for device in trend["devices"] if device["once_wrong"]], ["GPU-n3-2"])
        page = self.report("trend.json", status=1).partition("<details")[0]
        self.assertRegex(page, "FAIL: 1 of 4 hosts.*spare</td><th>30% slow")
        self.assertRegex(page, "(?s)>70(.0)?%<.*>once wrong: 1<.*<td>once wrong</td><td>n3<")

    @needs_matplotlib
    def test_the_report_finds_a_python_that_can_draw(self):
        self.call([sys.executable, "-m", "venv", "--without-pip", "bare"])
        (self.folder / "other").mkdir()
        self.write("other/python3", f'#!/bin/sh\ntouch {self.folder}/used\nexec {sys.executable} "$@"\n').chmod(0o755)
        path = os.pathsep.join([str(self.folder / "bare/bin"), str(self.folder / "other"), os.environ["PATH"]])
        self.call([self.folder / "bare/bin/python3", ROOT / "scripts/report", self.node("n1")], env={"PATH": path})
        self.assertIn("<svg", (self.folder / "report.html").read_text(encoding="utf-8"))
        self.assertTrue((self.folder / "used").exists())

    def test_no_local_path_is_on_the_page(self):
        self.minimove("trend", self.folder / self.node("n1"), "--json", "trend.json")
        broken = self.write("deep/driver", "#!/bin/sh\nexit 9\n")
        shutil.copymode(BIN / "minimove", broken)
        self.call([sys.executable, "-S", ROOT / "scripts/report", "trend.json", "--driver", broken], 3)
        page = html.unescape((self.folder / "report.html").read_text(encoding="utf-8"))
        self.assertRegex(page, "driver gave no verdict.*pip install matplotlib.*>n1-1.json<")
        self.assertNotRegex(page, f"{self.folder.name}|{sys.executable}")


if __name__ == "__main__":
    unittest.main()
