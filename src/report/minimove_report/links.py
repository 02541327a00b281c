"""The links between the ranks of a run: their rates as a matrix, and those that are slow."""
from typing import Dict, Tuple

from .markup import CAN_DRAW, escape, folded_table, table, tag
from .run import Json, Run

if CAN_DRAW:
    from . import rank_charts

MOST_MATRICES = 12
MOST_CELLS = 256


def case_title(run: Run, facts: Json) -> str:
    case = run.cases[facts["case"]]
    return f"{case['name']}, {case['variant']}, n={case['n']}"


def matrix(run: Run, facts: Json) -> str:
    """In a large run a cell stands for several ranks, and shows their slowest link."""
    step = -(-len(run.hosts) // MOST_CELLS)
    cells: Dict[Tuple[int, int], float] = {}
    for row in run.rows[facts["case"]]:
        for peer, rate in row.links:
            cell = row.rank // step, peer // step
            cells[cell] = min(rate, cells.get(cell, rate))
    hosts, ranks = set(facts["slow_hosts"]), set(facts["slow_ranks"])
    blamed = {rank // step for rank, host in enumerate(run.hosts) if host in hosts or rank in ranks}
    slow = [(link["ranks"][0] // step, link["ranks"][1] // step) for link in facts["slow_links"]]
    return rank_charts.link_chart(case_title(run, facts), run.hosts, step, cells, slow, blamed)


def section(run: Run) -> str:
    cases = run.summary.get("machine", {}).get("links", [])
    if not cases:
        return ""
    rates = table(("Case", "Links", "Least GB/s", "Median", "Most", "Median time, us"),
                  [(case_title(run, facts), float(facts["links"]), facts["min"], facts["median"], facts["max"], 1e6 * facts["seconds"])
                   for facts in cases])
    slow = [(case_title(run, facts), *cells) for facts in cases for cells in (
        *((f"host {host}", "", "") for host in facts["slow_hosts"]),
        *((f"rank {rank} on {run.hosts[rank]}", "", "") for rank in facts["slow_ranks"]),
        *((" to ".join(f"rank {rank} on {run.hosts[rank]}" for rank in link["ranks"]), link["gbytes_per_s"], link["wanted"])
          for link in facts["slow_links"]))]
    # The cases with a finding come first, and then those that move the most.
    drawn = sorted(cases, key=lambda facts: (not (facts["slow_links"] or facts["slow_ranks"] or facts["slow_hosts"]), -facts["median"]))
    note = ("A rate counts both directions. A red frame marks a slow link, a red mark in the margin a slow rank or host, "
            "and grey a pair that did not meet.")
    return (tag("h3", "Links") + rates + (tag("h4", "Slow") + folded_table(("Case", "What", "GB/s", "Held against"), slow) if slow else "")
            + (tag("p", escape(note)) + "".join(matrix(run, facts) for facts in drawn[:MOST_MATRICES]) if CAN_DRAW else ""))
