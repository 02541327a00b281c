"""The page's section for one run."""
from collections import Counter
from statistics import fmean, geometric_mean
from typing import Iterable, List

from . import acceptance, charts, history, machine, plans, scaling, series, verdict
from .markup import Html, Parts, bullets, folded, long_table, table, tag, tile
from .run import Run, flat_keys

MOST_CHARTS = 48


def about(run: Run) -> str:
    """Of every rank, since those of a merged file may differ."""
    def each(texts: Iterable[str]) -> str:
        distinct = list(dict.fromkeys(texts))
        return " and ".join(distinct[:3] + ([f"{len(distinct) - 3} more"] if distinct[3:] else [])) or "unknown"
    course, systems = run.file["run"], list(filter(None, run.systems))
    starts = sorted(course["parts"][part]["started"] for part in set(course.get("part_of_rank", []))) or [course["started"]]
    return "; ".join([each(f"{system['device']['name']}, {system['backend']}, Kokkos {system['kokkos']}" for system in systems),
                      f"ranks: {len(run.hosts)}", "started " + " to ".join(sorted({starts[0], starts[-1]})),
                      "commit " + each(system["commit"][:12] + (" (modified)" if system["dirty"] else "") for system in systems),
                      f"deck SHA-256 {run.file['deck']['sha256'][:16]}"])


def picture(run: Run, note: str = "") -> Html:
    if not (speeds := series.speed_ups(run)):
        raise ValueError("it has no ratios to draw")
    return charts.speed_ups(run.system["device"]["name"] + note, speeds)


def speed_ups(run: Run, speeds: List[series.SpeedUp]) -> Parts:
    if noisy := run.file["summary"].get("noisy_ratios"):
        yield tag("p", f"Speed-ups that are too noisy to tell, and are left out: {len(noisy)}.")
    if not speeds:
        return
    totals = []
    for rival in series.RIVALS:
        if pairs := sorted((speed.over[rival], speed.label) for speed in speeds if rival in speed.over):
            mean, wins = geometric_mean(ratio for ratio, _ in pairs), sum(ratio > 1 for ratio, _ in pairs)
            totals.append((rival, mean, f"{wins} of {len(pairs)} ({wins / len(pairs):.0%})", *pairs[0]))
    yield from long_table("Speed-up", ("Tuned over", "Geometric mean", "Wins", "Worst", "On"), totals)
    if charts.CAN_DRAW:
        yield tag("p", charts.speed_ups(run.system["device"]["name"], speeds))
    rows = [[speed.label, *(speed.over.get(rival, "") for rival in series.RIVALS)]
            for speed in sorted(speeds, key=lambda speed: min(speed.over.values()))]
    yield folded("Each problem, worst first", table(["Problem", *(f"Over {rival}" for rival in series.RIVALS)], rows), not charts.CAN_DRAW)


def curves(run: Run) -> Parts:
    if profiles := list(series.profiles(run)):
        yield tag("h3", "Performance profile")
        yield tag("p", "A curve gives the share of the problems on which its variant is within a factor of the fastest. Higher is better. "
                       "A variant that skipped or failed a problem is never within any factor on it, so its curve stays under 100%.")
        yield from (charts.profile(*each) for each in profiles)
    if rates := series.rates(run):
        yield tag("h3", "Rate against size")
        yield tag("p", "Rates use one byte model for all variants, so a point can lie above the ceiling: in cache, or where a "
                       "plan stores fewer bytes than the model counts.")
        yield from (charts.rates(each, run.ceiling(each.function), run.system["device"]["cache_bytes"]) for each in rates[:MOST_CHARTS])
    if rest := rates[MOST_CHARTS:]:
        yield tag("p", f"And {len(rest)} more sweeps, which are not drawn.")


def skipped_files(run: Run) -> Parts:
    problems = [(problem.keys["matrix.file"], [run.rows[case][0] for case in problem.cases.values()])
                for problem in run.problems if "matrix.file" in problem.keys]
    causes = [(file, rows[0].reason.replace(f"{file}: ", "", 1)) for file, rows in problems if all(row.status == "skipped" for row in rows)]
    return long_table(f"Skipped, wholly or in part: {len(dict(causes))} of {len(dict(problems))} matrix files", ("File", "Cause"),
                      list(dict.fromkeys(causes)))


def results(run: Run) -> Html:
    lines = []
    for index, rows in sorted(run.rows.items()):
        case, timed, plan = run.cases[index], run.timed(index), rows[0].plan
        states = Counter(row.status for row in rows)
        details = ", ".join(f"{key.rpartition('.')[2]} {value}" for key, value in flat_keys(rows[0].params).items())
        pays = "never pays" if plan.get("pays_after_products") is None else f"pays after {plan['pays_after_products']:.0f}"
        notes = [rows[0].algorithm, f"plan {pays} against {plan['pays_against']}" if "pays_against" in plan else "",
                 "interleaved" if rows[0].sampling == "interleaved" else ""]
        lines.append((case["name"], case["precision"], case["variant"],
                      ", ".join(f"{count} {state}" if len(rows) > 1 else state for state, count in states.items()),
                      fmean(row.rate for row in timed) if timed else "",
                      f"{fmean(row.share_of_ceiling for row in timed):.0%}" if any(row.share_of_ceiling for row in timed) else "",
                      next((row.reason for row in rows if row.reason), details), "; ".join(filter(None, notes))))
    lines.sort(key=lambda cells: "failed" not in str(cells[3]))
    return table(("Name", "Type", "Variant", "Status", "GB/s", "Of ceiling", "Details", "Notes"), lines)


def warnings(run: Run) -> Parts:
    warned = Counter(warning for system in run.systems for warning in system.get("warnings", []))
    yield from bullets("Warnings", [f"Warning, on {count} of {len(run.hosts)} ranks: {text}" for text, count in warned.items()])
    if not charts.CAN_DRAW:
        yield tag("p", charts.ABSENT)


def machine_section(name: str, run: Run) -> Parts:
    """What is to be signed, and then the details."""
    facts = machine.health_facts(run)
    over_peers = [speed._replace(over=over) for speed in series.speed_ups(run)
                  if (over := {rival: ratio for rival, ratio in speed.over.items() if rival != "baseline"})]
    yield from acceptance.section(name, run.file, verdict.findings(run.file, facts, machine.FACTS))
    yield from (*warnings(run), *machine.links(run), *scaling.phases(run), *speed_ups(run, over_peers), *skipped_files(run))
    yield folded("The devices, the attempts and the results",
                 tag("div", tag("p", about(run)), *machine.spread(run), *history.section(run), *machine.health(run, facts),
                     tag("h3", "Results"), results(run)))


def section(name: str, run: Run) -> Parts:
    summary, facts = run.file["summary"], machine.health_facts(run)
    yield from (tag("h2", f"{run.file['deck']['name']} ({name})"), tag("p", about(run)), *verdict.opening(run.file))
    yield from (tile(f"Score, {tier}{verdict.remark_on_score(run.file, tier)}", f"{score:.4g} GB/s" if score else "none")
                for tier, score in summary["score"].items())
    yield from (tile(state.capitalize(), summary[state], "bad" if state in ("failed", "missing") else "")
                for state in ("passed", "failed", "skipped", "unverified", "missing") if summary[state])
    yield from verdict.findings(run.file, facts, machine.FACTS)
    yield from warnings(run)
    yield from (*machine.spread(run), *history.section(run), *machine.links(run), *machine.health(run, facts))
    yield from (*scaling.phases(run), *speed_ups(run, series.speed_ups(run)), *(curves(run) if charts.CAN_DRAW else ()))
    yield from (*plans.section(run), *skipped_files(run))
    yield from (tag("h3", "Results"), results(run))
