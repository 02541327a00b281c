"""The page: a section for each run."""
import sys
from collections import Counter
from importlib.util import find_spec
from statistics import fmean
from typing import Sequence

from . import series
from .markup import MOST_ROWS, escape, table, tag
from .run import Json, Run

CAN_DRAW = find_spec("matplotlib") is not None
if CAN_DRAW:
    from . import charts

NO_CHARTS = f"The charts are left out, since they need matplotlib, which {sys.executable} does not have."
MOST_CHARTS = 48
STYLE = """body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;max-width:1120px;margin:2em auto;padding:0 1em}
h2{border-top:2px solid #1c2430;padding-top:.6em;margin-top:1.6em}table{border-collapse:collapse;font-size:13px}
td,th{padding:3px 10px;border-bottom:1px solid #dde1e6;text-align:left}.n{text-align:right;white-space:nowrap}
.tile{display:inline-block;margin:0 10px 10px 0;padding:8px 16px;border-radius:6px;background:#eef1f5}
.tile strong{display:block;font-size:22px}.good{background:#dcf3e4}.bad{background:#fde0e0}
svg{max-width:100%;height:auto;margin:0 12px 12px 0;vertical-align:top}"""


def payback_text(plan: Json) -> str:
    """A file without `pays_against` counted only against the baseline."""
    if "seconds" not in plan:
        return ""
    products = plan["pays_after_products" if "pays_against" in plan else "break_even_products"]
    return f"plan {'never pays' if products is None else f'pays after {products:.0f}'} against {plan.get('pays_against', 'baseline')}"


def verdict(run: Run) -> str:
    summary = run.summary
    tiles = [(name, value, "good" if value in ("VALID", "passed") else "bad") for name, value in (
        ("Verdict", summary["verdict"]), ("Acceptance", summary["acceptance"]),
        ("Run", None if summary["complete"] else "incomplete")) if value]
    tiles += [(f"Score, {tier}", f"{score:.4g} GB/s" if score else "none", "") for tier, score in summary["score"].items()]
    tiles += [(state.capitalize(), summary[state], "bad" if state == "failed" else "")
              for state in ("passed", "failed", "skipped", "unverified") if summary[state]]
    system = run.system
    about = (f"{system['device']['name']}, {system['backend']}, Kokkos {system['kokkos']}; ranks: "
             f"{len(run.file['run']['hosts'])}; started {run.file['run']['started']}; commit {str(system['commit'])[:12]}"
             f"{' (modified)' if system['dirty'] else ''}; deck SHA-256 {run.file['deck']['sha256'][:16]}")
    warned = Counter(warning for each in run.file.get("systems", [system]) if each for warning in each.get("warnings", []))
    warnings = [f"Warning, on {count} of {len(run.file['run']['hosts'])} ranks: {warning}" for warning, count in warned.items()]
    reasons = (warnings + summary["reasons"] + summary["acceptance_reasons"])[:MOST_ROWS]
    return (tag("p", escape(about))
            + "".join(tag("div", escape(name) + tag("strong", escape(str(value))), class_=f"tile {mood}")
                      for name, value, mood in tiles)
            + tag("ul", "".join(tag("li", escape(reason)) for reason in reasons)))


def nodes(run: Run) -> str:
    machine = run.summary.get("machine")
    if not machine:
        return ""
    cases = [(f"{facts['name']}, {run.cases[facts['case']]['variant']}", run.timed(facts["case"]), facts)
             for facts in machine["cases"][:MOST_ROWS] if facts["mean"] > 0]
    kinds = {"slow": "slow", "failed": "failed", "lost": "lost", "shared_devices": "shares its device",
             "far_from_gpu": "far from its GPU"}
    named = [(word, f"rank {entry['rank']} on {entry['host']}", entry["device"] or "")
             for kind, word in kinds.items() for entry in machine.get(kind, [])]
    named = [("missing", host, "") for host in machine["missing_hosts"]] + named
    return (tag("h3", escape(f"Spread across {machine['ranks']} ranks on {machine['hosts']} hosts"))
            + (charts.spread_chart(cases) if cases and CAN_DRAW else "")
            + (table(("Finding", "Where", "Device"), named) if named else ""))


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


def speed_up_picture(run: Run) -> str:
    if not CAN_DRAW:
        raise ValueError(NO_CHARTS)
    if not (speeds := series.speed_ups(run)):
        raise ValueError("it has no ratios to draw")
    return charts.speed_up_chart(run.system["device"]["name"], speeds)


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
    note = "A curve gives the share of the problems on which its variant is within a factor of the fastest. Higher is better."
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


def section(run: Run) -> str:
    return (tag("h2", escape(f"{run.file['deck']['name']} ({run.path.name})")) + verdict(run) + nodes(run) + speed_ups(run)
            + (profiles(run) + rates(run) if CAN_DRAW else "") + skipped_files(run) + results(run))


def page(sections: Sequence[str]) -> str:
    head = '<meta charset="utf-8">' + tag("title", "miniMove report") + tag("style", STYLE)
    body = tag("h1", "miniMove report") + ("" if CAN_DRAW else tag("p", escape(NO_CHARTS))) + "".join(sections)
    return "<!DOCTYPE html>" + tag("html", tag("head", head) + tag("body", body), lang="en")
