"""The verdict on a file, its findings by host, and the hosts to drain."""
from collections import defaultdict
from textwrap import shorten
from typing import Any, Dict, List, Sequence, Tuple

from .markup import MOST_ROWS, Parts, bullets, folded, long_table, tag, tile
from .run import Json

MOODS = {"pass": "good", "unconfirmed": "wary", "fail": "bad"}


def edits(file: Json) -> List[str]:
    return [finding["text"] for finding in file["findings"] if finding["code"] == "edited"]


def remark_on_score(file: Json, tier: str) -> str:
    unmeasured = tier == "tuned" and any(finding["code"] == "unmeasured_launch" for finding in file["findings"])
    return ", with unmeasured launch parameters" if unmeasured else ""


def refusal(name: str, file: Json) -> Parts:
    """The whole section of a file that was edited."""
    yield from (tag("h2", name), *opening(file))
    yield tag("p", "This file was edited or damaged, so none of its figures is shown.", class_="notice bad")
    yield from bullets("edited", edits(file))


def opening(file: Json) -> Parts:
    if file["doubt"]:
        yield tag("p", f"It could not be judged, so all below is unconfirmed: {file['doubt']}.", class_="notice wary")
    yield tile(f"Verdict under {file['terms']}" if file["terms"] else "Verdict", file["verdict"], MOODS[file["verdict"]])


def causes(found: List[Json]) -> Parts:
    """A line for each, with its hosts as ranges."""
    if found:
        yield tag("table", *(tag("tr", tag("td", each["hosts"]), tag("th", each["label"]), tag("td", each["where"]))
                             for each in found[:MOST_ROWS]), class_="causes")
    if rest := found[MOST_ROWS:]:
        yield tag("p", f"And {len(rest)} more.")


def banner(file: Json, judged: Json) -> Parts:
    """The verdict on a machine, and why."""
    yield tag("div", tag("h2", judged["headline"]), *causes(judged["causes"]), class_=f"notice banner {MOODS[file['verdict']]}")


def findings(file: Json, facts: Sequence[Json] = (), headings: Sequence[str] = ()) -> Parts:
    """Beside the `facts` of each one's rank. Those of a device that differ only in their case share a row."""
    if hosts := file["bad_hosts"]:
        yield folded(f"Hosts to drain: {len(hosts)}", tag("p", " ".join(hosts)), is_open=len(hosts) < 100)
    groups: Dict[Tuple[Any, ...], List[Json]] = defaultdict(list)
    for each in sorted(file["findings"], key=lambda each: (each["host"] or "", each["rank"] is not None, each["rank"])):
        text = "" if each["device"] and each["case"] else each["text"]
        groups[each["severity"], each["host"], each["rank"], each["device"], each["code"], text].append(each)
    rows: Dict[str, List[List[Any]]] = defaultdict(list)
    for (severity, host, rank, device, code, _), (first, *others) in groups.items():
        cases = shorten(", ".join(dict.fromkeys(each["case"] for each in others if each["case"])), 200)
        text = first["text"] + (f"; and {len(others)} more, in {cases}" if cases else "")
        known = facts[rank] if facts and rank is not None else {}
        rows[severity].append([host or "", "" if rank is None else rank, device or "", code, text,
                               *(known.get(heading, "") for heading in headings)])
    for severity, heading in (("fail", "Why it fails"), ("note", "Notes")):
        yield from long_table(heading, ["Host", "Rank", "Device", "Code", "Finding", *headings], rows[severity])
