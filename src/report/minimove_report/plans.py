"""How each tuned product stores its matrix. The drawings need no matplotlib."""
from itertools import groupby
from operator import itemgetter
from typing import Iterator

from . import series
from .charts import AMBER, BLUE, GREEN, GREY, PURPLE, RED
from .markup import Html, Parts, long_table, tag
from .run import Json, Run

COLOURS = {"slices": GREEN, "even rows": PURPLE, "runs": AMBER, "narrow": BLUE, "wide": RED}
MOST_DRAWN = 48


def cells(survey: Json) -> Iterator[Html]:
    for y, (line, encoding) in enumerate(zip(survey["pattern"], survey["row_encodings"])):
        for digit, run in groupby(enumerate(line), key=itemgetter(1)):
            places = [x for x, _ in run]
            if digit in "123456789":
                yield tag("rect", x=places[0], y=y, width=len(places), height=1, fill=COLOURS.get(encoding, GREY),
                          opacity=f"{0.1 + 0.1 * int(digit):.1f}")


def shares(plan: Json) -> Iterator[Html]:
    entries = sum(part["entries"] for part in plan["parts"]) or 1
    for part in plan["parts"]:
        yield tag("span", tag("i", style=f"background:{COLOURS.get(part['encoding'], GREY)}"),
                  f"{part['encoding']} {part['entries'] / entries:.1%}")


def drawing(label: str, plan: Json) -> Html:
    survey = plan["survey"]
    picture = tag("svg", *cells(survey), viewBox=f"0 0 {len(survey['pattern'][0])} {len(survey['pattern'])}", preserveAspectRatio="none")
    return tag("figure", tag("b", label), picture, tag("div", *shares(plan), class_="legend"),
               f"Rows of {survey['shortest_row']} to {survey['longest_row']} entries; median {survey['median_row']}", class_="pattern")


def section(run: Run) -> Parts:
    problems = [p for p in run.problems if "tuned" in p.cases and "parts" in run.rows[p.cases["tuned"]][0].plan]
    plans = [(label, run.rows[p.cases["tuned"]][0].plan) for label, p in zip(series.labels(problems), problems)]
    rows = [(label, ", ".join(f"{part['encoding']} {part['entries']}" for part in plan["parts"]), float(plan["over_csr"]))
            for label, plan in plans]
    yield from long_table("How the plans store their matrices", ("Matrix", "Entries in each encoding", "Bytes over CSR's"), rows)
    if drawn := [drawing(label, plan) for label, plan in plans if plan.get("survey", {}).get("pattern")][:MOST_DRAWN]:
        yield tag("p", "Each row of a pattern has the colour of the encoding that holds most of it. A darker cell has more entries.")
        yield tag("div", *drawn)
