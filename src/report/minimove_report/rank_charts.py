"""The pictures of what ranks do together."""
import math
from typing import Dict, List, Sequence, Set, Tuple

from matplotlib import colormaps
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator, PercentFormatter

from .charts import MARKERS, RED, add_legend, colour, label, new_axes, svg

MOST_NUMBERED = 12
MOST_NAMED = 32


def link_chart(title: str, hosts: Sequence[str], step: int, cells: Dict[Tuple[int, int], float], slow: Sequence[Tuple[int, int]],
               blamed: Set[int]) -> str:
    """A cell is `step` ranks wide."""
    side = -(-len(hosts) // step)
    top = max(cells.values())
    axes = new_axes(title + (f": the slowest link of each {step} by {step} ranks" if step > 1 else ""), 5.6, 4.6)
    shades = colormaps["Blues"].with_extremes(bad="#d9d9d9")
    image = axes.imshow([[cells.get((row, column), math.nan) for column in range(side)] for row in range(side)],
                        cmap=shades, vmin=0, vmax=top, interpolation="none")
    axes.figure.colorbar(image, label="GB/s")
    for (row, column), rate in cells.items() if side <= MOST_NUMBERED else ():
        axes.text(column, row, f"{rate:.3g}", ha="center", va="center", fontsize=8, color="white" if rate > 0.55 * top else "black")
    reach = max(0.5, side / 80)
    for one, other in list(dict.fromkeys(slow))[:500]:
        for row, column in ((one, other), (other, one)):
            axes.add_patch(Rectangle((column - reach, row - reach), 2 * reach, 2 * reach,
                                     fill=False, edgecolor=RED, linewidth=1.6, clip_on=False))
    axes.plot([1.02] * len(blamed), sorted(blamed), "<", color=RED, transform=axes.get_yaxis_transform(), clip_on=False)
    ticks = range(0, side, -(-side // MOST_NAMED))
    axes.set_yticks(ticks, [f"{tick * step} on {label(hosts[tick * step], 24)}" for tick in ticks], fontsize=7 if len(ticks) > 16 else 9)
    ticks = range(0, side, -(-side // 8))
    axes.set_xticks(ticks, [str(tick * step) for tick in ticks])
    axes.set(xlabel="rank", xlim=(-0.5, side - 0.5), ylim=(side - 0.5, -0.5))
    return svg(axes)


def efficiency_chart(title: str, curves: Dict[str, List[Tuple[int, float]]]) -> str:
    axes = new_axes(title, 5.6, 3.1)
    for variant, curve in curves.items():
        axes.plot(*zip(*curve), color=colour(variant), marker=MARKERS.get(variant, "v"), markersize=4, label=label(variant))
    counts = sorted({ranks for curve in curves.values() for ranks, _ in curve})
    ticks = counts[::-(-len(counts) // 10)]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.axhline(1, color="#333", linewidth=0.8)
    axes.set(ylim=(0, 1.1 * max(efficiency for curve in curves.values() for _, efficiency in curve)), xlabel="ranks", ylabel="efficiency")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    add_legend(axes)
    return svg(axes)
