"""The page's section for one run."""
from collections import Counter
from statistics import fmean

from . import history, links, machine, scaling, series, standing
from .driver import Check
from .markup import CAN_DRAW, NO_CHARTS, escape, missing_charts, table, tag
from .run import Json, Run

if CAN_DRAW:
    from . import charts

MOST_CHARTS = 48


def payback_text(plan: Json) -> str:
    """A file without `pays_against` counted only against the baseline."""
    if "seconds" not in plan:
        return ""
    products = plan["pays_after_products" if "pays_against" in plan else "break_even_products"]
    return f"plan {'never pays' if products is None else f'pays after {products:.0f}'} against {plan.get('pays_against', 'baseline')}"


def skipped_files(run: Run) -> str:
    problems = [problem for problem in run.problems if "matrix.file" in problem.keys]
    causes = dict.fromkeys((problem.keys["matrix.file"], run.rows[min(problem.cases.values())][0].reason) for problem in problems
                           if all(run.rows[case][0].status == "skipped" for case in problem.cases.values()))
    if not causes:
        return ""
    files = {problem.keys["matrix.file"] for problem in problems}
    heading = f"Skipped, wholly or in part: {len({file for file, _ in causes})} of {len(files)} matrix files"
    return tag("h3", heading) + table(("File", "Cause"), [(file, cause[len(file) + 2:] if cause.startswith(file + ": ") else cause)
                                                          for file, cause in causes])


def speed_up_picture(run: Run, note: str = "") -> str:
    if not CAN_DRAW:
        raise ValueError(NO_CHARTS)
    if not (speeds := series.speed_ups(run)):
        raise ValueError("it has no ratios to draw")
    return charts.speed_up_chart(run.system["device"]["name"] + note, speeds)


def speed_ups(run: Run) -> str:
    if not (speeds := series.speed_ups(run)):
        return ""
    standings = series.standings(speeds)
    totals = table(("Tuned over", "Geometric mean", "Wins", "Worst", "On"),
                   [(s.rival, s.geometric_mean, f"{s.wins} of {s.problems} ({s.wins / s.problems:.0%})", s.worst, s.worst_label)
                    for s in standings])
    each = table(["Problem", *(f"Over {s.rival}" for s in standings)],
                 [[speed.label, *(speed.over.get(s.rival, "") for s in standings)]
                  for speed in sorted(speeds, key=lambda speed: min(speed.over.values()))])
    return (tag("h3", "Speed-up") + totals + (tag("p", speed_up_picture(run)) if CAN_DRAW else "")
            + tag("details", tag("summary", "Each problem, worst first") + each, **({} if CAN_DRAW else {"open": ""})))


def profiles(run: Run) -> str:
    found = series.profiles(run)
    note = ("A curve gives the share of the problems on which its variant is within a factor of the fastest. Higher is better. "
            "A variant that skipped or failed a problem is never within any factor on it, so its curve stays under 100%.")
    return tag("h3", "Performance profile") + tag("p", note) + "".join(map(charts.profile_chart, found)) if found else ""


def rates(run: Run) -> str:
    if not (found := series.rates(run)):
        return ""
    note = ("Rates use one byte model for all variants, so a point can lie above the ceiling: in cache, or where a "
            "plan stores fewer bytes than the model counts.")
    more = tag("p", f"And {len(found) - MOST_CHARTS} more sweeps, which are not drawn.") if len(found) > MOST_CHARTS else ""
    return tag("h3", "Rate against size") + tag("p", note) + "".join(
        charts.rate_chart(each, run.ceiling(each.function), run.system["device"]["cache_bytes"]) for each in found[:MOST_CHARTS]) + more


def results(run: Run) -> str:
    lines = []
    for index, rows in sorted(run.rows.items()):
        case, timed = run.cases[index], run.timed(index)
        states = Counter(row.status for row in rows)
        notes = [rows[0].algorithm, payback_text(rows[0].plan), "interleaved" if rows[0].sampling == "interleaved" else ""]
        lines.append((case["name"], case["precision"], case["variant"],
                      ", ".join(f"{count} {state}" if len(rows) > 1 else state for state, count in states.items()),
                      fmean(row.rate for row in timed) if timed else "",
                      f"{fmean(row.share for row in timed):.0%}" if any(row.share for row in timed) else "",
                      next((row.reason for row in rows if row.reason), run.details(index)),
                      "; ".join(filter(None, notes))))
    lines.sort(key=lambda cells: "failed" not in str(cells[3]))
    return tag("h3", "Results") + table(("Name", "Type", "Variant", "Status", "GB/s", "Of ceiling", "Details", "Notes"), lines)


def section(name: str, run: Run, check: Check) -> str:
    return (tag("h2", escape(f"{run.file['deck']['name']} ({name})")) + standing.verdict(run, check) + missing_charts()
            + machine.spread(run) + machine.findings(run, check.contract) + history.retests(run) + history.resumes(run)
            + links.section(run) + machine.health(run) + scaling.phases(run) + speed_ups(run)
            + (profiles(run) + rates(run) if CAN_DRAW else "") + skipped_files(run) + results(run))
