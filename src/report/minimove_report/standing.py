"""How far a file can be trusted: its audit, and its verdicts with their reasons."""
from collections import Counter
from typing import Callable

from .driver import Check
from .markup import bullets, escape, notice, tag, tile
from .run import Json, Run


def refusal(name: str, check: Check) -> str:
    """The whole section of a file that fails its check."""
    return (tag("h2", escape(name)) + tile("Audit", "FAILED", "bad")
            + notice("This file was edited or damaged, so none of its figures or verdicts is shown.", "bad") + bullets("", check.faults))


def caution(check: Check) -> str:
    return notice(f"Not audited, so nothing below is confirmed: {check.undone}.", "wary") if check.undone else ""


def audit_tile(check: Check) -> str:
    return tile("Audit", "not done", "wary") if check.undone else tile("Audit", "consistent")


def tiles(run: Run, check: Check) -> str:
    summary, changed = run.summary, run.file["deck"]["changes"]
    shown = [audit_tile(check)]
    good = "good" if summary["complete"] and summary["verdict"] != "INVALID" else ""
    for name, value in (("Verdict", summary["verdict"]), ("Acceptance", None if check.contract else summary["acceptance"])):
        if value in ("VALID", "passed", "provisional"):
            shown.append(tile(name, "unconfirmed", "wary") if check.undone
                         else tile(name, "provisional", "wary") if changed or value == "provisional" else tile(name, value, good))
        elif value:
            shown.append(tile(name, value, "bad"))
    if check.contract:
        shown.append(tile("Contract", "met", "good") if check.contract.met else tile("Contract", "NOT MET", "bad"))
    if not summary["complete"]:
        shown.append(tile("Run", "incomplete", "bad"))
    shown += [tile(f"Score, {tier}", f"{score:.4g} GB/s" if score else "none") for tier, score in summary["score"].items()]
    shown += [tile(state.capitalize(), summary[state], "bad" if state == "failed" else "")
              for state in ("passed", "failed", "skipped", "unverified") if summary[state]]
    return "".join(shown)


def about(run: Run) -> str:
    """Of every rank, since those of a merged file may differ."""
    def each(text_of: Callable[[Json], str]) -> str:
        texts = list(dict.fromkeys(text_of(system) for system in run.systems if system))
        return " and ".join(texts[:3] + ([f"{len(texts) - 3} more"] if texts[3:] else [])) or "unknown"
    course = run.file["run"]
    starts = sorted(course["parts"][part]["started"] for part in set(course.get("part_of_rank", []))) or [course["started"]]
    return "; ".join([each(lambda system: f"{system['device']['name']}, {system['backend']}, Kokkos {system['kokkos']}"),
                      f"ranks: {len(run.hosts)}",
                      ("merged from runs that " if "parts" in course else "") + "started " + " to ".join(sorted({starts[0], starts[-1]})),
                      "commit " + each(lambda system: str(system["commit"])[:12] + (" (modified)" if system["dirty"] else "")),
                      f"deck SHA-256 {run.file['deck']['sha256'][:16]}"])


def acceptance(run: Run, check: Check) -> str:
    if not check.contract:
        return bullets("Why it fails acceptance", run.summary["acceptance_reasons"])
    return (tag("p", escape(f"It is held to {check.contract.name}, in place of its deck's rules of acceptance."))
            + bullets("Why it does not meet the contract", check.contract.reasons)
            + bullets("Why it fails its deck's own rules", [reason for reason in run.summary["acceptance_reasons"]
                                                            if reason not in check.contract.reasons]))


def verdict(run: Run, check: Check) -> str:
    summary = run.summary
    warned = Counter(warning for each in run.systems for warning in each.get("warnings", []))
    return (tag("p", escape(about(run))) + caution(check) + tiles(run, check)
            + bullets("Why it is not valid", summary["reasons"]) + acceptance(run, check)
            + bullets("The deck was filtered or overridden", run.file["deck"]["changes"])
            # A file of version 1 holds no remarks, but the audit makes them. A contract may add some.
            + bullets("Remarks", check.remarks if check.contract else summary.get("remarks", check.remarks))
            + bullets("Warnings", [f"Warning, on {count} of {len(run.hosts)} ranks: {text}" for text, count in warned.items()]))
