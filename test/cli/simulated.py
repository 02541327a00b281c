"""Result files of simulated devices, whose rates a test chooses. They are of an unmodified build, and pass."""
import copy
import json

from figures import derive
from support import DriverTest

CASES = ("name: copy, function: set_vector, n: 999, weight: 1", "name: swap, function: swap, n: 999, weight: 2",
         "name: spmv, function: hybmv, matrix: {kind: stencil5, grid: 9}, weight: 1")
DEFAULTS = "iters: 5, cold_iters: 0, variant: [baseline, tuned]"
COMMIT = "1a2b3c4d5e6f"


class SimulatedTest(DriverTest):
    def measured(self, *cases, defaults=DEFAULTS, flags=(), status=1, **options):
        """A real run, which fails for want of size and of a ceiling."""
        return self.run_deck(self.deck(*cases or CASES, defaults=defaults), "--no-ceiling", *flags, status=status, **options)

    def simulate(self, name, run, rate, host="node1", **rates):
        """`run` at `rate` GB/s in the tuned tier and half that in the baseline, but for the cases named in `rates`."""
        run = copy.deepcopy(run)
        system = run["system"]
        system.update(copy_gbytes_per_s=1e6, host=host, commit=COMMIT, dirty=False, flags="-O3", loose_arithmetic=[])
        system["device"].update(name="simulated device", id="0", cache_bytes=64, peak_gbytes_per_s="unavailable")
        if system["device"]["kind"] == "gpu":
            system.update(to_device_gbytes_per_s=1e6, to_host_gbytes_per_s=1e6)
            system["device"].update(ecc=True, ordinal=0, visible=1)
        run["run"]["hosts"] = [host]
        run["summary"].update(verdict="VALID" if run["deck"]["scored"] else None, reasons=[], remarks=[], codes={}, bad_hosts=[],
                              exit_status=0)
        for result in run["results"]:
            result["host"] = host
            wanted = rates.get(result["name"], rate) / (1 if result["variant"] == "tuned" else 2)
            result["seconds"]["samples"] = [1e-9 * result["bytes"] / wanted] * len(result["seconds"]["samples"])
        return self.settle(name, run)

    def settle(self, name, run):
        """Writes the file, with each figure worked out again from its samples."""
        return self.write(name, json.dumps(derive(run)))

    def edit(self, name, change, to="edited.json"):
        file = self.read(name)
        change(file)
        return self.write(to, json.dumps(file))
