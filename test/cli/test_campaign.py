"""docs/procurement.md, as it is written: its files are saved, its commands run, and its output is looked for."""
import json
import math
import re
import shlex
import shutil
import statistics
import sys
import tempfile
import unittest
from pathlib import Path

from support import BIN, EMULATOR, ROOT, DriverTest, failures

GUIDE = (ROOT / "docs/procurement.md").read_text()
BUILDING, _, WALK_THROUGH = GUIDE.partition("\n## 2. ")
BLOCK = re.compile(r"^```(\w+)\n(?:# (\S+)\n)?(.*?)^```$", re.MULTILINE | re.DOTALL)
# Hands over the files that were made ready for the job's result.
SBATCH = '#!/bin/bash\nfor word; do [[ $word != *.json ]] || cp ready/"${word%.json}"*.json .; done\n'
SLOW = 7  # The simulated host whose first device is 20% slow.


def spoil_swap(run):
    """Rank 0's tuned swap is wrong, so the means of that case are those of the other ranks."""
    index = next(r["case"] for r in run["results"] if (r["name"], r["variant"]) == ("swap", "tuned"))
    records = [r for r in run["results"] if r["case"] == index]
    cases, summary = run["deck"]["cases"], run["summary"]

    def change_in_mean(figure):
        return statistics.mean(map(figure, records[1:])) / statistics.mean(map(figure, records))

    share = cases[index]["weight"] / sum(case["weight"] for case in cases if case["variant"] == "tuned")
    summary["score"]["tuned"] *= math.pow(change_in_mean(lambda r: r["gbytes_per_s"]), share)
    next(r for r in summary["ratios"] if r["case"] == index)["over_baseline"] /= change_in_mean(lambda r: r["seconds"]["median"])
    summary.update(passed=summary["passed"] - 1, failed=1)
    records[0].update(status="failed", reason="x[12] differs")
    del records[0]["seconds"], records[0]["soak"]


def soak_steadily(run):
    run["run"]["duration"] = 7200
    for record in run["results"]:
        record["soak"] = {"passes": 8, "passes_per_point": 1, "medians": [record["seconds"]["median"]] * 8, "drift": 0}


def spoilt_soak(run):
    soak_steadily(run)
    spoil_swap(run)


class Campaign(DriverTest):
    def fleet(self, hosts, devices=4, speed=1):
        """The simulated result files of the deck, one for each host."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.call([*EMULATOR, BIN / "minimove_fleet", "procurement-fixed.yaml", folder, hosts, devices, 9, speed])
        return [path.read_text() for path in sorted(folder.iterdir())]

    def node(self, name, text, host, day="01-01", change=None):
        run = json.loads(re.sub(r'("commit": ?)"simulated"', r'\1"1a2b3c4d5e6f"', re.sub(r"simulated\d+", host, text)))
        run["run"]["started"] = f"2030-{day}T00:00:00Z"
        if change:
            change(run)
        return self.write(name, json.dumps(run))

    def job(self, name, runs, numbers, day, change=None):
        """One file of these nodes, with a sound GPU in place of the slow one."""
        files = [self.node(f"jobs/{day}-{n}.json", runs[16 if n == SLOW else n], f"node{n + 1:02}", day, change) for n in numbers]
        self.minimove("merge", *files, "--json", name)

    def prepare(self):
        shutil.copy(ROOT / "inputs/procurement-fixed.yaml", self.folder)
        self.write("bin/sbatch", SBATCH).chmod(0o755)
        for name, words in (("minimove", [*EMULATOR, BIN / "minimove"]), ("minimove-report", [sys.executable, ROOT / "scripts/report"])):
            self.write(f"bin/{name}", f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n').chmod(0o755)
        self.node("ready/current.json", *self.fleet(1, speed=0.5), "old01")
        self.node("a.json", *self.fleet(1, speed=0.8), "lab-a")
        self.node("b.json", *self.fleet(1, speed=0.9), "lab-b")
        self.node("c.json", *self.fleet(1, devices=1, speed=1.1), "lab-c")
        runs = self.fleet(17)
        for task, number in enumerate(number for number in range(16) if number != 12):
            self.node(f"ready/part-{task}.json", runs[number], f"node{number + 1:02}", change=spoilt_soak if number == 2 else soak_steadily)
        self.job("ready/retest.json", runs, (2, SLOW, 12), "01-08", soak_steadily)
        self.job("as-measured.json", self.fleet(17, speed=0.8), range(16), "01-09", soak_steadily)
        self.job("june.json", self.fleet(17, speed=0.93), range(16), "06-01")

    def test_the_walk_through(self):
        self.prepare()
        printed, shown = "", 0
        for language, name, body in BLOCK.findall(WALK_THROUGH):
            if name:
                self.write(name, body)
            elif language == "sh":
                printed = "".join(self.call(["bash", "-c", f'PATH="$PWD/bin:$PATH"; {line}'], int("# status 1" in line))
                                  for line in body.splitlines())
            else:
                for passage in body.split("...\n"):
                    self.assertIn(passage.rstrip("\n"), printed)
                shown += 1
        self.assertEqual(shown, 4)
        self.assertEqual([(bid["name"], bid["projected"], bid["qualifies"]) for bid in self.read("ranking.json")["bids"]],
                         [("A", True, True), ("B", False, True), ("C", False, False)])
        self.assertIn("a host has 1 of 4 devices", (self.folder / "bids.html").read_text(encoding="utf-8"))
        self.assertEqual([(self.folder / name).read_text() for name in ("drain.txt", "left.txt")], ["node03\nnode08\nnode13\n", ""])
        self.assertEqual(self.read("accepted.json")["earlier"]["hosts"], ["node03"] * 4 + ["node08"] * 4)
        unrepaired = self.minimove("merge", "machine.json", "retest.json", "--json", "unrepaired.json", status=1)
        self.assertIn("Bad hosts: node03\n", unrepaired)
        # A machine that is only as fast as A's own node breaks the promise.
        self.assertEqual(failures(self.findings("as-measured.json", "--contract", "delivery.yaml", status=1)),
                         {"under_floor", "under_score"})
        # A bidder has only the request.
        self.call(["bash", "-c", "mkdir bidder && tar -xf request.tar -C bidder"])
        self.assertIn("Contract: met", self.minimove("audit", "a.json", "--contract", "bidder/request.yaml"))


class Guide(unittest.TestCase):
    maxDiff = None

    def test_it_starts_with_the_preset_of_the_judge_and_its_folder(self):
        name, folder = re.search(r"scripts/setup (\w+) && cmake --build --preset \1\nexport PATH=\$PWD/(\S+)/bin:", BUILDING).groups()
        preset = next(p for p in json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"] if p["name"] == name)
        self.assertEqual((preset["binaryDir"], preset["cacheVariables"]["MINIMOVE_JUDGE_ONLY"]), ("${sourceDir}/" + folder, "ON"))

    def test_its_table_has_exactly_the_findings_of_the_code(self):
        lines = [line.split("|")[2:5] for line in GUIDE.partition("\n## The findings\n")[2].splitlines() if line.startswith("|")]
        rows = [(code, severity) for cells in lines for severity, cell in zip(("fail", "terms", "note"), cells)
                for code in re.findall(r"`(\w+)`", cell)]
        coded = re.findall(r"MINIMOVE_CODE\((\w+),\s+(\w+),", (ROOT / "src/judge/rules/codes.inc").read_text())
        self.assertIn(("wrong_result", "fail"), coded)
        self.assertCountEqual(rows, coded)


if __name__ == "__main__":
    unittest.main()
