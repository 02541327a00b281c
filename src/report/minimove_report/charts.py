"""The pictures, as SVG that can stand alone or inside a page. Only this part needs matplotlib."""
import io
import itertools
import math
import textwrap
import warnings
from typing import Any, List, Sequence, Tuple
from xml.etree import ElementTree

import matplotlib
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter

from .markup import visible
from .run import Json, Row
from .series import RIVALS, Course, Profile, Rates, SpeedUp

COLOURS = {"baseline": "#8a8f98", "tuned": "#0b6bcb", "kokkos-kernels": "#d98200", "vendor": "#1f8a4c"}
MARKERS = {"baseline": "s", "tuned": "o", "kokkos-kernels": "^", "vendor": "D"}
RED = "#c62828"
MOST_BARS = 60
MOST_LABELS = 12
# A trend's states, as they are drawn one over another: the colour, and the mark at a line's end.
STATES = {"steady": ("#8a8f98", ""), "new": (COLOURS["tuned"], "o"), "replaced": ("#d98200", "s"), "vanished": ("#1c2430", "x"),
          "unfinished": ("#7b3fb3", "D"), "declined": (RED, "v"), "failed": (RED, "X")}

matplotlib.rcdefaults()
matplotlib.rcParams.update({
    "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "minimove", "font.size": 9, "axes.titlesize": 10,
    "font.sans-serif": ["DejaVu Sans"], "axes.titleweight": "bold", "axes.titlelocation": "left", "axes.axisbelow": True,
    "axes.spines.top": False, "axes.spines.right": False, "grid.color": "#dde1e6", "legend.frameon": False})
# The browser draws the text, with its own fonts.
warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
numbers = itertools.count(1)


def label(text: str, most: int = 56) -> str:
    """A long one keeps both its ends."""
    text = visible(text)
    return text if len(text) <= most else text[:most // 2] + "\u2026" + text[1 - most // 2:]


def colour(variant: str) -> str:
    return COLOURS.get(variant, "#7b3fb3")


def new_axes(title: str, width: float, height: float) -> Any:
    axes = Figure(figsize=(width, height)).add_subplot()
    axes.set_title("\n".join(textwrap.wrap(label(title, 160), int(9.5 * width))), pad=25)
    return axes


def add_legend(axes: Any) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=len(STATES), borderaxespad=0.4, borderpad=0.1, columnspacing=1)


def ratio_axis(axes: Any, low: float, high: float) -> None:
    axes.set_xscale("log")
    powers = range(math.floor(math.log2(low)), math.ceil(math.log2(high)) + 1)
    stride = math.ceil(len(powers) / 10)
    between = (1, 1.25, 1.5) if high / low < 6 else (1,)
    axes.set_xticks([part * 2.0 ** power for power in powers if power % stride == 0 for part in between])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(low, high)


def svg(axes: Any) -> str:
    """Its ids are numbered, since those of a page must differ."""
    drawn = io.BytesIO()
    axes.figure.savefig(drawn, format="svg", bbox_inches="tight", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    root = ElementTree.fromstring(drawn.getvalue())
    prefix = f"chart{next(numbers)}-"
    for element in root.iter():
        for key, value in element.attrib.items():
            if key == "id":
                element.set(key, prefix + value)
            elif key.endswith(("href", "clip-path")):
                element.set(key, value.replace("#", "#" + prefix))
            elif key == "style":
                element.set(key, value.replace("'DejaVu Sans'", "'DejaVu Sans', sans-serif"))
    return ElementTree.tostring(root, encoding="unicode")


def speed_up_chart(device: str, speeds: Sequence[SpeedUp]) -> str:
    """Bars from 1, worst first: over the peers, or over the baseline in a run without them."""
    rivals = [rival for rival in RIVALS if any(rival in speed.over for speed in speeds)]
    rivals = [rival for rival in rivals if rival != "baseline"] or rivals
    shown = sorted((speed for speed in speeds if any(rival in speed.over for rival in rivals)),
                   key=lambda speed: min(speed.over.get(rival, math.inf) for rival in rivals))
    title = f"Speed-up of tuned: {device}"
    if len(shown) > MOST_BARS:
        title += f" (the {MOST_BARS // 2} worst and the {MOST_BARS // 2} best of {len(shown)})"
        shown = shown[:MOST_BARS // 2] + shown[-MOST_BARS // 2:]
    axes = new_axes(title, 8, 0.5 + len(shown) * (0.12 + 0.16 * len(rivals)))
    thickness = 0.8 / len(rivals)
    for place, rival in enumerate(rivals):
        bars = [(row - 0.4 + thickness * (place + 0.5), speed.over[rival]) for row, speed in enumerate(shown) if rival in speed.over]
        axes.barh([y for y, _ in bars], [ratio - 1 for _, ratio in bars], thickness, left=1, color=colour(rival), label=f"over {rival}")
        for y, ratio in bars:
            axes.annotate(f"{ratio:.2f}", (max(1, ratio), y), xytext=(3, 0), textcoords="offset points", va="center", fontsize=8,
                          color="black" if ratio >= 1 else RED)
    ratios = [speed.over[rival] for speed in shown for rival in rivals if rival in speed.over]
    ratio_axis(axes, min(1, *ratios) / 1.1, max(1.5, *ratios) * 1.25)
    axes.axvline(1, color="#333", linewidth=0.8)
    axes.set_yticks(range(len(shown)), [label(speed.label) for speed in shown])
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel="the other's time over that of tuned")
    axes.grid(axis="x")
    add_legend(axes)
    return svg(axes)


def profile_chart(profile: Profile) -> str:
    axes = new_axes(f"{profile.function}: performance profile of {profile.problems} problems", 5.6, 3.1)
    end = 1.15 * max(1.5, *(ratios[-1] for ratios in profile.ratios.values()))
    for variant, ratios in profile.ratios.items():
        shares = [count / profile.problems for count in range(len(ratios) + 1)]
        best = ratios.count(1)
        axes.step([1, *ratios[best:], end], [*shares[best:], shares[-1]], where="post", color=colour(variant), label=label(variant))
    ratio_axis(axes, 1, end)
    axes.set(ylim=(-0.02, 1.02), xlabel="within this factor of the fastest variant", ylabel="share of the problems")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    add_legend(axes)
    return svg(axes)


def size_text(size: float) -> str:
    power = min(4, max(0, int(math.log2(size)) // 10))
    return f"{size / 1024 ** power:g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def rate_chart(rates: Rates, ceiling: float, cache: float) -> str:
    title = rates.title if rates.function in rates.title.split() else f"{rates.function}: {rates.title}"
    axes = new_axes(f"{title}, as {rates.swept} grows" if rates.swept else f"{title}, separate problems", 5.6, 3.1)
    for variant, points in rates.points.items():
        axes.plot(*zip(*points), color=colour(variant), marker=MARKERS.get(variant, "v"), markersize=4, alpha=0.85,
                  linestyle="-" if rates.swept else "none", label=label(variant),
                  gid=f"{'curve' if rates.swept else 'points'}-{len(axes.lines)}")
    powers = [math.log2(size) for points in rates.points.values() for size, _ in points]
    low, high = math.floor(min(powers) - 0.3), math.ceil(max(powers) + 0.3)
    axes.set_xscale("log")
    ticks = [2.0 ** power for power in range(low, high + 1, math.ceil((high - low) / 6))]
    axes.set_xticks(ticks, [size_text(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    if 2 ** low < cache < 2 ** high:
        axes.axvline(cache, color="#999", linestyle=":")
        axes.text(cache, 0.02, " cache", color="#666", transform=axes.get_xaxis_transform())
    if ceiling > 0:
        axes.axhline(ceiling, color=RED, linestyle="--", linewidth=1)
        axes.text(0.01, ceiling, "ceiling", color=RED, va="bottom", transform=axes.get_yaxis_transform())
    most = max(ceiling, *(rate for points in rates.points.values() for _, rate in points))
    axes.set(xlim=(2.0 ** low, 2.0 ** high), ylim=(0, 1.1 * most or 1), xlabel="working set", ylabel="GB/s")
    axes.grid(axis="y")
    add_legend(axes)
    return svg(axes)


def spread_chart(cases: Sequence[Tuple[str, List[Row], Json]]) -> str:
    """Each case's ranks about their mean. Ranks that are too close to tell apart are drawn once."""
    reach = max(0.05, *(max(1 - f["min"] / f["mean"], f["max"] / f["mean"] - 1) for _, _, f in cases))
    axes = new_axes("Each rank's rate about the mean; slow ranks are red", 7.5, 0.5 + 0.25 * len(cases))
    for place, (_, rows, facts) in enumerate(cases):
        slow = set(facts["slow_ranks"])
        marks = sorted({(row.rank in slow, round(270 * (row.rate / facts["mean"] - 1) / reach)) for row in rows})
        axes.vlines([x * reach / 270 for _, x in marks], place - 0.35, place + 0.35,
                    colors=[RED if is_slow else colour("tuned") for is_slow, _ in marks])
        axes.text(1.01, place, f"spread {facts['spread']:.1%}" + (f", {len(slow)} slow" if slow else ""), va="center",
                  color="#666" if facts["within_limit"] and not slow else RED, transform=axes.get_yaxis_transform())
    axes.set_yticks(range(len(cases)), [label(name) for name, _, _ in cases])
    axes.set(xlim=(-1.05 * reach, 1.05 * reach), ylim=(len(cases) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(6, symmetric=True))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    return svg(axes)


def name_ends(axes: Any, courses: Sequence[Course]) -> None:
    """The lowest lines, with one label for a host's like devices. Labels that would overlap are moved apart."""
    ends = {(each.label, each.state): each.points[-1] for each in sorted(courses, key=lambda each: -each.points[-1][1])}
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    gap = 0.052 * (high - low)
    placed: List[Tuple[float, float]] = []
    for (text, state), (time, share) in sorted(ends.items(), key=lambda end: end[1][1])[:MOST_LABELS]:
        x = date2num(time)
        y = max([share, *(other_y + gap for other_x, other_y in placed if abs(other_x - x) < 0.15 * (right - left))])
        placed.append((x, y))
        axes.annotate(label(text, 44), (x, share), (x + 0.025 * (right - left), y), va="center", color=STATES[state][0],
                      bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.85},
                      arrowprops={"arrowstyle": "-", "color": STATES[state][0], "linewidth": 0.5, "relpos": (0, 0.5)})


def trend_chart(title: str, courses: Sequence[Course]) -> str:
    """The devices of one state are one broken line, which keeps the picture of a large machine small."""
    axes = new_axes(title, 9, 3.6)
    drawn = [each for each in courses if each.points]
    for state, (shade, mark) in STATES.items():
        if not (lines := [each.points for each in drawn if each.state == state]):
            continue
        points = [point for line in lines for point in [*line, (line[-1][0], math.nan)]]
        crowded = len(lines) > 50
        axes.plot(*zip(*points), color=shade, linewidth=0.3 if crowded else 1.2, alpha=0.5 if crowded else 1,
                  marker="" if crowded else ".", markersize=4, gid=state)
        axes.plot(*zip(*(line[-1] for line in lines if mark)), color=shade, marker=mark, markersize=6, linestyle="none")
        axes.plot([], color=shade, marker=mark, label=f"{state}: {sum(each.state == state for each in courses)}")
    times, shares = zip(*(point for each in drawn for point in each.points))
    first, last = date2num(min(times)), date2num(max(times))
    margin = 0.02 * (last - first) or 1
    axes.set(xlim=(first - margin, last + margin), ylim=(min(0.96, *shares) - 0.02, max(1.04, *shares) + 0.02))
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=9))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    name_ends(axes, [each for each in drawn if each.state not in ("steady", "new")])
    add_legend(axes)
    return svg(axes)
