"""The hosts and devices of a run: how alike they are, which stand out, and what their sensors said."""
from collections import defaultdict
from statistics import median
from typing import Any, Dict, List, Optional, Tuple

from .driver import Contract
from .markup import CAN_DRAW, MOST_ROWS, escape, folded, folded_table, table, tag
from .run import Run

if CAN_DRAW:
    from . import charts

FINDINGS = {"shared_devices": "shares its device", "far_from_gpu": "far from its GPU", "missing_hosts": "missing"}
# Each gauge's heading, and which of its readings is the worst.
GAUGES: Dict[str, Tuple[str, Any]] = {
    "link_lanes": ("Link lanes", min), "link_gt_per_s": ("Link GT/s", min), "celsius": ("\u00b0C", max),
    "memory_celsius": ("Memory \u00b0C", max), "clock_mhz": ("Clock MHz", min), "memory_clock_mhz": ("Memory MHz", min)}
FACTS = [heading for heading, _ in GAUGES.values()] + ["ECC corrected", "ECC uncorrected"]


def health_facts(run: Run) -> List[Dict[str, float]]:
    """For each rank, by heading: its worst reading under load, and the errors during the run."""
    facts: List[Dict[str, float]] = [{} for _ in run.hosts]
    for rows in run.rows.values():
        for row in rows:
            for key in row.gauges.keys() & GAUGES.keys():
                heading, worst = GAUGES[key]
                facts[row.rank][heading] = float(worst(row.gauges[key], facts[row.rank].get(heading, row.gauges[key])))
    for known, system in zip(facts, run.systems):
        if errors := system.get("device", {}).get("ecc_errors"):
            known.update({f"ECC {kind}": float(errors[kind]) for kind in ("corrected", "uncorrected")})
    return facts


def device_cells(run: Run, rank: int, facts: Dict[str, float]) -> List[Any]:
    device = run.systems[rank].get("device", {})
    return [str(rank), device.get("id", ""), device.get("serial", ""), *(facts.get(heading, "") for heading in FACTS)]


def spread(run: Run) -> str:
    machine = run.summary.get("machine")
    if not machine or ("links" in machine and not machine["cases"]):
        return ""
    cases = [(f"{facts['name']}, {run.cases[facts['case']]['variant']}", run.timed(facts["case"]), facts)
             for facts in machine["cases"][:MOST_ROWS] if facts["mean"] > 0]
    return (tag("h3", escape(f"Spread across {machine['ranks']} ranks on {machine['hosts']} hosts"))
            + (charts.spread_chart(cases) if cases and CAN_DRAW else ""))


def finding_texts(key: str, entry: Any) -> List[str]:
    if key == "short_hosts":
        return [f"has {entry['devices']} of {entry['expected']} devices"]
    return list(entry["findings"]) if key == "unusual" else [FINDINGS.get(key, key)]


def findings(run: Run, contract: Optional[Contract]) -> str:
    """A row for each rank or host that a list of `summary.machine` names, or that the contract would drain."""
    found: Dict[Tuple[str, int], List[str]] = defaultdict(list)
    for key, entries in run.summary.get("machine", {}).items():
        for entry in entries if isinstance(entries, list) and key not in ("cases", "links") else []:
            place = (entry["host"], entry.get("rank", -1)) if isinstance(entry, dict) else (entry, -1)
            found[place] += finding_texts(key, entry)
    drain = contract.bad_hosts if contract else run.summary.get("bad_hosts", [])
    for host in set(drain) - {host for host, _ in found} if contract else ():
        found[host, -1].append("fails the contract" if host in run.hosts else "missing")
    if not found:
        return ""
    facts = health_facts(run)
    # A bad placement can name every rank, and must not hide the few that are faulty.
    order = sorted(found, key=lambda place: (place[1] >= 0 and not {"slow", "failed", "lost"} & set(found[place]), place))
    rows = [[host, "; ".join(found[host, rank]), *(device_cells(run, rank, facts[rank]) if rank >= 0 else [""] * (3 + len(FACTS)))]
            for host, rank in order]
    return (tag("h3", f"Hosts that stand out: {len({host for host, _ in found})}")
            + (folded(f"To drain or run again: {len(drain)}", tag("p", escape(" ".join(drain)))) if drain else "")
            + folded_table(["Host", "Finding", "Rank", "Device", "Serial", *FACTS], rows))


def health(run: Run) -> str:
    facts = health_facts(run)
    if not any(facts) and not any(system.get("device", {}).get("serial") for system in run.systems):
        return ""
    devices = table(["Host", "Rank", "Device", "Serial", *FACTS],
                    [[host, *device_cells(run, rank, facts[rank])] for rank, host in enumerate(run.hosts)])
    ranges = []
    for heading in FACTS if len(facts) > 8 else []:
        if readings := sorted((known[heading], rank) for rank, known in enumerate(facts) if heading in known):
            middle = median(value for value, _ in readings)
            ends = [cell for value, rank in (readings[0], readings[-1])
                    for cell in (value, f"{run.hosts[rank]}, rank {rank}" if value != middle else "")]
            ranges.append([heading, float(len(readings)), middle, *ends])
    return (tag("h3", "Health") + tag("p", "Each device's worst reading under load, and its ECC errors during the run.")
            + (table(("Reading", "Devices", "Median", "Least", "On", "Most", "On"), ranges) if ranges else "")
            + (folded("Each device", devices) if len(facts) > 8 else devices))
