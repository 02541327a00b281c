"""Result files of simulated devices, whose rates a test chooses. They pass the audit, and are VALID."""
import copy
import json
import re

from support import DriverTest

CASES = ("name: copy, function: set_vector, n: 999, weight: 1", "name: swap, function: swap, n: 999, weight: 2",
         "name: spmv, function: hybmv, matrix: {kind: stencil5, grid: 9}, weight: 1")
DEFAULTS = "iters: 5, cold_iters: 0, variant: [baseline, tuned]"
MISMATCH = re.compile(r"^Mismatch: (?:result (\d+) \(.*?\)\.)?(\S+) is .*, but should be (.*)$", re.MULTILINE)


class SimulatedTest(DriverTest):
    def measured(self, *cases, defaults=DEFAULTS, flags=(), status=1, **options):
        """A real run, which is INVALID for want of size and of a ceiling."""
        return self.run_deck(self.deck(*cases or CASES, defaults=defaults), "--no-ceiling", *flags, status=status, **options)

    def simulate(self, name, run, rate, host="node1", **rates):
        """`run` at `rate` GB/s in the tuned tier and half that in the baseline, but for the cases named in `rates`."""
        run = copy.deepcopy(run)
        run["system"].update(copy_gbytes_per_s=1e6, host=host)
        run["system"]["device"].update(name="simulated device", id="0", cache_bytes=64)
        run["run"]["hosts"] = [host]
        for result in run["results"]:
            wanted = rates.get(result["name"], rate) / (1 if result["variant"] == "tuned" else 2)
            result["seconds"]["samples"] = [1e-9 * result["bytes"] / wanted] * len(result["seconds"]["samples"])
        return self.settle(name, run)

    def settle(self, name, run):
        """Writes the file, with each derived field as the audit says it should be."""
        path = self.write(name, json.dumps(run))
        for index, field, value in MISMATCH.findall(self.minimove("audit", path, status=1)):
            *steps, last = (int(step) if step.isdigit() else step for step in re.findall(r"\w+", field))
            parent = run["results"][int(index)] if index else run
            for step in steps:
                parent = parent[step]
            parent[last] = json.loads(value)
        return self.write(name, json.dumps(run))

    def edit(self, name, change, to="edited.json"):
        file = self.read(name)
        change(file)
        return self.write(to, json.dumps(file))
