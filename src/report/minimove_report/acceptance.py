"""The sheets on which a committee accepts a machine. Every figure is the driver's."""
from datetime import datetime, timezone
from typing import List

from . import verdict
from .markup import Html, Parts, folded, table, tag
from .run import Json

# Each shade of the map, with the least shortfall that it stands for, and its legend.
PASSING = {"ok": (0.0, "passes, within 3% of the median"), "near": (0.03, "passes, over 3% below")}
SLOW = {"s1": (0.0, "fails, under 10% slow"), "s2": (0.1, "10 to 20% slow"), "s3": (0.2, "20% slow or more")}
FAULTS = {"wrong_result": ("wrong", "wrong result"), "missing_host": ("gone", "missing")}
OTHER_FAULT = ("other", "fails for another cause")
SLOW_CODES = ("slow", "under_floor", "drift")


def standing(term: Json) -> str:
    return "NOT MET" if not term["met"] else "not checked" if term["measured"] == "unknown" else "met"


def terms(machine: Json) -> Html:
    rows = (tag("tr", tag("th", term["term"]), tag("td", term["wanted"]), tag("td", term["measured"]),
                tag("td", standing(term), class_="n"), class_="" if term["met"] else "bad")
            for term in machine["terms"])
    return tag("table", tag("tr", *(tag("th", heading) for heading in ("Term", "Required", "Measured", ""))), *rows, class_="terms")


def shade(host: Json) -> str:
    if host["code"] not in (None, *SLOW_CODES):
        return FAULTS.get(host["code"], OTHER_FAULT)[0]
    return [name for name, (least, _) in (SLOW if host["code"] else PASSING).items() if round(host["shortfall"], 2) >= least][-1]


def host_map(hosts: List[Json]) -> Parts:
    """The rows are a power of two long, as racks mostly are."""
    across = next((width for width in (16, 32, 64) if len(hosts) <= width * width // 4), 128)

    def cell(host: Json) -> Html:
        fault = f", {host['code'].replace('_', ' ')}" if host["code"] else ""
        return tag("i", class_=shade(host), title=f"{host['host']}: {host['shortfall']:.0%} short{fault}")

    rows = [hosts[first:first + across] for first in range(0, len(hosts), across)]
    yield tag("h3", "The hosts in order, by their worst shortfall")
    legends = {**{name: text for name, (_, text) in {**PASSING, **SLOW}.items()}, **dict([*FAULTS.values(), OTHER_FAULT])}
    used = set(map(shade, hosts))
    yield tag("p", *(tag("span", tag("i", class_=name), text) for name, text in legends.items() if name in used), class_="legend")
    yield tag("div", *(part for row in rows for part in (tag("b", row[0]["host"]), *map(cell, row))), class_=f"map w{across}",
              style=f"grid-template-columns:max-content repeat({across},minmax(0,28px))")


def rates(machine: Json) -> Parts:
    rows = [(case["name"], case["variant"], case["floor"] or "", case["min"], case["median"],
             "" if not case["floor"] else "met" if case["min"] >= case["floor"] else "NOT MET")
            for case in machine["cases"] if case["median"] or case["floor"]]
    if rows:
        yield from (tag("h3", "Rates, in GB/s for one device"), table(("Case", "Tier", "Floor", "Slowest", "Median", ""), rows))


def signatures(name: str, file: Json) -> Html:
    shown = name + (", unpacked" if name.endswith((".gz", ".bz2", ".xz")) else "")
    files = [(each["file"] if place else shown, each["sha256"]) for place, each in enumerate(file["files"])]
    lines = (tag("span", f"{party}: name, signature and date") for party in ("For the buyer", "For the vendor"))
    return tag("div", tag("h3", "The files that this rests on"), table(("File", "SHA-256"), files),
               tag("p", f"This page was made on {datetime.now(timezone.utc):%Y-%m-%d}."), tag("p", *lines, class_="sign"), class_="whole")


def section(name: str, file: Json, findings: Parts) -> Parts:
    machine = file["machine"]
    yield from verdict.banner(file, machine)
    yield tag("p", f"The results in {name}, under {file['terms'] or 'the terms of their deck'}. "
                   f"A case is one test of the deck {machine['deck']}, and rates are for one device.")
    yield terms(machine)
    if len(machine["hosts"]) > 1:
        yield from host_map(machine["hosts"])
    yield from rates(machine)
    if machine["notes"]:
        yield from (tag("h3", "Noted, and no cause of failure"), *verdict.causes(machine["notes"]))
    yield signatures(name, file)
    if file["findings"]:
        yield folded("Every finding, with its device and parameters", tag("div", *findings))
