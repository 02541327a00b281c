"""The derived figures of a result file, worked out from its samples as docs/method.md defines them."""
import itertools
import math
import re
import statistics

TIERS = ("baseline", "tuned")
PEERS = ("kokkos-kernels", "vendor")
STATUSES = ("passed", "failed", "skipped", "unverified")


def systems_of(run):
    return run.get("systems") or [run["system"]]


def ceiling_and_limit(function, system):
    """The rate that a record's share is of, and that which no hardware passes."""
    device = system["device"]
    transfer = re.match("set_get|set|get|duplex", function)
    if transfer and device["kind"] == "gpu":
        there, back = (system.get(f"to_{end}_gbytes_per_s", 0) for end in ("device", "host"))
        link = {"set": there, "get": back, "set_get": statistics.harmonic_mean([there, back]), "duplex": there + back}[transfer[0]]
        return link, 2 * link
    best = system.get("ceiling_gbytes_per_s", system["copy_gbytes_per_s"])
    if not transfer and device["peak_gbytes_per_s"] != "unavailable":
        return best, device["peak_gbytes_per_s"]
    return best, max(2 * system["copy_gbytes_per_s"], 1.5 * best)


def derive_timing(record, system):
    samples = record["seconds"]["samples"]
    low, median, high = statistics.quantiles(samples, method="inclusive") if len(samples) > 1 else samples * 3
    record["seconds"].update(median=median, min=min(samples), max=max(samples), mean=statistics.fmean(samples),
                             spread=(high - low) / median)
    ceiling, limit = ceiling_and_limit(record["function"], system)
    cache, touched = system["device"]["cache_bytes"], record["working_set_bytes"]
    record.update(gbytes_per_s=1e-9 * record["bytes"] / median, gflops_per_s=1e-9 * record["flops"] / median,
                  share_of_ceiling=1e-9 * record["moved_bytes"] / median / ceiling if ceiling else 0,
                  cache_multiple=touched / cache, fits_in_cache=touched <= cache,
                  energy_joules=record["watts"] * median if "watts" in record else "unavailable")
    if "least_bytes" in record:
        uncached = record["least_bytes"] - cache * max(1, record["least_bytes"] / touched)
        record["beyond_hardware"] = ceiling > 0 and 1e-9 * uncached / median > limit
    if "soak" in record:
        medians = record["soak"]["medians"]
        quarter = math.ceil(len(medians) / 4)
        record["soak"]["drift"] = statistics.fmean(medians[-quarter:]) / statistics.fmean(medians[:quarter]) - 1


def derive_payback(record, variants):
    plan, median = record["plan"], record["seconds"]["median"]
    peers = [(other["seconds"]["median"], other["variant"]) for other in variants
             if other["variant"] in PEERS and other["rank"] == record["rank"]]
    seconds, against = min(peers, default=(plan["baseline_seconds"], "baseline"))
    plan.update(products=plan["seconds"] / median, pays_against=against, pays_against_seconds=seconds,
                pays_after_products=math.ceil(plan["seconds"] / (seconds - median)) if seconds > median else None)


def problems_of(run):
    """The timed records, in a list for each problem: its variants, on every rank."""
    timed = sorted((record for record in run["results"] if "seconds" in record), key=lambda record: record["case"])
    return [list(variants) for _, variants in itertools.groupby(timed, lambda r: (r["name"], r["function"], r["precision"], r["params"]))]


def ratios_of(variants):
    cases = {record["variant"]: record["case"] for record in variants}
    seconds = {variant: statistics.fmean(r["seconds"]["median"] for r in variants if r["variant"] == variant) for variant in cases}
    ratios = {}
    if "tuned" in cases and "baseline" in cases:
        ratios["over_baseline"] = seconds["baseline"] / seconds["tuned"]
    peer = min((variant for variant in cases if variant in PEERS), key=seconds.get, default=None)
    if "tuned" in cases and peer:
        ratios.update(over_peer=seconds[peer] / seconds["tuned"], peer_case=cases[peer])
    return [{"case": cases["tuned"], "name": variants[0]["name"], **ratios}] if ratios else []


def score_of(run, weights):
    """`weights` are those of one tier, by the case's index."""
    rates = {index: [r["gbytes_per_s"] for r in run["results"] if r["case"] == index and "seconds" in r] for index in weights}
    if not all(rates.values()):
        return None
    return math.prod(statistics.fmean(rates[index]) ** (weight / sum(weights.values())) for index, weight in weights.items())


def derive(run):
    """Brings the figures of the run into line with its samples. It leaves the verdict, and knows no links."""
    for variants in problems_of(run):
        for record in variants:
            derive_timing(record, systems_of(run)[record["rank"]])
        for record in variants:
            if "plan" in record:
                derive_payback(record, variants)
    cases, statuses = run["deck"]["cases"], [record["status"] for record in run["results"]]
    total = len(cases) * len(run["run"]["hosts"])
    weights = {tier: {index: case["weight"] for index, case in enumerate(cases) if case["variant"] == tier and case.get("weight")}
               for tier in TIERS}
    run["summary"].update({status: statuses.count(status) for status in STATUSES}, total=total, missing=total - len(statuses),
                          complete=total == len(statuses) and not run["run"]["stopped_early"],
                          score={tier: score_of(run, weights[tier]) for tier in TIERS if weights[tier]},
                          ratios=[ratio for variants in problems_of(run) for ratio in ratios_of(variants)])
    return run
