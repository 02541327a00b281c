"""Simulated nodes of four GPUs with exact rates, and the changes that make one a bad node."""
import copy
import json

from figures import derive, systems_of
from job_array import JobArrayTest
from simulated import COMMIT

CASES = ("name: copy, function: set_vector, host_memory: pageable, memory_share: 4%, max_noise: 25%",
         "name: swap, function: swap, memory_share: 4%", "name: spmv, function: hybmv, matrix: {kind: stencil27, grid: 200}")
SCORED = "variant: tuned, weight: 1"
RATES = {"copy": 40, "swap": 500, "spmv": 400}
LABELS = ("case", "name", "function", "precision", "variant", "params", "rank", "host")


class NodeTest(JobArrayTest):
    def setUp(self):
        super().setUp()
        self.model = self.design()

    def design(self, devices=4, cases=CASES, defaults=SCORED):
        """A sound run at RATES. Its deck is deck.yaml."""
        run, = self.simulate(1, devices, cases, defaults)
        built(commit=COMMIT)(run)
        for result in run["results"]:
            result["seconds"]["samples"] = [1e-9 * result["bytes"] / RATES[result["name"]]] * 9
        return run

    def node(self, host, *changes, day=1, model=None, name=None):
        """Writes HOST-DAY.json, and returns its name."""
        def change(run):
            for each in changes:
                each(run)
            derive(run)
        return self.save(name or f"{host}-{day}.json", model or self.model, host, day, change)

    def nodes(self, count, *changes, first=1, **options):
        return [self.node(f"n{number}", *changes, **options) for number in range(first, first + count)]

    def hold(self, file, contract, status=0):
        """Returns the findings under the contract, once the drain list and the last line agree with them."""
        verdict = self.findings(file, "--contract", self.write("contract.yaml", contract), "--bad-hosts", "drain.txt", status=status)
        self.assertEqual((self.folder / "drain.txt").read_text().split(), verdict["bad_hosts"])
        self.assertEqual(self.stdout.splitlines()[-1], "Contract: NOT MET" if status else "Contract: met")
        return verdict

    def repaired(self, *hosts):
        return "--repaired", self.write("repaired.txt", "\n".join(hosts) + "\n")

    def trend(self, *files, status=0):
        self.printed = self.minimove("trend", *files, "--json", "trend.json", status=status)
        return self.read("trend.json")


def records(run, rank, case):
    return [result for result in run["results"] if rank in (None, result["rank"]) and case in (None, result["name"])]


def without_timing(status, reason, rank=None, case=None):
    def change(run):
        for result in records(run, rank, case):
            labels = {key: result[key] for key in LABELS}
            result.clear()
            result.update(labels, status=status, reason=reason)
    return change


def wrong(rank=2, case="swap"):
    return without_timing("failed", "x[5]: expected 1, found 3", rank, case)


def skipped(rank=None, case="swap"):
    return without_timing("skipped", "does not fit in memory", rank, case)


def unverified(rank=None, case="spmv"):
    return lambda run: [result.update(status="unverified", reason="the input overflows") for result in records(run, rank, case)]


def noisy(spread, rank=None, case="swap"):
    """The median stays."""
    def change(run):
        for result in records(run, rank, case):
            median = result["seconds"]["samples"][0]
            result["seconds"]["samples"] = [median * (1 + step * spread / 2) for step in (-1, 0, 1) for _ in range(3)]
    return change


def soaked(*times, rank=None):
    """A soak whose passes take these multiples of the first one's time on `rank`, and that very time on any other."""
    def change(run):
        run["run"]["duration"] = 3600
        for result in run["results"]:
            first = result["seconds"]["samples"][0]
            medians = [first * (time if rank in (None, result["rank"]) else 1) for time in times]
            result["soak"] = {"passes": len(times), "passes_per_point": 1, "medians": medians}
    return change


def edit_systems(run, rank, edit):
    for place, system in enumerate(systems_of(run)):
        if rank in (None, place):
            edit(system)
    run["system"] = copy.deepcopy(systems_of(run)[0])


def built(rank=None, **facts):
    return lambda run: edit_systems(run, rank, lambda system: system.update(facts))


def with_device(rank=None, **facts):
    return lambda run: edit_systems(run, rank, lambda system: system["device"].update(facts))


def expecting(*hosts):
    """As `run --hosts` records them."""
    return lambda run: run["run"].update(expected_hosts=list(hosts))


def renamed(run, host):
    """The run of one real host, as that of another with a GPU of its own."""
    run = json.loads(json.dumps(run).replace(json.dumps(run["run"]["hosts"][0]), json.dumps(host)))
    if run["system"]["device"]["kind"] == "gpu":
        run["system"]["device"]["id"] += host
    return run
