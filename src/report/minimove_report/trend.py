"""The section for a trend: each device through many runs, and those that the driver names."""
import math
from collections import Counter, defaultdict
from datetime import datetime
from statistics import geometric_mean, median
from typing import Dict, List, Optional, Sequence, Tuple

from . import charts, verdict
from .markup import Html, Parts, folded, long_table, table, tag, tile
from .run import Json

# The worst first.
MOODS = {**dict.fromkeys(("failed", "declined", "slow", "unfinished", "vanished"), "bad"), "once wrong": "wary", "replaced": "wary",
         "new": "", "steady": ""}


def state_of(device: Json) -> str:
    """One that was repaired after a wrong result passes, but is worth watching."""
    return "once wrong" if device.get("once_wrong") and device["state"] in ("steady", "new") else str(device["state"])


def course(device: Json, name: str, shares: Sequence[Optional[float]]) -> charts.Course:
    return charts.Course(name, state_of(device), [(datetime.strptime(point["started"], "%Y-%m-%dT%H:%M:%SZ"), share)
                                                  for point, share in zip(device["points"], shares) if share])


def worst_case(trend: Json, device: Json) -> charts.Course:
    """A fall in one case hardly moves the mean of many."""
    courses: List[charts.Course] = []
    for case, rates in zip(trend["cases"], zip(*(point["gbytes_per_s"] for point in device["points"]))):
        first = next(filter(None, rates), math.nan)
        courses.append(course(device, f"{device['host']}: {case['name']}, {case['variant']}", [rate and rate / first for rate in rates]))
    return min((each for each in courses if each.points), key=lambda each: each.points[-1][1] / max(share for _, share in each.points))


def first_rates(trend: Json) -> Dict[Tuple[str, int], float]:
    """By model and case, the median of the devices' first rates. Against its own, a slow spare would look sound."""
    firsts: Dict[Tuple[str, int], List[float]] = defaultdict(list)
    for device in trend["devices"]:
        for case, rates in enumerate(zip(*(point["gbytes_per_s"] for point in device["points"]))):
            if first := next(filter(None, rates), None):
                firsts[device["model"], case].append(first)
    return {key: median(rates) for key, rates in firsts.items()}


def picture(trend: Json, note: str = "") -> Html:
    usual = first_rates(trend)

    def share(model: str, point: Json) -> Optional[float]:
        shares = [rate / usual[model, case] for case, rate in enumerate(point["gbytes_per_s"]) if rate]
        return geometric_mean(shares) if shares else None

    courses = [course(device, device["host"], [share(device["model"], point) for point in device["points"]]) for device in trend["devices"]]
    if not any(each.points for each in courses):
        raise ValueError("it has no rates to draw")
    return charts.trend("Each device's rate over the first median of its model: the geometric mean of the cases" + note, courses)


def pictures(trend: Json) -> Parts:
    if any(point["relative"] for device in trend["devices"] for point in device["points"]):
        yield picture(trend)
    declined = [device for device in trend["devices"] if device["state"] == "declined"]
    fallen = [worst_case(trend, device) for device in declined]
    if any(worst.points[-1][1] < (device["points"][-1]["relative"] or 1) - 0.02 for device, worst in zip(declined, fallen)):
        yield charts.trend("The devices that declined, each in the case that fell most", fallen)


def section(name: str, trend: Json) -> Parts:
    devices, runs = trend["devices"], trend["runs"]
    counts = Counter(map(state_of, devices))
    yield tag("h2", f"Trend ({name})")
    yield tag("p", f"Files: {len(runs)}, from {runs[0]['started']} to {runs[-1]['started']}; ",
              f"hosts: {len({device['host'] for device in devices})}; devices: {len(devices)}",
              "" if trend["tolerance"] is None else f"; judged with --tolerance {100 * trend['tolerance']:g}%")
    yield from verdict.opening(trend) if trend["doubt"] else verdict.banner(trend, trend)
    yield tag("div", *(tile(state.capitalize(), counts[state], mood) for state, mood in MOODS.items() if counts[state]))
    yield tag("div", *(pictures(trend) if charts.CAN_DRAW else [tag("p", charts.ABSENT)]))
    rows = [(state, device["host"], device.get("serial", ""), device["points"][-1]["started"][:10])
            for state, mood in MOODS.items() for device in devices if mood and state_of(device) == state]
    yield from long_table(f"Devices that stand out: {len(rows)}", ("State", "Host", "Serial", "Last seen", "Devices"),
                          [(*row, count) for row, count in Counter(rows).items()])
    if trend["findings"]:
        yield folded("Every finding, with its device and parameters", tag("div", *verdict.findings(trend)))
    yield folded("The files", table(("Started", "File"), [(run["started"], run["file"]) for run in runs]))
