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


class Merged(MachineReportTest):
    def test_each_attempt_is_shown_and_only_the_last_counts(self):
        runs = self.simulate(9, devices=2)
        self.merge(*(self.save(f"{host}.json", runs[host], f"n{host}") for host in (0, 1, SLOW)), status=1)
        self.assertEqual([row[:2] for row in self.rows(self.tables("machine.json"), "Hosts that stand out")], [["n7", "slow"]])
        self.merge("machine.json", self.save("again.json", runs[8], "N7", day=2))
        page = self.tables("machine.json")
        replaced, counted = self.rows(page, "Hosts that were run again: 1")
        self.assertEqual(replaced[:6], ["n7", "replaced", "7.json", "2030-01-01T00:00:00Z", "2", "4 passed"])
        self.assertEqual(counted[:4], ["N7", "counts", "again.json", "2030-01-02T00:00:00Z"])
        self.assertAlmostEqual(int(replaced[6].partition("%")[0]), 80, delta=2)
        self.assertEqual({row[3] for row in self.rows(page, "Results")}, {"6 passed"})
        self.assertIn("started 2030-01-01T00:00:00Z to 2030-01-02T00:00:00Z", page)
        self.assertNotIn("Hosts that stand out", page)

    def test_the_kills_and_resumes_of_the_parts_are_shown(self):
        deck = self.deck(*(f"name: {name}, function: swap, n: 9" for name in "ab"))
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.write("killed.json", json.dumps(killed))
        self.write("resumed.json", json.dumps(self.run_deck(deck, "--no-ceiling", "--resume")))
        self.merge("killed.json", "resumed.json")
        page = self.tables("machine.json")
        self.assertEqual([row[5] for row in self.rows(page, "Hosts that were run again")], ["1 passed, did not finish", "2 passed"])
        self.assertEqual([row[::2] for row in self.rows(page, "Resumes")], [["resumed.json", "1 of 2"]])
        self.run_deck(deck, "--no-ceiling")
        self.merge("machine.json", "out.json")
        self.assertEqual(self.rows(self.tables("machine.json"), "Resumes")[0][0], "resumed.json (replaced)")


class Contracts(MachineReportTest):
    def test_a_contract_takes_the_place_of_the_decks_acceptance(self):
        runs = self.simulate(8)
        self.merge(*(self.save(f"{host}.json", runs[host], f"n{host}") for host in (0, 1, SLOW)), status=1)
        self.write("terms.yaml", "max_below_median: 30%")
        page = self.tables("machine.json", "--contract", "terms.yaml")
        self.assertRegex(page, 'tile good">Contract<strong>met.*held to terms.yaml.*own rules.*slow on rank 2')
        self.assertNotRegex(page, "Acceptance<|To drain")
        self.write("hosts.txt", "n[0-2]")
        self.write("terms.yaml", "hosts: hosts.txt\ndevices_per_host: 2")
        page = self.tables("machine.json", "--contract", "terms.yaml")
        self.assertRegex(page, "NOT MET.*not meet the contract.*hosts are missing: n2.*n0 n1 n2 n7")
        self.assertEqual([row[:2] for row in self.rows(page, "Hosts that stand out")],
                         [["n0", "fails the contract"], ["n1", "fails the contract"], ["n2", "missing"], ["n7", "slow"]])

    def test_a_contract_that_cannot_be_applied_gives_no_page(self):
        self.save("n.json", self.simulate(1)[0], "n")
        for terms, flags, cause in (("\nflors: 1", (), "terms.yaml:2"), ("{}", ("--driver", "true"), "whether the contract is met")):
            self.assertIn(cause, self.call([*PLAIN, "n.json", "--contract", self.write("terms.yaml", terms), *flags], status=2))
        self.minimove("trend", "n.json", "--json", "trend.json")
        self.assertIn("is for result files", self.call([*PLAIN, "trend.json", "--contract", "terms.yaml"], status=2))
        self.assertFalse((self.folder / "report.html").exists())


class Trends(MachineReportTest):
    def setUp(self):
        super().setUp()
        run, = self.simulate(1)
        speeds = {"steady": (1, 1, 1), "<b>$x^$": (1, 1, 0.8), "gone": (1, 1)}
        files = [self.save(f"runs/{number}-{day}.json", run, host, day, self.in_one_case(speed))
                 for number, (host, each) in enumerate(speeds.items()) for day, speed in enumerate(each, 1)]
        (self.folder / "made").mkdir()
        self.minimove("trend", *files, "--tolerance", "7", "--json", "made/trend.json", status=1)

    def in_one_case(self, speed):
        def change(run):
            at_speed(1)(run)
            at_speed(speed)({"results": run["results"][:1]})
        return change

    def test_devices_are_named_once_the_trend_is_made_again(self):
        page = self.tables("made/trend.json")
        self.assertRegex(page, "--tolerance 7%.*Audit<strong>consistent")
        self.assertEqual([row[:2] for row in self.rows(page, "Devices that stand out")], [["declined", "<b>$x^$"], ["vanished", "gone"]])
        text = (self.folder / "made/trend.json").read_text()
        self.assertIn("fell by 20.0%", self.tables(self.write("made/reworded.json", text.replace("fell by 20.0%", "fell by 2.0%"))))
        page = self.tables(self.write("made/edited.json", text.replace('"state":"declined"', '"state":"steady"')), status=1)
        self.assertRegex(page, "FAILED.*devices")
        self.assertNotIn("Steady", page)
        os.remove(self.folder / "runs/0-1.json")
        self.assertRegex(self.tables("made/trend.json"), "Not audited.*0-1.json.*Declined")

    @needs_matplotlib
    def test_the_plot_has_each_device_at_its_rate(self):
        picture = ElementTree.fromstring(self.report("made/trend.json", output="trend.svg"))
        heights = {group.get("id").partition("-")[2]: [float(y) for y in re.findall(r"[ML] \S+ (\S+)", group[0].get("d"))]
                   for group in picture.iter() if re.fullmatch(r"\w+-(steady|declined|vanished)", group.get("id", ""))}
        level = heights["steady"][0]
        self.assertEqual((heights["steady"], heights["vanished"], heights["declined"][:2]), ([level] * 3, [level] * 2, [level] * 2))
        self.assertGreater(heights["declined"][2], level)
        self.assertLessEqual({"<b>$x^$", "gone", "90.0%"}, {text.text for text in picture.findall(".//{*}text")})
        self.assertIn("&lt;b&gt;$x^$: swap, tuned", self.report("made/trend.json"))


if __name__ == "__main__":
    unittest.main()
