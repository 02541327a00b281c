"""Distributed products: where their time goes in one run, and how they scale across runs of more and more ranks."""
import json
from collections import defaultdict
from statistics import fmean
from typing import Dict, Iterator, List, NamedTuple, Tuple

from . import charts
from .markup import Parts, long_table, table, tag
from .run import Run

PHASES = ("Computing", "Packing", "Waiting")


class Point(NamedTuple):
    """One case on some ranks."""
    title: str
    identity: str  # All that makes it the same problem on the same devices.
    variant: str
    ranks: int
    seconds: float
    rate: float  # Of a device.
    shares: List[str]  # Of the time, for each phase.


def points_of(run: Run) -> Iterator[Point]:
    for index, case in enumerate(run.cases):
        timed = [row for row in run.timed(index) if row.distributed]
        for ranks in sorted({row.distributed["ranks"] for row in timed}):
            rows = [row for row in timed if row.distributed["ranks"] == ranks]
            times = [fmean(row.distributed[f"{phase.lower()}_seconds"] for row in rows) for phase in PHASES]
            system = run.systems[rows[0].rank]
            yield Point(f"{case['name']}, {'weak' if 'entries_per_rank' in case else 'strong'} scaling",
                        json.dumps([{**case, "variant": ""}, system["device"]["name"], system["cpu"]["threads"]], sort_keys=True),
                        case["variant"], ranks, fmean(row.seconds for row in rows), fmean(row.rate for row in rows),
                        [f"{seconds / sum(times):.0%}" if any(times) else "" for seconds in times])


def phases(run: Run) -> Parts:
    return long_table("Distributed products", ("Case", "Variant", "Ranks", "Time, us", "Total GB/s", *PHASES),
                      [(p.title, p.variant, float(p.ranks), 1e6 * p.seconds, p.rate * p.ranks, *p.shares) for p in points_of(run)])


def section(points: List[Point]) -> Parts:
    """Nothing, unless a case was run on two numbers of ranks. Of several runs on the same number, the last counts."""
    problems: Dict[Tuple[str, str], Dict[str, Dict[int, Point]]] = defaultdict(lambda: defaultdict(dict))
    for point in points:
        problems[point.title, point.identity][point.variant][point.ranks] = point
    rows, pictures = [], []
    for (title, _), lines in problems.items():
        curves = {variant: [(ranks, line[ranks].rate / line[min(line)].rate) for ranks in sorted(line)]
                  for variant, line in lines.items() if len(line) > 1}
        rows += [(title, variant, float(ranks), lines[variant][ranks].rate * ranks, f"{efficiency:.0%}", *lines[variant][ranks].shares)
                 for variant, curve in curves.items() for ranks, efficiency in curve]
        if curves and charts.CAN_DRAW:
            pictures.append(charts.efficiency(title, curves))
    if rows:
        yield from (tag("h2", "Scaling"), tag("p", "Efficiency is a device's rate over its rate in the run with the fewest ranks."))
        yield from (*pictures, table(("Case", "Variant", "Ranks", "Total GB/s", "Efficiency", *PHASES), rows))
