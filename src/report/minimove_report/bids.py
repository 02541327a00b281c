"""The page for a committee: the bids of a ranking, side by side. Every figure is the driver's."""
from typing import Any, Iterable, List, Optional

from . import verdict
from .markup import Html, Parts, bullets, folded, tag, tile
from .run import Json

NONE = "\u2013"
KERNELS = {"transfer": "Host-device transfer", "swap": "Vector swap", "hybmv": "Sparse matrix-vector product",
           "permutation": "Permutation inversion"}


def ratio(value: Optional[float]) -> str:
    return NONE if value is None else f"{value:.2f}"


def amount(value: Optional[float]) -> str:
    return NONE if value is None else format(value, ",.0f" if value >= 1000 else ".4g")


def systems_of(ranking: Json) -> List[Json]:
    """The bids in their order and then the reference, each with its `label`, `place` and `mood`."""
    systems = []
    for number, system in enumerate([*ranking["bids"], ranking["reference"]], 1):
        is_reference, out = system is ranking["reference"], not system["qualifies"]
        place = ("reference, not sound" if out else "reference") if is_reference else "does not qualify" if out else f"place {number}"
        if not out and not system["ratio"][ranking["order_by"]]:
            place = "baseline only"
        moods = {"base": is_reference, "wary": system["projected"], "out": out}
        systems.append({**system, "label": system["name"] + (" (patched)" if system.get("patched_result") else "")
                        + (" (projected)" if system["projected"] else "") + verdict.remark_on_score(system, "tuned"),
                        "place": place + (", unconfirmed" if ranking["doubt"] else ""), "mood": " ".join(filter(moods.get, moods))})
    return systems


def standing(system: Json, terms: str) -> Parts:
    """Under the contract, with any patch or projection."""
    if system["qualifies"] and "base" not in system["mood"]:
        yield tag("small", f"Qualifies under {terms or 'the default terms'}")
    yield from (tag("small", f"{cause['label'].capitalize()}: {cause['where']}".rstrip(": ")) for cause in system.get("causes", [])[:3])
    if system.get("patched_result"):
        yield tag("small", "Its tuned kernels are patched. Its baseline is from the unchanged source.")
    if factor := system.get("largest_factor"):
        yield tag("small", f"Projected, by factors of up to {factor:g}")


def bars(systems: List[Json], tier: str, terms: str) -> Parts:
    most = max(system["ratio"][tier] or 0 for system in systems)
    for system in systems:
        value = system["ratio"][tier]
        bar = tag("td", tag("div", class_="bar", style=f"width:{100 * value / most:.1f}%") if value else "",
                  *standing(system, terms), style="width:50%")
        yield tag("tr", tag("td", system["place"]), tag("th", system["label"]), tag("td", ratio(value), class_="n"), bar,
                  class_=system["mood"])


def baseline_bars(systems: List[Json], ranking: Json) -> Parts:
    """Where a bid with no tuned tier gets its place."""
    order = sorted((bid for bid in systems[:-1] if bid["qualifies"]), key=lambda bid: -(bid["ratio"]["baseline"] or 0))
    return bars([*({**bid, "place": f"place {number}"} for number, bid in enumerate(order, 1)), systems[-1]], "baseline", ranking["terms"])


def row(systems: List[Json], heading: str, texts: Iterable[Any]) -> Html:
    """Nothing, if no system has the figure."""
    cells = list(zip(texts, systems))
    if all(text == NONE for text, _ in cells):
        return Html()
    return tag("tr", tag("td", heading), *(tag("td", text, class_=f"n {system['mood']}") for text, system in cells))


def columns(systems: List[Json], rows: Parts) -> Html:
    head = (tag("th", system["label"], tag("small", system["place"]), class_=f"n {system['mood']}") for system in systems)
    return tag("div", tag("table", tag("tr", tag("th"), *head), *rows, class_="bids"), class_="wide")


def figures(systems: List[Json], first_tier: str) -> Parts:
    yield row(systems, "Devices", (f"{s['devices']:,}" for s in systems))
    yield from (row(systems, key.capitalize(), (amount(s[key]) for s in systems)) for key in ("cost", "watts"))
    yield row(systems, "Measured on", (f"{s['run']['ranks']} \u00d7 {s['run']['device']}" if s["run"] else NONE for s in systems))
    for tier in dict.fromkeys([first_tier, *(tier for tier, value in systems[-1]["ratio"].items() if value)]):
        yield tag("tr", tag("th", f"The {tier} tier", colspan=len(systems) + 1), class_="group")
        for key in ("ratio", "ratio_per_cost", "ratio_per_watt"):
            yield row(systems, key.replace("_", " ").capitalize(), (ratio(s[key][tier]) for s in systems))
        for kernel in systems[-1]["kernels"]:
            yield row(systems, f"{KERNELS.get(kernel, kernel)}, ratio", (ratio(s["kernels"].get(kernel, {}).get(tier)) for s in systems))
        yield row(systems, "Measured score, GB/s a device", (amount(s["measured_score"][tier]) for s in systems))
        yield row(systems, "Projected score, GB/s a device", (amount(s["score"][tier]) if s["projected"] else NONE for s in systems))
        yield from (row(systems, f"GB/s per {unit}", (amount(s[f"per_{unit}"][tier]) for s in systems)) for unit in ("cost", "watt"))


def cases(systems: List[Json]) -> Parts:
    def text_of(case: Json) -> str:
        return amount(case["measured_gbytes_per_s"]) + (f" \u00d7 {case['factor']:g}" if case["factor"] != 1 else "")
    for index, case in enumerate(systems[-1]["cases"]):
        yield row(systems, f"{case['name']}, {case['tier']}", (text_of(s["cases"][index]) if s["cases"] else NONE for s in systems))


def notes(system: Json) -> Parts:
    factors = ", ".join(f"{name} ({tier}) \u00d7 {value:g}" for name, tiers in system["factors"].items() for tier, value in tiers.items())
    return bullets(f"{system['label']}, from {system['result']}",
                   ([f"Projected from that run, and not measured: {factors}"] if factors else [])
                   + [f"Fails: {reason}" for reason in system["reasons"]] + [f"Note: {remark}" for remark in system["remarks"]])


def section(name: str, ranking: Json) -> Parts:
    yield from (tag("h2", f"Bids ({name})"), *verdict.opening(ranking))
    if "bids" not in ranking:  # A file of bids, with no driver to rank them.
        return
    yield tile("Bids that qualify", f"{sum(bid['qualifies'] for bid in ranking['bids'])} of {len(ranking['bids'])}")
    systems, tier = systems_of(ranking), ranking["order_by"]
    if not ranking["reference"]["qualifies"]:
        yield tag("p", "The reference is not sound, so no ratio is. The notes say why.", class_="notice bad")
    yield tag("p", f"A ratio is a system's devices times its score, over the same for the reference. The {tier} tier orders the bids.",
              " A projected bid, in amber, was not measured: its figures are the bidder's factors times a run on other hardware."
              if any(system["projected"] for system in systems) else "")
    yield tag("table", *bars(systems, tier, ranking["terms"]), class_="bids", style="width:100%")
    if any(system["place"].startswith("baseline only") for system in systems):
        yield from (tag("h3", "On the baseline tier"), tag("table", *baseline_bars(systems, ranking), class_="bids", style="width:100%"))
    labels = {bid["name"]: bid["label"] for bid in systems[:-1]}
    for unit in ("cost", "watt"):
        if order := "; ".join(f"{place}. {labels[bid]}" for place, bid in enumerate(ranking[f"best_per_{unit}"], 1)):
            yield tag("p", tag("strong", f"Best per {unit}: "), order)
    yield from (tag("h3", "Side by side"), columns(systems, figures(systems, tier)))
    yield folded("Each scored case: the measured GB/s of one device, and any factor on it", columns(systems, cases(systems)))
    if remarks := [part for system in systems for part in notes(system)]:
        yield from (tag("h3", "Notes"), *remarks)
