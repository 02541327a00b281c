"""Distributed products: where their time goes in one run, and how they scale across runs of more and more ranks."""
import json
from collections import defaultdict
from statistics import fmean
from typing import Dict, List, NamedTuple, Tuple

from .markup import CAN_DRAW, escape, table, tag
from .run import Run

if CAN_DRAW:
    from . import rank_charts

PHASES = ("computing", "packing", "waiting")


class Point(NamedTuple):
    """One case on some ranks."""
    problem: Tuple[str, str]  # Its title, and all that makes it the same problem on the same devices.
    variant: str
    ranks: int
    seconds: float
    rate: float  # Of a device.
    shares: List[str]  # Of the time, for each phase.


def points_of(run: Run) -> List[Point]:
    points = []
    for index, case in enumerate(run.cases):
        by_ranks = defaultdict(list)
        for row in run.timed(index):
            if row.distributed:
                by_ranks[row.distributed["ranks"]].append(row)
        for ranks, rows in by_ranks.items():
            phases = [fmean(row.distributed[f"{phase}_seconds"] for row in rows) for phase in PHASES]
            device = run.systems[rows[0].rank]["device"]["name"]
            title = f"{case['name']}, {'weak' if 'entries_per_rank' in case else 'strong'} scaling"
            identity = json.dumps([{**case, "variant": ""}, device, run.systems[rows[0].rank]["cpu"]["threads"]], sort_keys=True)
            points.append(Point((title, identity), case["variant"], ranks,
                                fmean(row.seconds for row in rows), fmean(row.rate for row in rows),
                                [f"{seconds / sum(phases):.0%}" if any(phases) else "" for seconds in phases]))
    return points


def phases(run: Run) -> str:
    rows = [(point.problem[0], point.variant, float(point.ranks), 1e6 * point.seconds, point.rate * point.ranks, *point.shares)
            for point in points_of(run)]
    headings = ("Case", "Variant", "Ranks", "Time, us", "Total GB/s", *map(str.title, PHASES))
    return tag("h3", "Distributed products") + table(headings, rows) if rows else ""


def section(points: List[Point]) -> str:
    """Nothing, unless a case was run on two numbers of ranks. Of several runs on the same number, the last counts."""
    problems: Dict[Tuple[str, str], Dict[str, Dict[int, Point]]] = defaultdict(lambda: defaultdict(dict))
    for point in points:
        problems[point.problem][point.variant][point.ranks] = point
    rows, charts = [], []
    for (title, _), variants in problems.items():
        curves = {variant: [(ranks, line[ranks].rate / line[min(line)].rate) for ranks in sorted(line)]
                  for variant, line in variants.items() if len(line) > 1}
        rows += [(title, variant, float(ranks), variants[variant][ranks].rate * ranks, f"{efficiency:.0%}",
                  *variants[variant][ranks].shares)
                 for variant, curve in curves.items() for ranks, efficiency in curve]
        if curves and CAN_DRAW:
            charts.append(rank_charts.efficiency_chart(title, curves))
    note = "Efficiency is a device's rate over its rate in the run with the fewest ranks."
    headings = ("Case", "Variant", "Ranks", "Total GB/s", "Efficiency", *map(str.title, PHASES))
    return tag("h2", "Scaling") + tag("p", escape(note)) + "".join(charts) + table(headings, rows) if rows else ""
