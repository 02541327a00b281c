"""The report of a whole machine: a merged file, a contract, and a trend."""
import json
import os
import re
import sys
import unittest
from xml.etree import ElementTree

from job_array import SLOW, JobArrayTest, at_speed
from support import ROOT, needs_matplotlib

# Without the site's packages, and so without the charts.
PLAIN = [sys.executable, "-S", ROOT / "scripts/report"]


class MachineReportTest(JobArrayTest):
    def tables(self, *arguments, status=0):
        self.call([*PLAIN, *arguments], status)
        return (self.folder / "report.html").read_text(encoding="utf-8")

    def rows(self, page, heading):
        """Of the first table after the heading."""
        table = ElementTree.fromstring(re.search(f"<h3>{heading}.*?(<table>.*?</table>)", page)[1])
        return [[cell.text for cell in row] for row in table[1:]]

    def drained(self, page):
        return re.search(r"Hosts to drain: \d+</summary><p>(.*?)<", page)[1].split()


class Merged(MachineReportTest):
    def test_each_attempt_is_shown_and_only_the_last_counts(self):
        runs = self.simulate(9, devices=2)
        self.merge(*(self.save(f"{host}.json", runs[host], f"n{host}") for host in (0, 1, SLOW)), status=1)
        page = self.tables("machine.json", status=1)
        (host, rank, _, code, text, *_), = self.rows(page, "Why it fails")
        self.assertEqual((host, rank, code, self.drained(page)), ("n7", "4", "slow", ["n7"]))
        self.assertRegex(text, "^swap .* slow.*; and 1 more, in spmv$")
        self.merge("machine.json", self.save("again.json", runs[8], "N7", day=2))
        page = self.tables("machine.json")
        replaced, counted = self.rows(page, "Hosts that were run again: 1")
        self.assertEqual(replaced[:6], ["n7", "replaced", "7.json", "2030-01-01T00:00:00Z", "2", "4 passed"])
        self.assertEqual(counted[:4], ["N7", "counts", "again.json", "2030-01-02T00:00:00Z"])
        self.assertAlmostEqual(int(replaced[6].partition("%")[0]), 80, delta=2)
        self.assertEqual({row[3] for row in self.rows(page, "Results")}, {"6 passed"})
        self.assertIn("started 2030-01-01T00:00:00Z to 2030-01-02T00:00:00Z", page)
        self.assertEqual([(row[0], row[2]) for row in self.rows(page, "Notes")],
                         [(None, "merged"), ("N7", "replaced"), ("N7", "untested_device"), ("N7", "untested_device")])
        self.assertNotRegex(page, "Why it fails|to drain")

    def test_findings_stand_by_host_beside_the_devices_facts(self):
        def with_errors(run):
            counts = {"corrected": 3, "uncorrected": 0}
            run["system"]["device"].update(serial="<S1>", ecc_errors={**counts, "counters": counts})
        run, = self.simulate(1)
        self.merge(self.save("b.json", run, "b", change=with_errors), self.save("a.json", run, "a"))
        page = self.tables("machine.json")
        _, row = self.rows(page, "Notes")
        self.assertEqual((row[:2], row[3], row[5], row[-2:]), (["b", "1"], "ecc_errors", "<S1>", ["3", "0"]))
        self.assertEqual([row[0] for row in self.rows(page, "Health")], ["a", "b"])

    def test_the_kills_and_resumes_of_the_parts_are_shown(self):
        deck = self.deck(*(f"name: {name}, function: swap, n: 9" for name in "ab"))
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.write("killed.json", json.dumps(killed))
        self.write("resumed.json", json.dumps(self.run_deck(deck, "--no-ceiling", "--resume")))
        self.merge("killed.json", "resumed.json")
        page = self.tables("machine.json")
        self.assertEqual([row[5] for row in self.rows(page, "Hosts that were run again")], ["1 passed, did not finish", "2 passed"])
        self.assertEqual([row[::2] for row in self.rows(page, "Resumes")], [["resumed.json", "1 of 2"]])
        later = self.run_deck(deck, "--no-ceiling")
        later["run"]["started"] = "2099-01-01T00:00:00Z"
        self.merge("machine.json", self.write("later.json", json.dumps(later)))
        self.assertEqual(self.rows(self.tables("machine.json"), "Resumes")[0][0], "resumed.json (replaced)")


class Contracts(MachineReportTest):
    def test_the_verdict_and_the_summary_are_those_under_the_contract(self):
        runs = self.simulate(8)
        self.merge(*(self.save(f"{host}.json", runs[host], f"n{host}") for host in (0, 1, SLOW)), status=1)
        self.write("terms.yaml", "max_below_median: 30%")
        page = self.tables("machine.json", "--contract", "terms.yaml")
        self.assertRegex(page, 'good"><h2>PASS: 3 hosts<.*under terms.yaml')
        self.assertNotRegex(page, "<td>slow<|% slow|to drain")
        self.write("hosts.txt", "n[0-2]")
        self.write("terms.yaml", "hosts: hosts.txt\ndevices_per_host: 2")
        page = self.tables("machine.json", "--contract", "terms.yaml", status=1)
        self.assertEqual(self.drained(page), ["n0", "n1", "n2", "n7"])
        self.assertEqual([(row[0], row[3]) for row in self.rows(page, "Why it fails")],
                         [("n0", "few_devices"), ("n1", "few_devices"), ("n2", "missing_host"), ("n7", "few_devices"), ("n7", "slow")])

    @needs_matplotlib
    def test_the_spread_chart_marks_the_ranks_that_are_slow_under_the_contract(self):
        runs = self.simulate(8)
        self.merge(*(self.save(f"{host}.json", runs[host], f"n{host}") for host in (0, 1, SLOW)), status=1)
        self.assertEqual(self.report("machine.json", status=1).count(", 1 slow<"), 2)
        page = self.report("machine.json", "--contract", self.write("terms.yaml", "max_below_median: 30%"))
        self.assertEqual((page.count(">spread "), page.count(" slow<")), (2, 0))

    def test_a_contract_that_cannot_be_applied_gives_no_page(self):
        self.save("n.json", self.simulate(1)[0], "n")
        self.assertIn("terms.yaml:2", self.call([*PLAIN, "n.json", "--contract", self.write("terms.yaml", "\nflors: 1")], status=2))
        self.minimove("trend", "n.json", "--json", "trend.json")
        self.assertIn("is for result files", self.call([*PLAIN, "trend.json", "--contract", "terms.yaml"], status=2))
        self.assertFalse((self.folder / "report.html").exists())


class Trends(MachineReportTest):
    def setUp(self):
        super().setUp()
        run, = self.simulate(1)
        speeds = {"steady": (1, 1, 1), "<b>$x^$": (1, 1, 0.8), "gone": (1, 1)}
        files = [self.save(f"runs/{number}-{day}.json", run, host, day, at_speed(speed, case="swap"))
                 for number, (host, each) in enumerate(speeds.items()) for day, speed in enumerate(each, 1)]
        (self.folder / "made").mkdir()
        self.minimove("trend", *files, "--tolerance", "7", "--json", "made/trend.json", status=1)

    def test_the_trend_is_that_which_its_files_give_now(self):
        page = self.tables("made/trend.json", status=1)
        self.assertRegex(page, "--tolerance 7%.*FAIL: 2 of .*<td>declined</td><td>swap [^<]* fell by 20.0%")
        self.assertEqual([row[:2] for row in self.rows(page, "Devices that stand out")], [["declined", "<b>$x^$"], ["vanished", "gone"]])
        self.assertEqual(self.drained(page), ["&lt;b&gt;$x^$", "gone"])
        stored = self.read("made/trend.json")
        self.write("made/trend.json", json.dumps({**{key: stored[key] for key in ("kind", "inputs", "tolerance")}, "verdict": "pass"}))
        self.assertEqual(self.tables("made/trend.json", status=1), page)
        self.assertIn("also an input", self.call([*PLAIN, "made/trend.json", "-o", "runs/0-1.json"], status=2))

    def test_without_one_of_its_files_the_stored_trend_is_unconfirmed(self):
        os.remove(self.folder / "runs/0-1.json")
        self.assertRegex(self.tables("made/trend.json", status=3), "could not be judged.*0-1.json.*<strong>unconfirmed.*Declined")

    @needs_matplotlib
    def test_a_spare_that_is_slow_from_its_first_run_is_named_and_drawn(self):
        run = self.read("runs/0-3.json")
        spare = self.save("spare.json", run, "spare", 3, at_speed(0.7))
        self.minimove("trend", "runs/0-2.json", "runs/0-3.json", spare, "--json", "spare-trend.json", status=1)
        page = self.report("spare-trend.json", status=1)
        self.assertEqual([row[:2] for row in self.rows(page, "Devices that stand out")], [["slow", "spare"]])
        self.assertIn(">slow: 1<", page)

    @needs_matplotlib
    def test_the_plot_has_each_device_at_its_rate(self):
        picture = ElementTree.fromstring(self.report("made/trend.json", output="trend.svg", status=1))
        heights = {group.get("id").partition("-")[2]: [float(y) for y in re.findall(r"[ML] \S+ (\S+)", group[0].get("d"))]
                   for group in picture.iter() if re.fullmatch(r"\w+-(steady|declined|vanished)", group.get("id", ""))}
        level = heights["steady"][0]
        self.assertEqual((heights["steady"], heights["vanished"], heights["declined"][:2]), ([level] * 3, [level] * 2, [level] * 2))
        self.assertGreater(heights["declined"][2], level)
        self.assertLessEqual({"<b>$x^$", "gone", "90.0%"}, {text.text for text in picture.findall(".//{*}text")})
        self.assertIn("&lt;b&gt;$x^$: swap, tuned", self.report("made/trend.json", status=1))


if __name__ == "__main__":
    unittest.main()
