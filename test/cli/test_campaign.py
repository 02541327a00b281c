"""docs/campaign.md, as it is written: its files are saved, its commands run, and its output is looked for."""
import re
import shlex
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from job_array import SLOW
from support import BIN, EMULATOR, ROOT, DriverTest

BLOCK = re.compile(r"^```(\w+)\n(?:# (\S+)\n)?(.*?)^```$", re.MULTILINE | re.DOTALL)
# Hands over the files that were made ready for the job's result.
SBATCH = '#!/bin/bash\nresult=${!#}\ncp ready/"${result%.json}"*.json .\n'


class Campaign(DriverTest):
    def fleet(self, hosts, devices=4, speed=1):
        """The simulated result files of the deck, one for each host."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.call([*EMULATOR, BIN / "minimove_fleet", "procurement-2.yaml", folder, hosts, devices, 9, speed])
        return [path.read_text() for path in sorted(folder.iterdir())]

    def node(self, name, text, host):
        return self.write(name, re.sub(r'("commit": ?)"simulated"', r'\1"1a2b3c4d5e6f"', re.sub(r"simulated\d+", host, text)))

    def prepare(self):
        shutil.copy(ROOT / "inputs/procurement-2.yaml", self.folder)
        self.write("bin/sbatch", SBATCH).chmod(0o755)
        for name, words in (("minimove", [*EMULATOR, BIN / "minimove"]), ("minimove-report", [sys.executable, ROOT / "scripts/report"])):
            self.write(f"bin/{name}", f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n').chmod(0o755)
        self.node("ready/current.json", *self.fleet(1, speed=0.5), "old01")
        self.node("a.json", *self.fleet(1), "lab-a")
        self.node("b.json", *self.fleet(1, speed=0.9), "lab-b")
        self.node("c.json", *self.fleet(1, devices=1, speed=1.1), "lab-c")
        runs = self.fleet(18)
        for task, number in enumerate(number for number in range(16) if number != 12):
            self.node(f"ready/part-{task}.json", runs[number], f"node{number + 1:02}")
        mended = self.node("first.json", runs[16], f"node{SLOW + 1:02}"), self.node("second.json", runs[17], "node13")
        self.minimove("merge", *mended, "--json", "ready/retest.json")

    def test_the_walk_through(self):
        self.prepare()
        printed, shown = "", 0
        for language, name, body in BLOCK.findall((ROOT / "docs/campaign.md").read_text()):
            if name:
                self.write(name, body)
            elif language == "sh":
                printed = "".join(self.call(["bash", "-c", f'PATH="$PWD/bin:$PATH"; {line}'], int("# status 1" in line))
                                  for line in body.splitlines())
            else:
                for passage in body.split("...\n"):
                    self.assertIn(passage, printed)
                shown += 1
        self.assertEqual(shown, 4)
        self.assertEqual([(bid["name"], bid["projected"], bid["qualifies"]) for bid in self.read("ranking.json")["bids"]],
                         [("A", False, True), ("B", True, True), ("C", False, False)])
        self.assertEqual([(self.folder / name).read_text() for name in ("drain.txt", "left.txt")], ["node08\nnode13\n", ""])
        self.assertEqual(self.read("accepted.json")["earlier"]["hosts"], ["node08"] * 4)
        self.assertIn("node08", (self.folder / "accepted.html").read_text(encoding="utf-8"))


if __name__ == "__main__":
    unittest.main()
