"""The page for a committee: the bids of a ranking, side by side. Every figure is the driver's."""
from typing import Any, Callable, Dict, List, Optional

from .driver import Check
from .markup import bullets, escape, folded, notice, tag
from .run import Json
from .standing import caution


def label(system: Json) -> str:
    return str(system["name"]) + (" (projected)" if system["projected"] else "")


def figure(value: Optional[float], form: str = ".2f") -> str:
    return "\u2013" if value is None else format(value, form)


def amount(value: Optional[float]) -> str:
    return figure(value, ",.0f" if value and value >= 1000 else ".4g")


class Committee:
    def __init__(self, ranking: Json, check: Check) -> None:
        self.check = check
        self.orders: Dict[str, List[str]] = {measure: ranking[f"best_per_{measure}"] for measure in ("cost", "watt")}
        self.reference: Json = ranking["reference"]
        self.bids: List[Json] = ranking["bids"]
        self.systems = [*self.bids, self.reference]
        self.tier: str = ranking["order_by"]
        self.tiers = [self.tier] + [tier for tier, ratio in self.reference["ratio"].items() if ratio and tier != self.tier]

    def place(self, system: Json) -> str:
        if system is self.reference:
            return "reference" if system["qualifies"] else "reference, not sound"
        if not system["qualifies"]:
            return "does not qualify"
        return f"place {self.bids.index(system) + 1}" + (", unconfirmed" if self.check.undone else "")

    def mood(self, system: Json) -> str:
        return " ".join(name for name, applies in (("base", system is self.reference), ("wary", system["projected"]),
                                                   ("out", not system["qualifies"])) if applies)

    def bars(self) -> str:
        most = max(system["ratio"][self.tier] or 0 for system in self.systems)
        rows = []
        for system in self.systems:
            ratio = system["ratio"][self.tier]
            bar = tag("div", class_="bar", style=f"width:{100 * ratio / most:.1f}%") if ratio else ""
            if not system["qualifies"]:
                bar += tag("small", escape(system["reasons"][0]))
            rows.append(tag("tr", tag("td", escape(self.place(system))) + tag("th", escape(label(system)))
                            + tag("td", escape(figure(ratio)), class_="n") + tag("td", bar, style="width:50%"), class_=self.mood(system)))
        return tag("table", "".join(rows), class_="bids", style="width:100%")

    def other_orders(self) -> str:
        labels = {bid["name"]: label(bid) for bid in self.bids}
        return "".join(tag("p", tag("strong", f"Best per {measure}: ")
                           + escape("; ".join(f"{place}. {labels[name]}" for place, name in enumerate(names, 1))))
                       for measure, names in self.orders.items() if names)

    def row(self, heading: str, text_of: Callable[[Json], Any]) -> str:
        """Nothing, if no system has the figure."""
        texts = [text_of(system) for system in self.systems]
        if set(texts) == {figure(None)}:
            return ""
        return tag("tr", tag("td", escape(heading)) + "".join(tag("td", escape(text), class_=f"n {self.mood(system)}")
                                                              for text, system in zip(texts, self.systems)))

    def group(self, heading: str) -> str:
        return tag("tr", tag("th", escape(heading), colspan=len(self.systems) + 1), class_="group")

    def columns(self, rows: List[str]) -> str:
        head = tag("th") + "".join(tag("th", escape(label(system)) + tag("small", escape(self.place(system))),
                                       class_=f"n {self.mood(system)}") for system in self.systems)
        return tag("div", tag("table", tag("tr", head) + "".join(rows), class_="bids"), class_="wide")

    def tier_rows(self, tier: str) -> List[str]:
        def of_kernel(kernel: str) -> str:
            return self.row(f"Ratio in {kernel}", lambda system: figure(system["kernels"].get(kernel, {}).get(tier)))
        return [self.group(f"The {tier} tier"),
                self.row("Ratio", lambda system: figure(system["ratio"][tier])),
                self.row("Ratio per cost", lambda system: figure(system["ratio_per_cost"][tier])),
                self.row("Ratio per watt", lambda system: figure(system["ratio_per_watt"][tier])),
                *map(of_kernel, self.reference["kernels"]),
                self.row("Measured score, GB/s a device", lambda system: amount(system["measured_score"][tier])),
                self.row("Projected score, GB/s a device", lambda system: amount(system["score"][tier] if system["projected"] else None)),
                self.row("GB/s per cost", lambda system: amount(system["per_cost"][tier])),
                self.row("GB/s per watt", lambda system: amount(system["per_watt"][tier]))]

    def side_by_side(self) -> str:
        def measured_on(system: Json) -> str:
            return f"{system['run']['ranks']} \u00d7 {system['run']['device']}" if system["run"] else figure(None)
        return self.columns([self.row("Devices", lambda system: f"{system['devices']:,}"),
                             self.row("Cost", lambda system: amount(system["cost"])),
                             self.row("Watts", lambda system: amount(system["watts"])),
                             self.row("Measured on", measured_on), *(row for tier in self.tiers for row in self.tier_rows(tier))])

    def cases(self) -> str:
        def of_case(index: int, case: Json) -> str:
            def text_of(system: Json) -> str:
                if not system["cases"]:
                    return figure(None)
                own = system["cases"][index]
                return amount(own["measured_gbytes_per_s"]) + (f" \u00d7 {own['factor']:g}" if own["factor"] != 1 else "")
            return self.row(f"{case['name']}, {case['tier']}", text_of)
        return folded("Each scored case: the measured GB/s of one device, and any factor on it",
                      self.columns([of_case(index, case) for index, case in enumerate(self.reference["cases"])]))

    def notes(self, system: Json) -> str:
        factors = [f"{name} \u00d7 {tiers['tuned']:g}" if len(tiers) == 2 and len(set(tiers.values())) == 1
                   else ", ".join(f"{name} ({tier}) \u00d7 {value:g}" for tier, value in tiers.items())
                   for name, tiers in system["factors"].items()]
        fault = "Not sound" if system is self.reference else "Does not qualify"
        return bullets(f"{label(system)}, from {system['result']}",
                       (["Projected from that run, and not measured: " + ", ".join(factors)] if factors else [])
                       + [f"{fault}: {reason}" for reason in system["reasons"]] + [f"Remark: {remark}" for remark in system["remarks"]])


def section(name: str, ranking: Json, check: Check) -> str:
    committee = Committee(ranking, check)
    meaning = (f"A ratio is a system's devices times its score, over the same for the reference. "
               f"The {committee.tier} tier orders the bids.")
    if any(bid["projected"] for bid in committee.bids):
        meaning += " A projected bid, in amber, was not measured: its figures are the bidder's factors times a run on other hardware."
    notes = "".join(map(committee.notes, committee.systems))
    return (tag("h2", escape(f"Bids ({name})")) + caution(check)
            + ("" if committee.reference["qualifies"] else notice("The reference is not sound, so no ratio is. The notes say why.", "bad"))
            + tag("p", escape(meaning)) + committee.bars() + committee.other_orders()
            + tag("h3", "Side by side") + committee.side_by_side() + committee.cases() + (tag("h3", "Notes") + notes if notes else ""))
