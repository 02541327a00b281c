"""Result files of simulated hosts, from the program that test/bench/merge uses."""
import json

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
        """Writes the run as that of another host and day. Its GPUs are GPU-HOST-0 and so on."""
        run = json.loads(json.dumps(run).replace(run["run"]["hosts"][0], host))
        run["run"]["started"] = f"2030-01-{day:02}T00:00:00Z"
        if change:
            change(run)
        self.write(name, json.dumps(run))
        return name

    def merge(self, *files, output="machine.json", status=0):
        self.printed = self.minimove("merge", *files, "--json", output, status=status)
        self.assertIn("Audit: consistent", self.minimove("audit", output))
        return self.read(output)


def at_speed(factor):
    """A change to the run of one device, if its deck has neither weights nor floors."""
    def change(run):
        for result in run["results"]:
            seconds = result["seconds"]
            seconds["samples"] = [sample / factor for sample in seconds["samples"]]
            seconds.update({key: seconds[key] / factor for key in ("median", "min", "max", "mean")})
            result.update({key: result[key] * factor for key in ("gbytes_per_s", "gflops_per_s", "share_of_ceiling")})
            result.pop("plan", None)
    return change
