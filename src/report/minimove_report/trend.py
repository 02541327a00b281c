"""The section for a trend: each device through many runs, and those that the driver names."""
import math
from collections import Counter
from datetime import datetime
from typing import List, Optional, Sequence, Tuple

from .driver import Check
from .markup import CAN_DRAW, NO_CHARTS, bullets, escape, folded, folded_table, missing_charts, table, tag, tile
from .run import Json
from .series import Course
from .standing import audit_tile, caution

if CAN_DRAW:
    from . import charts

# The worst first.
MOODS = {"failed": "bad", "declined": "bad", "unfinished": "bad", "vanished": "bad", "replaced": "wary", "new": "", "steady": ""}


def course(device: Json, name: str, shares: Sequence[Optional[float]]) -> Course:
    return Course(name, device["state"], [(datetime.strptime(point["started"], "%Y-%m-%dT%H:%M:%SZ"), share)
                                          for point, share in zip(device["points"], shares) if share])


def shares_in(device: Json, case: int) -> List[Optional[float]]:
    """Its rates in one case, over the first of them."""
    rates = [point["gbytes_per_s"][case] for point in device["points"]]
    first = next(filter(None, rates), None)
    return [rate and rate / first for rate in rates]


def worst_case(trend: Json, device: Json) -> Course:
    """A fall in one case hardly moves the mean of many."""
    def latest(case: int) -> float:
        shares = list(filter(None, shares_in(device, case)))
        return shares[-1] / max(shares) if shares else math.inf
    worst = min(range(len(trend["cases"])), key=latest)
    case = trend["cases"][worst]
    return course(device, f"{device['host']}: {case['name']}, {case['variant']}", shares_in(device, worst))


def picture(trend: Json, note: str = "") -> str:
    if not CAN_DRAW:
        raise ValueError(NO_CHARTS)
    courses = [course(device, device["host"], [point["relative"] for point in device["points"]]) for device in trend["devices"]]
    if not any(each.points for each in courses):
        raise ValueError("it has no rates to draw")
    return charts.trend_chart("Each device's rate over its first: the geometric mean of the cases" + note, courses)


def pictures(trend: Json) -> str:
    if not CAN_DRAW or not any(point["relative"] for device in trend["devices"] for point in device["points"]):
        return missing_charts()
    declined = [device for device in trend["devices"] if device["state"] == "declined"]
    fallen = [worst_case(trend, device) for device in declined]
    hidden = any(worst.points[-1][1] < (device["points"][-1]["relative"] or 1) - 0.02 for device, worst in zip(declined, fallen))
    return picture(trend) + (charts.trend_chart("The devices that declined, each in the case that fell most", fallen) if hidden else "")


def named(trend: Json) -> str:
    def row(device: Json) -> Tuple[str, ...]:
        first, *others = device["findings"]
        return (device["state"], device["host"], device["device"], device.get("serial", ""), device["points"][-1]["started"][:10],
                first + (f"; and {len(others)} more" if others else ""))
    rows = [row(device) for state in MOODS for device in trend["devices"] if device["state"] == state and device["findings"]]
    return (tag("h3", f"Devices that stand out: {len(rows)}")
            + folded_table(("State", "Host", "Device", "Serial", "Last seen", "Finding"), rows) if rows else "")


def section(name: str, trend: Json, check: Check) -> str:
    devices, runs = trend["devices"], trend["runs"]
    counts = Counter(device["state"] for device in devices)
    about = (f"Files: {len(runs)}, from {runs[0]['started']} to {runs[-1]['started']}; hosts: "
             f"{len({device['host'] for device in devices})}; devices: {len(devices)}")
    if trend["tolerance"] is not None:
        about += f"; judged with --tolerance {100 * trend['tolerance']:g}%"
    return (tag("h2", escape(f"Trend ({name})")) + tag("p", escape(about)) + caution(check) + audit_tile(check)
            + "".join(tile(state.capitalize(), counts[state], mood) for state, mood in MOODS.items() if counts[state])
            + bullets("Remarks", trend["remarks"]) + tag("div", pictures(trend)) + named(trend)
            + folded("The files", table(("Started", "File"), [(run["started"], run["file"]) for run in runs])))
