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

sys.path.insert(0, str(ROOT / "src/report"))
from minimove_report import series  # noqa: E402
from minimove_report.run import Run, parse  # noqa: E402

RELEASED = ROOT / "test/released/1.json"
# Without the site's packages, and so without matplotlib.
PLAIN = [sys.executable, "-S", ROOT / "scripts/report"]
NO_DRIVER = {"PATH": "/none", "MINIMOVE_BIN": ""}


def run_in(path):
    return Run(parse(path.read_bytes()))


class ReportTest(SimulatedTest):
    def alone(self, *arguments, python=(), status=3):
        """Calls a copy of the report that has no driver to find."""
        shutil.copytree(ROOT / "src/report", self.folder / "copy/src/report", dirs_exist_ok=True)
        return self.call([sys.executable, *python, "copy/src/report/minimove-report", *arguments], status, NO_DRIVER)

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
        self.alone("made.json", python=["-S"])
        self.assertRegex(self.text(), r'<td>vendor</td><td class="n">2</td><td>2 of 3 \(67%\)</td><td class="n">0.5</td><td>b trans=N<')
        self.assertEqual(list(series.profiles(run)), [("f", 4, {"tuned": [1, 1, 1, 2], "vendor": [1, 2, 8]})])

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
        self.assertIn("(unconfirmed)", " ".join(picture.itertext()))
        self.assertIn(shown + " n=2", [text.text for text in picture.findall(".//{*}text")])

    def test_without_matplotlib_the_tables_stay_and_it_says_so(self):
        file = self.made_up(("a", {}, {"tuned": 2, "vendor": 3}))
        self.assertIn("install matplotlib", self.alone(file, python=["-S"]))
        page = (self.folder / "report.html").read_text()
        self.assertRegex(page, "install matplotlib.*Geometric mean.*>1.5<.*Results")
        self.assertNotIn("<svg", page)
        self.assertIn("install matplotlib", self.alone(file, "-o", "a.svg", python=["-S"], status=2))


class Verdicts(ReportTest):
    PASS, FAIL = 'good">Verdict<strong>pass<', 'bad">Verdict<strong>fail<'

    def setUp(self):
        super().setUp()
        self.simulate("sound.json", self.measured(), 100)

    def test_each_file_has_one_verdict_and_the_worst_gives_the_status(self):
        self.assertIn(self.PASS, self.tables("sound.json"))
        page = self.tables("out.json", "sound.json", status=1)
        self.assertEqual(re.findall(">Verdict<strong>(.*?)<", page), ["fail", "pass"])
        self.assertRegex(page, "Why it fails.*<td>no_ceiling<")
        self.assertNotRegex(page, "VALID|Acceptance|Audit|Contract")

    def test_files_of_each_version_are_judged_today(self):
        for version in (1, 2):
            old = ROOT / f"test/released/{version}.json"
            self.assertRegex(self.tables(old, status=1), "(?i)fail.*<td>cache_sized<.*<h3>Results")
            self.alone(old, python=["-S"])
            self.assertRegex(self.text(), "<strong>unconfirmed.*<h3>Results")
        newer = self.edit("sound.json", lambda run: run.update(schema_version=4))
        self.assertIn("schema_version", self.call([*PLAIN, newer], status=2))
        self.assertIn("schema_version", self.alone(newer, python=["-S"], status=2))

    def test_a_stored_verdict_counts_for_nothing(self):
        forged = self.edit("out.json", lambda run: run["summary"].update(verdict="VALID", exit_status=0, remarks=["flawless"]))
        page = self.tables(forged, status=1)
        self.assertRegex(page, f"{self.FAIL}.*<h3>Notes.*<td>verdict_changed<")
        self.assertNotIn("flawless", page)

    def test_an_edited_file_shows_its_faults_and_no_figure(self):
        edited = self.edit("sound.json", lambda run: run["summary"]["score"].update(tuned=1e4))
        page = self.tables(edited, status=1)
        self.assertRegex(page, f"{self.FAIL}.*summary.score.tuned is 10000")
        self.assertNotRegex(page, "GB/s|<table")
        self.assertIn("summary.score.tuned", self.call([*PLAIN, edited, "-o", "a.svg"], status=1))
        self.assertFalse((self.folder / "a.svg").exists())

    def test_without_a_driver_that_answers_the_page_is_unconfirmed(self):
        for flags, cause in (((), "no minimove program was found"), (("--driver", shutil.which("true")), "gave no verdict"),
                             (("--contract", self.write("terms.yaml", "ecc: any")), "no minimove program was found")):
            self.assertIn(cause, self.alone("sound.json", *flags, python=["-S"]))
            self.assertRegex(self.text(), f'{cause}.*wary">Verdict[^<]*<strong>unconfirmed.*100 GB/s')
            self.assertNotIn("tile good", self.text())
        self.alone(self.write("bids.yaml", "bids: []"), python=["-S"])
        self.assertRegex(self.text(), "<h2>Bids.*<strong>unconfirmed")
        self.alone("sound.json", "--driver", os.path.relpath(BIN / "minimove", self.folder), python=["-S"], status=0)
        self.assertIn("names no program", self.alone("sound.json", "--driver", "none", python=["-S"], status=2))

    def test_the_driver_is_found_in_an_installation_and_in_a_source_tree(self):
        layouts = [("share/minimove/report", "bin/minimove-report", "bin"),
                   *(("src/report/minimove-report", "scripts/report", f"{build}/bin") for build in ("build", "build-judge", "build-hip"))]
        for number, layout in enumerate(layouts):
            script, link, programs = (self.folder / str(number) / name for name in layout)
            shutil.copytree(ROOT / "src/report", script.parent)
            (script.parent / "minimove-report").rename(script)
            for path, target in ((link, script), (programs / "minimove", BIN / "minimove")):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(target)
            for path in (script, link):
                self.assertIn("sound.json: pass", self.call([sys.executable, "-S", path, "sound.json"], env=NO_DRIVER))

    def test_overrides_and_resumes_are_shown(self):
        self.run_deck(self.deck("function: swap, n: 9", defaults="iters: 5"), "--no-ceiling", "--set", "n=8")
        self.assertRegex(self.tables("out.json"), f"{self.PASS}.*<h3>Notes.*changed_deck.*--set n=8")
        cases = [f"name: {name}, function: swap, n: 9, floor: 1e9" for name in "ab"]
        self.measured(*cases, status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assertRegex(self.tables("out.json", status=1), "Missing<strong>2<.*<td>incomplete<")
        self.measured(*cases, flags=["--resume"])
        self.assertRegex(self.tables("out.json", status=1), "<td>resumed<.*<h3>Resumes.*>2 of 4<")

    def test_bids_stand_side_by_side_and_a_ranking_is_made_again(self):
        self.write("-bids.yaml", "reference: {result: sound.json, devices: 4, cost: 1}\nbids:\n"
                                 "- {name: X, result: out.json, devices: 1e9}\n- {name: <b>A, result: sound.json, devices: 6, cost: 3}\n"
                                 "- {name: B, result: sound.json, devices: 5, projected: {default: 2}}\n")
        page = self.tables("./-bids.yaml", status=1)
        self.assertRegex(page, rf"{self.FAIL}.*place 1</td><th>B \(projected\)</th><td[^>]*>2.50<"
                               ".*place 2</td><th>&lt;b&gt;A</th><td[^>]*>1.50<.*does not qualify</td><th>X<"
                               ".*Best per cost: </strong>1. &lt;b&gt;A<.*Ratio per cost.*>0.50<"
                               r".*default \(tuned\) \u00d7 2.*X, from out.json.*Fails: no_ceiling")
        self.assertIn("also an input", self.call([*PLAIN, "./-bids.yaml", "-o", "sound.json"], status=2))
        (self.folder / "made").mkdir()
        self.minimove("rank", "./-bids.yaml", "--json", "made/rank.json", status=1)
        self.edit("made/rank.json", lambda ranking: ranking["bids"][0].update(name="stale"), "made/rank.json")
        self.assertEqual(self.tables("made/rank.json", status=1), page.replace("-bids.yaml", "rank.json"))
        os.remove(self.folder / "-bids.yaml")
        self.assertRegex(self.tables("made/rank.json", status=3), "could not be judged.*bids.yaml.*place 1, unconfirmed</td><th>stale")
        self.tables("made/rank.json", "sound.json", status=3)
        self.tables("made/rank.json", "out.json", status=1)

    def test_bids_are_held_to_the_contract_and_a_ranking_remembers_it(self):
        self.write("bids.yaml", "reference: {result: sound.json, devices: 4}\nbids: [{name: A, result: sound.json, devices: 6}]")
        self.assertIn(self.PASS, self.tables("bids.yaml"))
        self.write("terms.yaml", "floors: {swap: 200}")
        page = self.tables("bids.yaml", "--contract", "terms.yaml", status=1)
        self.assertRegex(page, "Verdict under terms.yaml<strong>fail.*does not qualify</td><th>A<.*under_floor")
        (self.folder / "made").mkdir()
        self.minimove("rank", "bids.yaml", "--contract", "terms.yaml", "--json", "made/rank.json", status=1)
        self.assertEqual(self.tables("made/rank.json", status=1), page.replace("bids.yaml", "rank.json"))
        self.assertIn("bids.yaml:1", self.call([*PLAIN, self.write("bids.yaml", "bdis: []")], status=2))


class Files(ReportTest):
    """The released file fails, so a page that is written comes with status 1."""

    def page_at(self, output, status=1, **options):
        return self.call([*PLAIN, RELEASED, "-o", output], status, **options)

    def test_packed_results_and_the_standard_input(self):
        files = [self.write("r.json" + ending, module.compress(RELEASED.read_bytes()))
                 for ending, module in (("", gzip), (".bz2", bz2), (".xz", lzma))]
        self.call([*PLAIN, *files, self.write("plain.json.gz", RELEASED.read_bytes()), "-"], status=1, input=RELEASED.read_text())
        self.assertEqual(self.text().count("<h3>Results"), 5)

    def test_bad_input_is_named_and_gives_no_page(self):
        contents = (gzip.compress(RELEASED.read_bytes())[:99], b"\x28\xb5\x2f\xfd", "", "[]", "7", "{}", '{"kind": "trend"}')
        for content in contents:
            self.assertIn("report: bad.json:", self.call([*PLAIN, self.write("bad.json", content).name], status=2))
        self.assertIn("none.yaml: No such file", self.call([*PLAIN, "none.yaml"], status=2))
        self.assertEqual(os.listdir(self.folder), ["bad.json"])

    def test_a_different_file_is_kept_under_the_next_free_number(self):
        for content, kept in (("my own page", "report.html.1"), ("<!DOCTYPE html>edited", "report.html.2")):
            self.write("report.html", content)
            self.assertRegex(self.page_at("report.html"), f"is kept as .*{kept}")
            self.assertEqual(self.text(kept), content)
            self.assertIn("<h3>Results", self.text())
        self.page_at("report.html")
        self.write("empty.html", "")
        self.page_at("empty.html")
        self.assertEqual(sorted(os.listdir(self.folder)), ["empty.html", "report.html", "report.html.1", "report.html.2"])
        self.assertEqual(self.text("report.html.1"), "my own page")

    def test_an_input_is_refused_as_the_output_under_any_name(self):
        result, terms = self.write("r.json", RELEASED.read_bytes()), self.write("terms.yaml", "ecc: any")
        os.symlink("r.json", self.folder / "link.html")
        os.link(result, self.folder / "hard.html")
        for output in ("./r.json", "link.html", "hard.html", "terms.yaml"):
            self.assertIn("also an input", self.call([*PLAIN, RELEASED, result, "--contract", terms, "-o", output], status=2))
        self.assertEqual((result.read_bytes(), terms.read_text(), len(os.listdir(self.folder))), (RELEASED.read_bytes(), "ecc: any", 4))

    def test_it_writes_through_a_link_and_into_a_pipe_and_keeps_a_mode(self):
        private = self.write("private.html", "old")
        private.chmod(0o600)
        os.symlink("private.html", self.folder / "link.html")
        os.mkfifo(self.folder / "fifo")
        with ThreadPoolExecutor() as pool:
            piped = pool.submit((self.folder / "fifo").read_text)
            for output in ("fifo", "link.html", "/dev/stdout"):
                self.page_at(output)
        self.assertRegex(self.stdout, "(?s)^<!DOCTYPE.*</html>\n$")
        self.assertEqual([piped.result(), private.read_text(), self.text("private.html.1")], [self.stdout, self.stdout, "old"])
        self.assertEqual((private.stat().st_mode & 0o777, (self.folder / "link.html").is_symlink(), (self.folder / "fifo").is_fifo()),
                         (0o600, True, True))

    def test_a_failed_write_loses_nothing(self):
        self.write("old.html", "old")
        for output, cause in (("/dev/full", "No space"), (".", "directory"), ("none/a.html", "No such file")):
            self.assertIn(cause, self.page_at(output, 2))
        self.assertIn("too large", self.page_at("old.html", 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))))
        self.assertEqual((self.text("old.html"), os.listdir(self.folder)), ("old", ["old.html"]))


if __name__ == "__main__":
    unittest.main()
