"""The pictures, as SVG that can stand alone or inside a page. Only this part needs matplotlib."""
import io
import itertools
import math
import textwrap
import warnings
from datetime import datetime
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Dict, List, NamedTuple, Sequence, Set, Tuple

from .markup import Html, for_page
from .run import Json, Row
from .series import RIVALS, Rates, SpeedUp

CAN_DRAW = find_spec("matplotlib") is not None and getattr(import_module("matplotlib"), "__version_info__", ()) >= (3, 6)
ABSENT = ("The charts are left out, since no Python that has matplotlib 3.6 was found. Install it with "
          "'apt-get install python3-matplotlib' or 'python3 -m pip install matplotlib'.")
GREY, BLUE, AMBER, GREEN, PURPLE, RED = "#8a8f98", "#0b6bcb", "#d98200", "#1f8a4c", "#7b3fb3", "#c62828"
COLOURS = {"baseline": GREY, "tuned": BLUE, "kokkos-kernels": AMBER, "vendor": GREEN}
MARKERS = {"baseline": "s", "tuned": "o", "kokkos-kernels": "^", "vendor": "D"}
# A trend's states, as they are drawn one over another: the colour, and the mark at a line's end.
STATES = {"steady": (GREY, ""), "new": (BLUE, "o"), "replaced": (AMBER, "s"), "vanished": ("#1c2430", "x"),
          "unfinished": (PURPLE, "D"), "once wrong": (PURPLE, "*"), "slow": (RED, "o"), "declined": (RED, "v"), "failed": (RED, "X")}
MOST_BARS = 60
MOST_LABELS = 12
numbers = itertools.count(1)

if CAN_DRAW:
    from matplotlib import colormaps, dates, figure, patches, rcParams, style, ticker
    style.use(["default", {
        "text.parse_math": False, "svg.fonttype": "none", "font.size": 9, "font.sans-serif": ["DejaVu Sans"], "axes.titlesize": 10,
        "axes.titleweight": "bold", "axes.titlelocation": "left", "axes.axisbelow": True, "axes.spines.top": False,
        "axes.spines.right": False, "grid.color": "#dde1e6", "legend.frameon": False}])
    # The browser draws the text, with its own fonts.
    warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")


class Course(NamedTuple):
    """One device of a trend."""
    label: str
    state: str
    points: List[Tuple[datetime, float]]  # Its rate, as a share.


def label(text: str, most: int = 56) -> str:
    """A long one keeps both its ends."""
    text = for_page(text)
    return text if len(text) <= most else text[:most // 2] + "\u2026" + text[1 - most // 2:]


def look(variant: str) -> Json:
    return {"color": COLOURS.get(variant, PURPLE), "marker": MARKERS.get(variant, "v"), "markersize": 4, "label": label(variant)}


def new_axes(title: str, size: Tuple[float, float] = (5.6, 3.1), grid: str = "", percent: str = "", **settings: Any) -> Any:
    """`grid` and `percent` name an axis."""
    axes = figure.Figure(figsize=size).add_subplot(**settings)
    axes.set_title("\n".join(textwrap.wrap(label(title, 160), int(9.5 * size[0]))), pad=25)
    axes.minorticks_off()
    if grid:
        axes.grid(axis=grid)
    if percent:
        getattr(axes, f"{percent}axis").set_major_formatter(ticker.PercentFormatter(1))
    return axes


def ratio_axis(axes: Any, low: float, high: float) -> None:
    powers = range(math.floor(math.log2(low)), math.ceil(math.log2(high)) + 1)
    between = (1, 1.25, 1.5) if high / low < 6 else (1,)
    ticks = [part * 2.0 ** power for power in powers if power % math.ceil(len(powers) / 10) == 0 for part in between]
    axes.set_xticks(ticks, [f"{tick:.4g}" for tick in ticks])
    axes.set_xlim(low, high)


def svg(axes: Any) -> Html:
    """Its ids are its own, since those of a page must differ."""
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=len(STATES), borderaxespad=0.4, borderpad=0.1, columnspacing=1)
    name = rcParams["svg.hashsalt"] = f"chart{next(numbers)}"
    drawn = io.StringIO()
    axes.figure.savefig(drawn, format="svg", bbox_inches="tight", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = drawn.getvalue().replace('<g id="', f'<g id="{name}-').replace("'DejaVu Sans'", "'DejaVu Sans', sans-serif")
    return Html(text[text.index("<svg"):])


def speed_ups(device: str, speeds: Sequence[SpeedUp]) -> Html:
    """Bars from 1, worst first: over the peers, or over the baseline in a run without them."""
    rivals = [rival for rival in RIVALS if rival != "baseline" and any(rival in speed.over for speed in speeds)] or ["baseline"]
    shown = sorted((speed for speed in speeds if any(rival in speed.over for rival in rivals)),
                   key=lambda speed: min(speed.over.get(rival, math.inf) for rival in rivals))
    title = f"Speed-up of tuned: {device}"
    if len(shown) > MOST_BARS:
        title += f" (the {MOST_BARS // 2} worst and the {MOST_BARS // 2} best of {len(shown)})"
        shown = shown[:MOST_BARS // 2] + shown[-MOST_BARS // 2:]
    axes = new_axes(title, (8, 0.5 + len(shown) * (0.12 + 0.16 * len(rivals))), grid="x", xscale="log", ylim=(len(shown) - 0.5, -0.5),
                    xlabel="the other's time over that of tuned")
    thickness = 0.8 / len(rivals)
    for place, rival in enumerate(rivals):
        bars = [(row - 0.4 + thickness * (place + 0.5), speed.over[rival]) for row, speed in enumerate(shown) if rival in speed.over]
        axes.barh([y for y, _ in bars], [ratio - 1 for _, ratio in bars], thickness, left=1, color=COLOURS[rival], label=f"over {rival}")
        for y, ratio in bars:
            axes.annotate(f"{ratio:.2f}", (max(1, ratio), y), xytext=(3, 0), textcoords="offset points", va="center", fontsize=8,
                          color="black" if ratio >= 1 else RED)
    ratios = [speed.over[rival] for speed in shown for rival in rivals if rival in speed.over]
    ratio_axis(axes, min(1, *ratios) / 1.1, max(1.5, *ratios) * 1.25)
    axes.axvline(1, color="#333", linewidth=0.8)
    axes.set_yticks(range(len(shown)), [label(speed.label) for speed in shown])
    return svg(axes)


def profile(function: str, problems: int, variants: Dict[str, List[float]]) -> Html:
    axes = new_axes(f"{function}: performance profile of {problems} problems", grid="both", percent="y", xscale="log", ylim=(-0.02, 1.02),
                    xlabel="within this factor of the fastest variant", ylabel="share of the problems")
    end = 1.15 * max(1.5, *(ratios[-1] for ratios in variants.values()))
    for variant, ratios in variants.items():
        shares = [count / problems for count in range(len(ratios) + 1)]
        best = ratios.count(1)
        axes.step([1, *ratios[best:], end], [*shares[best:], shares[-1]], where="post", **{**look(variant), "marker": ""})
    ratio_axis(axes, 1, end)
    return svg(axes)


def rates(found: Rates, ceiling: float, cache: float) -> Html:
    title = found.title if found.function in found.title.split() else f"{found.function}: {found.title}"
    sizes, heights = zip(*(point for points in found.points.values() for point in points))
    low, high = math.floor(math.log2(min(sizes)) - 0.3), math.ceil(math.log2(max(sizes)) + 0.3)
    axes = new_axes(f"{title}, as {found.swept} grows" if found.swept else f"{title}, separate problems", grid="y", xscale="log",
                    xlim=(2.0 ** low, 2.0 ** high), ylim=(0, 1.1 * max(ceiling, *heights) or 1), xlabel="working set", ylabel="GB/s")
    for variant, points in found.points.items():
        axes.plot(*zip(*points), **look(variant), alpha=0.85, linestyle="-" if found.swept else "none",
                  gid=f"{'curve' if found.swept else 'points'}-{len(axes.lines)}")
    powers = range(max(low, 0), high + 1, math.ceil((high - low) / 6))
    axes.set_xticks([2.0 ** power for power in powers], [f"{2 ** (p % 10)} {'B KiB MiB GiB TiB PiB EiB'.split()[p // 10]}" for p in powers])
    if 2 ** low < cache < 2 ** high:
        axes.axvline(cache, color="#999", linestyle=":")
        axes.text(cache, 0.02, " cache", color="#666", transform=axes.get_xaxis_transform())
    if ceiling > 0:
        axes.axhline(ceiling, color=RED, linestyle="--", linewidth=1)
        axes.text(0.01, ceiling, "ceiling", color=RED, va="bottom", transform=axes.get_yaxis_transform())
    return svg(axes)


def spread(cases: Sequence[Tuple[str, List[Row], Json]]) -> Html:
    """Each case's ranks about their mean. Ranks that are too close to tell apart are drawn once."""
    reach = max(0.05, *(max(1 - f["min"] / f["mean"], f["max"] / f["mean"] - 1) for _, _, f in cases))
    axes = new_axes("Each rank's rate about the mean; slow ranks are red", (7.5, 0.5 + 0.25 * len(cases)), grid="x", percent="x",
                    xlim=(-1.05 * reach, 1.05 * reach), ylim=(len(cases) - 0.5, -0.5))
    for place, (_, rows, facts) in enumerate(cases):
        slow = set(facts["slow_ranks"])
        marks = sorted({(row.rank in slow, round(270 * (row.rate / facts["mean"] - 1) / reach)) for row in rows})
        axes.vlines([x * reach / 270 for _, x in marks], place - 0.35, place + 0.35, colors=[RED if red else BLUE for red, _ in marks])
        axes.text(1.01, place, f"spread {facts['spread']:.1%}" + (f", {len(slow)} slow" if slow else ""), va="center",
                  color=RED if slow else "#666", transform=axes.get_yaxis_transform())
    axes.set_yticks(range(len(cases)), [label(name) for name, _, _ in cases])
    axes.locator_params("x", nbins=6, symmetric=True)
    return svg(axes)


def links(title: str, hosts: List[str], step: int, cells: Dict[Tuple[int, int], float], slow: Set[Tuple[int, int]],
          blamed: Set[int]) -> Html:
    """A cell is `step` ranks wide."""
    side, top = math.ceil(len(hosts) / step), max(cells.values())
    axes = new_axes(title + (f": the slowest link of each {step} by {step} ranks" if step > 1 else ""), (5.6, 4.6), xlabel="rank",
                    xlim=(-0.5, side - 0.5), ylim=(side - 0.5, -0.5))
    image = axes.imshow([[cells.get((row, column), math.nan) for column in range(side)] for row in range(side)],
                        cmap=colormaps["Blues"].with_extremes(bad="#d9d9d9"), vmin=0, vmax=top, interpolation="none")
    axes.figure.colorbar(image, label="GB/s")
    for (row, column), rate in cells.items() if side <= MOST_LABELS else ():
        axes.text(column, row, f"{rate:.3g}", ha="center", va="center", fontsize=8, color="white" if rate > 0.55 * top else "black")
    size = max(1, side / 40)
    for row, column in sorted(slow):
        axes.add_patch(patches.Rectangle((column - size / 2, row - size / 2), size, size, fill=False, color=RED, lw=1.6, clip_on=False))
    axes.plot([1.02] * len(blamed), sorted(blamed), "<", color=RED, transform=axes.get_yaxis_transform(), clip_on=False)
    rows, columns = range(0, side, math.ceil(side / 32)), range(0, side, math.ceil(side / 8))
    axes.set_yticks(rows, [f"{row * step} on {label(hosts[row * step], 24)}" for row in rows], fontsize=7 if len(rows) > 16 else 9)
    axes.set_xticks(columns, [str(column * step) for column in columns])
    return svg(axes)


def efficiency(title: str, curves: Dict[str, List[Tuple[int, float]]]) -> Html:
    counts, heights = zip(*(point for curve in curves.values() for point in curve))
    axes = new_axes(title, grid="y", percent="y", xscale="log", ylim=(0, 1.1 * max(heights)), xlabel="ranks", ylabel="efficiency")
    for variant, curve in curves.items():
        axes.plot(*zip(*curve), **look(variant))
    ticks = sorted(set(counts))[::math.ceil(len(set(counts)) / 10)]
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.axhline(1, color="#333", linewidth=0.8)
    return svg(axes)


def name_ends(axes: Any, courses: Sequence[Course]) -> None:
    """The lowest lines, with one label for a host's like devices. Labels that would overlap are moved apart."""
    ends = {(each.label, each.state): each.points[-1] for each in sorted(courses, key=lambda each: -each.points[-1][1])}
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    placed: List[Tuple[float, float]] = []
    for (text, state), (time, share) in sorted(ends.items(), key=lambda end: end[1][1])[:MOST_LABELS]:
        x = dates.date2num(time)
        y = max([share, *(other_y + 0.052 * (high - low) for other_x, other_y in placed if abs(other_x - x) < 0.15 * (right - left))])
        placed.append((x, y))
        axes.annotate(label(text, 44), (x, share), (x + 0.025 * (right - left), y), va="center", color=STATES[state][0],
                      bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.85},
                      arrowprops={"arrowstyle": "-", "color": STATES[state][0], "linewidth": 0.5, "relpos": (0, 0.5)})


def trend(title: str, courses: Sequence[Course]) -> Html:
    """The devices of one state are one broken line, which keeps the picture of a large machine small."""
    drawn = [each for each in courses if each.points]
    times, shares = zip(*(point for each in drawn for point in each.points))
    first, last = dates.date2num(min(times)), dates.date2num(max(times))
    margin = 0.02 * (last - first) or 1
    axes = new_axes(title, (9, 3.6), grid="y", percent="y", xlim=(first - margin, last + margin),
                    ylim=(min(0.96, *shares) - 0.02, max(1.04, *shares) + 0.02))
    for state, (shade, mark) in STATES.items():
        if lines := [each.points for each in drawn if each.state == state]:
            weight: Json = {"linewidth": 0.3, "alpha": 0.5} if len(lines) > 50 else {"linewidth": 1.2, "marker": ".", "markersize": 4}
            axes.plot(*zip(*(point for line in lines for point in [*line, (line[-1][0], math.nan)])), color=shade, gid=state, **weight)
            axes.plot(*zip(*(line[-1] for line in lines if mark)), color=shade, marker=mark, markersize=6, linestyle="none")
            axes.plot([], color=shade, marker=mark, label=f"{state}: {sum(each.state == state for each in courses)}")
    axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=9))
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    name_ends(axes, [each for each in drawn if each.state not in ("steady", "new")])
    return svg(axes)
