"""The devices of a run: how alike they are, what their sensors said, and the links between them."""
from statistics import median
from typing import Any, Dict, List, Tuple

from . import charts
from .markup import MOST_ROWS, Html, Parts, folded, long_table, table, tag
from .run import Json, Run, bare

# Each gauge's heading, and which of its readings is the worst.
GAUGES: Dict[str, Tuple[str, Any]] = {
    "link_lanes": ("Link lanes", min), "link_gt_per_s": ("Link GT/s", min), "celsius": ("\u00b0C", max),
    "memory_celsius": ("Memory \u00b0C", max), "clock_mhz": ("Clock MHz", min), "memory_clock_mhz": ("Memory MHz", min)}
READINGS = [heading for heading, _ in GAUGES.values()] + ["ECC corrected", "ECC uncorrected"]
FACTS = ["Serial", *READINGS]
MOST_MATRICES = 12
MOST_CELLS = 256


def health_facts(run: Run) -> List[Json]:
    """For each rank, by heading: its device, its worst reading under load, and the errors during the run."""
    devices = [system.get("device", {}) for system in run.systems]
    facts = [{"Device": device.get("id", ""), "Serial": device.get("serial", ""),
              **{f"ECC {kind}": float(count) for kind, count in device.get("ecc_errors", {}).items() if f"ECC {kind}" in FACTS}}
             for device in devices]
    for row in run.file["results"]:
        for key in row.under_load.keys() & GAUGES.keys():
            heading, worst = GAUGES[key]
            facts[row.rank][heading] = float(worst(row.under_load[key], facts[row.rank].get(heading, row.under_load[key])))
    return facts


def health(run: Run, facts: List[Json]) -> Parts:
    if not any(known.get(heading, "") != "" for known in facts for heading in FACTS):
        return
    yield from (tag("h3", "Health"), tag("p", "Each device's worst reading under load, and its ECC errors during the run."))
    ranges = []
    for heading in READINGS:
        if readings := sorted((known[heading], rank) for rank, known in enumerate(facts) if heading in known):
            middle = median(value for value, _ in readings)
            ends = [cell for value, rank in (readings[0], readings[-1])
                    for cell in (value, f"{run.hosts[rank]}, rank {rank}" if value != middle else "")]
            ranges.append([heading, float(len(readings)), middle, *ends])
    if len(facts) > 8:
        yield table(("Reading", "Devices", "Median", "Least", "On", "Most", "On"), ranges)
    rows = [[host, rank, *(facts[rank].get(heading, "") for heading in ["Device", *FACTS])] for rank, host in enumerate(run.hosts)]
    yield folded("Each device", table(["Host", "Rank", "Device", *FACTS], rows), is_open=len(facts) <= 8)


def spread(run: Run) -> Parts:
    cases = [(run.title(facts["case"]), run.timed(facts["case"]), facts) for facts in run.machine.get("cases", []) if facts["mean"] > 0]
    if cases and charts.CAN_DRAW:
        yield tag("h3", f"Spread across {run.machine['ranks']} ranks on {run.machine['hosts']} hosts")
        yield charts.spread(cases[:MOST_ROWS])


def matrix(run: Run, title: str, facts: Json) -> Html:
    """In a large run a cell stands for several ranks, and shows their slowest link."""
    step = -(-len(run.hosts) // MOST_CELLS)
    cells: Dict[Tuple[int, int], float] = {}
    for row in run.rows[facts["case"]]:
        for peer, rate in row.links:
            cell = row.rank // step, peer // step
            cells[cell] = min(rate, cells.get(cell, rate))
    hosts, ranks = set(map(bare, facts["slow_hosts"])), set(facts["slow_ranks"])
    blamed = {rank // step for rank, host in enumerate(run.hosts) if bare(host) in hosts or rank in ranks}
    slow = {(one // step, other // step) for link in facts["slow_links"][:MOST_ROWS] for one, other in (link["ranks"], link["ranks"][::-1])}
    return charts.links(title, run.hosts, step, cells, slow, blamed)


def links(run: Run) -> Parts:
    cases = [(f"{run.title(facts['case'])}, n={run.cases[facts['case']]['n']}", facts) for facts in run.machine.get("links", [])]
    yield from long_table("Links", ("Case", "Links", "Least GB/s", "Median", "Most", "Median time, us"),
                          [(title, float(f["links"]), f["min"], f["median"], f["max"], 1e6 * f["seconds"]) for title, f in cases])
    yield from long_table("Slow links", ("Case", "Link", "GB/s", "Held against"),
                          [(title, " to ".join(f"rank {rank} on {run.hosts[rank]}" for rank in link["ranks"]), link["gbytes_per_s"],
                            link["wanted"]) for title, facts in cases for link in facts["slow_links"]])
    if cases and charts.CAN_DRAW:
        yield tag("p", "A rate counts both directions. A red frame marks a slow link, a red mark in the margin a slow rank or host, "
                       "and grey a pair that did not meet.")
        # The cases with a finding come first, and then those that move the most.
        cases.sort(key=lambda case: (not any(case[1][key] for key in ("slow_links", "slow_ranks", "slow_hosts")), -case[1]["median"]))
        yield from (matrix(run, *case) for case in cases[:MOST_MATRICES])
