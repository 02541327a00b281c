"""The report: its numbers, its pictures, its text and its files."""
import bz2
import gzip
import json
import lzma
import os
import re
import resource
import shutil
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from simulated import SimulatedTest
from support import BIN, ROOT, needs_matplotlib

sys.path.insert(0, str(ROOT / "scripts"))
from minimove_report import series  # noqa: E402
from minimove_report.run import Run, parse  # noqa: E402

RELEASED = ROOT / "test/released/1.json"
# Without the site's packages, and so without matplotlib.
PLAIN = [sys.executable, "-S", ROOT / "scripts/report"]


def run_in(path):
    return Run(parse(path.read_bytes()))


class ReportTest(SimulatedTest):
    def alone(self, *arguments, python=(), **options):
        """Calls a copy of the report that has no driver to find."""
        shutil.copytree(ROOT / "scripts", self.folder / "copy/scripts", dirs_exist_ok=True)
        return self.call([sys.executable, *python, "copy/scripts/report", *arguments], env={"PATH": "/none", "MINIMOVE_BIN": ""}, **options)

    def text(self, name="report.html"):
        return (self.folder / name).read_text(encoding="utf-8")

    def tables(self, *arguments, status=0):
        """The page without its charts, which take long to draw."""
        self.printed = self.call([*PLAIN, *arguments], status)
        return self.text()

    def made_up(self, *problems):
        """A result file of problems, each a name, its parameters, and its seconds by variant or None for a skip."""
        file = json.loads(RELEASED.read_text())
        file["deck"]["cases"], file["results"] = [], []
        for name, params, times in problems:
            for variant, seconds in times.items():
                timed = {"seconds": {"median": seconds}, "gbytes_per_s": 1 / seconds,
                         "working_set_bytes": params.get("n", 1) * params.get("batch_count", 1)} if seconds else {}
                file["results"].append({"case": len(file["results"]), "rank": 0, "params": params, **timed,
                                        "status": "passed" if seconds else "skipped"})
                file["deck"]["cases"].append({"name": name, "function": "f", "precision": "f64_r", "variant": variant})
        return self.write("made.json", json.dumps(file))


class Numbers(ReportTest):
    def test_speed_ups_standings_and_profiles(self):
        run = run_in(self.made_up(("f", {"matrix": {"file": "x/a.tar.gz"}}, {"tuned": 1, "vendor": 8}),
                                  ("f", {"matrix": {"file": "b.mtx"}, "trans": "N"}, {"tuned": 2, "vendor": 1}),
                                  ("f", {"matrix": {"file": "b.mtx"}, "trans": "T"}, {"tuned": 2, "vendor": None}),
                                  ("f", {"matrix": {"file": "b.mtx"}, "trans": "C"}, {"tuned": 1, "vendor": 2})))
        speeds = series.speed_ups(run)
        self.assertEqual(speeds, [("a", {"vendor": 8}), ("b trans=N", {"vendor": 0.5}), ("b trans=C", {"vendor": 2})])
        standing, = series.standings(speeds)
        self.assertEqual(standing._replace(geometric_mean=round(standing.geometric_mean, 12)), ("vendor", 3, 2, 2, 0.5, "b trans=N"))
        self.assertEqual(series.profiles(run), [("f", 4, {"tuned": [1, 1, 1, 2], "vendor": [1, 2, 8]})])

    def test_only_a_swept_size_is_joined_and_other_keys_part_the_curves(self):
        swept = [("s", {"n": n, "stride_x": n, "batch_count": count}, {"tuned": 1}) for n in (4, 1, 2) for count in (1, 10)]
        found = series.rates(run_in(self.made_up(*swept, *(("w", {"n": 5, "incx": inc}, {"tuned": 2}) for inc in (1, 2)))))
        self.assertEqual(found, [("f", "f", None, {"tuned": [(5, 0.5), (5, 0.5)]}),
                                 ("s batch_count=1", "f", "n", {"tuned": [(1, 1), (2, 1), (4, 1)]}),
                                 ("s batch_count=10", "f", "n", {"tuned": [(10, 1), (20, 1), (40, 1)]})])


class Pictures(ReportTest):
    @needs_matplotlib
    def test_text_stays_text_and_curves_are_joined(self):
        name = "_$x^$ <b>\x1b\0\x9b\u202e\uffff\ud800\u6f22"
        shown = r"_$x^$ <b>\u001b\u0000\u009b\u202e\uffff\ud800" + "\u6f22"
        file = self.made_up(*((name, {"n": n}, {"baseline": n, "tuned": 3}) for n in (1, 2, 4)))
        self.alone(file)
        page = self.text()
        self.assertNotRegex(page, "[\0-\t\x0b-\x1f\x7f-\x9f\u202e]|<b>")
        root = ElementTree.fromstring(page.replace('<meta charset="utf-8">', ""))
        ids = [element.get("id") for element in root.iter() if element.get("id")]
        self.assertEqual(len(ids), len(set(ids)))
        self.assertLessEqual(set(re.findall(r'(?:href="|url\()#([^")]*)', page)), set(ids))
        curves = [element[0].get("d") for element in root.iter() if "-curve-" in element.get("id", "")]
        self.assertEqual([re.findall("[ML]", curve) for curve in curves], [["M", "L", "L"]] * 2)
        self.assertIn(shown, [cell.text for cell in root.iter("td")])
        self.alone(file, "-o", "chart.svg")
        picture = ElementTree.fromstring(self.text("chart.svg"))
        self.assertIn("(not audited)", " ".join(picture.itertext()))
        self.assertIn(shown + " n=2", [text.text for text in picture.findall(".//{*}text")])

    def test_without_matplotlib_the_tables_stay_and_it_says_so(self):
        file = self.made_up(("a", {}, {"tuned": 2, "vendor": 3}))
        self.assertIn("need matplotlib", self.alone(file, python=["-S"]))
        page = (self.folder / "report.html").read_text()
        self.assertRegex(page, "need matplotlib.*Geometric mean.*>1.5<.*Results")
        self.assertNotIn("<svg", page)
        self.assertIn("need matplotlib", self.alone(file, "-o", "a.svg", python=["-S"], status=2))


class Trust(ReportTest):
    GREEN = 'class="tile good"'

    def setUp(self):
        super().setUp()
        self.run_file = self.measured()
        self.simulate("sound.json", self.run_file, 100)

    def test_an_edited_file_shows_its_faults_and_no_figure(self):
        self.assertIn(self.GREEN + ">Verdict<strong>VALID", self.tables("sound.json"))
        edited = self.edit("sound.json", lambda run: run["summary"]["score"].update(tuned=1e4))
        page = self.tables(edited, status=1)
        self.assertRegex(page, "FAILED.*summary.score.tuned is 10000")
        self.assertNotRegex(page, self.GREEN + "|VALID|GB/s")
        self.call([*PLAIN, edited, "-o", "a.svg"], status=1)
        self.assertFalse((self.folder / "a.svg").exists())

    def test_without_a_driver_that_answers_nothing_is_green(self):
        for flags, cause in (((), "no minimove program was found"), (("--driver", shutil.which("true")), "did not say that")):
            self.assertIn(cause, self.alone("sound.json", *flags, python=["-S"]))
            self.assertRegex(self.text(), f"Not audited.*{cause}.*unconfirmed")
            self.assertNotRegex(self.text(), self.GREEN + "|VALID")
        self.alone("sound.json", "--driver", BIN / "minimove", python=["-S"])
        self.assertIn(self.GREEN, self.text())
        self.assertIn("names no program", self.alone("sound.json", "--driver", "none", python=["-S"], status=2))

    def test_an_installed_report_finds_its_driver(self):
        shutil.copytree(ROOT / "scripts", self.folder / "prefix/share/minimove")
        (self.folder / "prefix/bin").mkdir()
        os.symlink(BIN / "minimove", self.folder / "prefix/bin/minimove")
        os.symlink("../share/minimove/report", self.folder / "prefix/bin/minimove-report")
        for script in ("prefix/bin/minimove-report", "prefix/share/minimove/report"):
            self.call([sys.executable, "-S", script, "sound.json"], env={"PATH": "/none", "MINIMOVE_BIN": ""})
            self.assertIn(self.GREEN, self.text())

    def test_overrides_and_resumes_are_shown(self):
        case = "function: swap, n: 9, floor: 1e9"
        self.run_deck(self.deck("function: swap, n: 9", defaults="iters: 5"), "--no-ceiling", "--set", "floor=1e-9")
        page = self.tables("out.json")
        self.assertRegex(page, "provisional.*--set floor=1e-9")
        self.assertNotIn(self.GREEN, page)
        cases = [f"name: {name}, {case}" for name in "ab"]
        self.measured(*cases, status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assertIn("<strong>incomplete", self.tables("out.json"))
        self.measured(*cases, flags=["--resume"])
        self.assertRegex(self.tables("out.json"), "Remarks.*was resumed.*<h3>Resumes.*>2 of 4<")

    def test_an_invalid_run_is_nowhere_green(self):
        page = self.tables(RELEASED)
        self.assertRegex(page, "INVALID.*Acceptance<strong>passed")
        self.assertNotIn(self.GREEN, page)

    def test_bids_stand_side_by_side_and_a_ranking_is_made_again(self):
        self.write("bids.yaml", "reference: {result: sound.json, devices: 4, cost: 1}\nbids:\n"
                                "- {name: X, result: out.json, devices: 1e9}\n- {name: <b>A, result: sound.json, devices: 6, cost: 3}\n"
                                "- {name: B, result: sound.json, devices: 5, projected: {default: 2}}\n")
        page = self.tables("bids.yaml")
        self.assertRegex(page, r"place 1</td><th>B \(projected\)</th><td[^>]*>2.50<.*place 2</td><th>&lt;b&gt;A</th><td[^>]*>1.50<"
                               ".*does not qualify</td><th>X<.*<small>INVALID.*Best per cost: </strong>1. &lt;b&gt;A<"
                               ".*Ratio per cost.*>0.50<.*default \u00d7 2.*Does not qualify: INVALID")
        (self.folder / "made").mkdir()
        self.minimove("rank", "bids.yaml", "--json", "made/rank.json", status=1)
        self.assertEqual(self.tables("made/rank.json"), page.replace("bids.yaml", "rank.json"))
        edited = self.edit("made/rank.json", lambda ranking: ranking["bids"][0].update(projected=False), "made/edited.json")
        self.assertNotIn("place 1", self.tables(edited, status=1))
        os.remove(self.folder / "bids.yaml")
        self.assertRegex(self.tables("made/rank.json"), "Not audited.*bids.yaml.*place 1, unconfirmed")


class Files(ReportTest):
    def page_at(self, output, status=0, **options):
        return self.call([*PLAIN, RELEASED, "-o", output], status, **options)

    def test_packed_results_and_the_standard_input(self):
        files = [self.write("r.json" + ending, module.compress(RELEASED.read_bytes()))
                 for ending, module in (("", gzip), (".bz2", bz2), (".xz", lzma))]
        self.call([*PLAIN, *files, self.write("plain.json.gz", RELEASED.read_bytes()), "-"], input=RELEASED.read_text())
        self.assertEqual((self.folder / "report.html").read_text().count("<h3>Results"), 5)
        self.assertIn("cut.gz: ", self.call([*PLAIN, self.write("cut.gz", files[0].read_bytes()[:99])], status=2))
        self.assertIn("zstd -dc", self.call([*PLAIN, self.write("r.json.zst", b"\x28\xb5\x2f\xfd")], status=2))

    def test_the_page_replaces_no_input_whatever_its_name(self):
        old = [self.write(name, "node1") for name in ("hosts", "hosts.csv", "a.tgz", "a.csr", "deck.yaml")]
        os.symlink("deck.yaml", self.folder / "link.html")
        for output in (*old, "link.html"):
            self.assertIn("would replace", self.page_at(output, 2))
        self.assertEqual({path.read_text() for path in old}, {"node1"})
        for _ in range(2):
            self.page_at("page")

    def test_the_output_is_written_as_cp_would(self):
        private, twin = self.write("private.html", "old"), self.write("twin.html", "old")
        private.chmod(0o600)
        os.symlink("private.html", self.folder / "link.html")
        os.link(twin, self.folder / "hard.html")
        os.mkfifo(self.folder / "fifo")
        with ThreadPoolExecutor() as pool:
            piped = pool.submit((self.folder / "fifo").read_text)
            for output in ("fifo", "link.html", "hard.html", "/dev/stdout"):
                self.page_at(output)
        self.assertRegex(self.stdout, "(?s)^<!DOCTYPE.*</html>\n$")
        self.assertEqual([piped.result(), private.read_text(), twin.read_text()], [self.stdout] * 3)
        self.assertEqual((private.stat().st_mode & 0o777, (self.folder / "link.html").is_symlink(), (self.folder / "fifo").is_fifo()),
                         (0o600, True, True))

    def test_a_refusal_or_a_failed_write_loses_nothing(self):
        old = [self.write(name, "old") for name in ("old.html", "other.json")]
        os.symlink("none", self.folder / "dangling")
        for output, cause in (("dangling", "link to nothing"), ("/dev/full", "No space"), ("other.json", "would replace"),
                              (".", "directory")):
            self.assertIn(cause, self.page_at(output, 2))
        self.assertIn("also an input", self.call([*PLAIN, "old.html", "-o", "./old.html"], status=2))
        self.assertIn("too large", self.page_at("old.html", 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))))
        self.assertEqual([path.read_text() for path in old], ["old", "old"])
        self.assertEqual(sorted(os.listdir(self.folder)), ["dangling", "old.html", "other.json"])


if __name__ == "__main__":
    unittest.main()
