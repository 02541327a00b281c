"""How far a file can be trusted: its audit, its verdicts, and all that happened to the run."""
from collections import Counter

from .driver import Check
from .markup import bullets, escape, folded_table, notice, tag, tile
from .run import Run


def refusal(name: str, check: Check) -> str:
    """The whole section of a file that fails its check."""
    return (tag("h2", escape(name)) + tile("Audit", "FAILED", "bad")
            + notice("This file was edited or damaged, so none of its figures or verdicts is shown.", "bad") + bullets("", check.faults))


def caution(check: Check) -> str:
    return notice(f"Not audited, so nothing below is confirmed: {check.undone}.", "wary") if check.undone else ""


def tiles(run: Run, check: Check) -> str:
    summary, changed = run.summary, run.file["deck"]["changes"]
    shown = [tile("Audit", "not done", "wary") if check.undone else tile("Audit", "consistent")]
    for name, value in (("Verdict", summary["verdict"]), ("Acceptance", summary["acceptance"])):
        if value in ("VALID", "passed", "provisional"):
            shown.append(tile(name, "unconfirmed", "wary") if check.undone
                         else tile(name, "provisional", "wary") if changed or value == "provisional" else tile(name, value, "good"))
        elif value:
            shown.append(tile(name, value, "bad"))
    if not summary["complete"]:
        shown.append(tile("Run", "incomplete", "bad"))
    shown += [tile(f"Score, {tier}", f"{score:.4g} GB/s" if score else "none") for tier, score in summary["score"].items()]
    shown += [tile(state.capitalize(), summary[state], "bad" if state == "failed" else "")
              for state in ("passed", "failed", "skipped", "unverified") if summary[state]]
    return "".join(shown)


def verdict(run: Run, check: Check) -> str:
    summary, system = run.summary, run.system
    about = (f"{system['device']['name']}, {system['backend']}, Kokkos {system['kokkos']}; ranks: "
             f"{len(run.hosts)}; started {run.file['run']['started']}; commit {str(system['commit'])[:12]}"
             f"{' (modified)' if system['dirty'] else ''}; deck SHA-256 {run.file['deck']['sha256'][:16]}")
    warned = Counter(warning for each in run.systems for warning in each.get("warnings", []))
    return (tag("p", escape(about)) + caution(check) + tiles(run, check)
            + bullets("Why it is not valid", summary["reasons"]) + bullets("Why it fails acceptance", summary["acceptance_reasons"])
            + bullets("The deck was filtered or overridden", run.file["deck"]["changes"])
            # A file of version 1 holds no remarks, but the audit makes them.
            + bullets("Remarks", summary.get("remarks", check.remarks))
            + bullets("Warnings", [f"Warning, on {count} of {len(run.hosts)} ranks: {text}" for text, count in warned.items()]))


def history(run: Run) -> str:
    course = run.file["run"]
    resumes = [(resume["time"], f"{resume['cases_kept']} of {len(run.cases)}", resume["sha256"][:16])
               for resume in course.get("resumes", [])]
    return tag("h3", "Resumes") + folded_table(("Time", "Cases kept", "SHA-256 of the file then"), resumes) if resumes else ""
