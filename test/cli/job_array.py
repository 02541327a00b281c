"""Result files of simulated hosts, from the program that test/bench/merge uses."""
import json

from figures import derive
from support import BIN, EMULATOR, DriverTest

CASES = ("name: swap, function: swap, memory_share: 4%", "name: spmv, function: hybmv, matrix: {kind: stencil27, grid: 200}")
SLOW = 7  # The simulated host whose first device is 20% slow.


class JobArrayTest(DriverTest):
    def simulate(self, hosts, devices=1, cases=CASES, defaults="variant: tuned"):
        """Returns each host's run."""
        (self.folder / "simulated").mkdir(exist_ok=True)
        self.call([*EMULATOR, BIN / "minimove_fleet", self.deck(*cases, defaults=defaults), "simulated", hosts, devices, 9])
        return [self.read(f"simulated/simulated{number:05}.json") for number in range(hosts)]

    def save(self, name, run, host, day=1, change=None):
        """Writes the run as that of another host and day. Its GPUs are GPU-HOST-0 and so on. `change` may edit it."""
        run = json.loads(json.dumps(run).replace(run["run"]["hosts"][0], host))
        run["run"]["started"] = f"2030-01-{day:02}T00:00:00Z"
        if change:
            change(run)
        self.write(name, json.dumps(run))
        return name

    def merge(self, *files, output="machine.json", status=0):
        """Returns the merged file. The audit must give the same status; its findings are in self.verdict."""
        printed = self.minimove("merge", *files, "--json", output, status=status)
        self.verdict = self.findings(output, status=status)
        self.assertIn("Audit: consistent", self.printed)
        self.printed = printed
        return self.read(output)


def at_speed(factor, rank=None, case=None):
    """A change to the speed of a run, or of one of its ranks, or of its cases of one name."""
    def change(run):
        for result in run["results"]:
            if rank in (None, result["rank"]) and case in (None, result["name"]):
                result["seconds"]["samples"] = [sample / factor for sample in result["seconds"]["samples"]]
        derive(run)
    return change
