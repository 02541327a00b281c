"""The numbers behind the charts: speed-ups, performance profiles, and rates against size."""
from collections import defaultdict
from datetime import datetime
from statistics import fmean, geometric_mean
from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from .run import Problem, Run

RIVALS = ("baseline", "kokkos-kernels", "vendor")
SIZES = ("n", "rows", "cols", "batch_count", "memory_share", "cache_multiple", "matrix.grid", "matrix.rows", "matrix.cols",
         "matrix.scale", "matrix.entries", "matrix.dimx", "matrix.dimy", "matrix.dimz", "matrix.per_row", "matrix.width")
FOLLOW_A_SIZE = ("lda", "ldb", "ldd", "stride_x", "stride_y")


class SpeedUp(NamedTuple):
    label: str
    over: Dict[str, float]  # By rival.


class Standing(NamedTuple):
    rival: str
    problems: int
    geometric_mean: float
    wins: int
    worst: float
    worst_label: str


class Profile(NamedTuple):
    function: str
    problems: int
    ratios: Dict[str, List[float]]  # By variant, in order: its time over the best, where it was timed.


class Rates(NamedTuple):
    title: str
    function: str
    swept: Optional[str]  # The size along which the points are joined.
    points: Dict[str, List[Tuple[float, float]]]  # By variant, in order: working set and rate.


class Course(NamedTuple):
    """One device of a trend."""
    label: str
    state: str
    points: List[Tuple[datetime, float]]  # Its rate over its first.


def grouped(problems: Iterable[Problem], keys: Sequence[str] = (), ignored: Sequence[str] = ()) -> List[List[Problem]]:
    """Those that agree in `keys`, or, given none, in all keys but the ignored."""
    groups = defaultdict(list)
    for problem in problems:
        groups[tuple((key, problem.keys.get(key)) for key in keys or problem.keys if key not in ignored)].append(problem)
    return list(groups.values())


def labels(problems: Sequence[Problem], ignored: Sequence[str] = ()) -> List[str]:
    """Each title, with the keys in which problems of that title differ."""
    namesakes = defaultdict(list)
    for problem in problems:
        namesakes[problem.title].append(problem.keys)
    differing = {title: [key for key in dict.fromkeys(key for keys in all_keys for key in keys)
                         if key not in ("name", *ignored) and len({keys.get(key) for keys in all_keys}) > 1]
                 for title, all_keys in namesakes.items()}

    def word(key: str, value: str) -> str:
        return value if key in ("function", "precision") else f"{key.rpartition('.')[2]}={value}"
    return [" ".join([problem.title] + [word(key, problem.keys[key]) for key in differing[problem.title] if key in problem.keys])
            for problem in problems]


def speed_ups(run: Run) -> List[SpeedUp]:
    problems = [p for p in run.problems if "tuned" in p.seconds and any(rival in p.seconds for rival in RIVALS)]
    return [SpeedUp(label, {rival: p.seconds[rival] / p.seconds["tuned"] for rival in RIVALS if rival in p.seconds})
            for p, label in zip(problems, labels(problems))]


def standings(speeds: Sequence[SpeedUp]) -> List[Standing]:
    found = []
    for rival in RIVALS:
        if pairs := [(speed.over[rival], speed.label) for speed in speeds if rival in speed.over]:
            ratios = [ratio for ratio, _ in pairs]
            found.append(Standing(rival, len(ratios), geometric_mean(ratios), sum(ratio > 1 for ratio in ratios), *min(pairs)))
    return found


def profiles(run: Run) -> List[Profile]:
    """A variant that failed or was skipped on a problem has no ratio for it, and so never reaches 100%."""
    found = []
    for group in grouped((p for p in run.problems if p.seconds and len(p.cases) > 1), ["function"]):
        ratios = defaultdict(list)
        for problem in group:
            for variant, seconds in problem.seconds.items():
                ratios[variant].append(seconds / min(problem.seconds.values()))
        if len(group) > 1 and len(ratios) > 1:
            found.append(Profile(group[0].keys["function"], len(group), {variant: sorted(each) for variant, each in ratios.items()}))
    return found


def sweeps(family: List[Problem]) -> List[Tuple[str, List[str], List[Problem]]]:
    """Splits problems that differ only in sizes into curves: the size with most values, the keys that move with it, and the points."""
    swept = max(SIZES, key=lambda key: len(grouped(family, [key])))
    steps = len(grouped(family, [swept]))
    moving = [key for key in SIZES + FOLLOW_A_SIZE if len(grouped(family, [swept, key])) == steps and len(grouped(family, [key])) > 1]
    return [(swept, moving, curve) for curve in grouped(family, ignored=moving)]


def rates(run: Run) -> List[Rates]:
    """A chart for each sweep of a size, and one for each function's other problems."""
    def points(problems: List[Problem]) -> Dict[str, List[Tuple[float, float]]]:
        found = defaultdict(list)
        for problem in problems:
            for variant in problem.seconds:
                rows = run.timed(problem.cases[variant])
                found[variant].append((rows[0].size, fmean(row.rate for row in rows)))
        return {variant: sorted(each) for variant, each in found.items()}

    timed = (p for p in run.problems if p.seconds and run.timed(p.cases[next(iter(p.seconds))])[0].size > 0)
    curves, alone = [], []
    for family in grouped(timed, ignored=SIZES + FOLLOW_A_SIZE):
        for swept, moving, curve in sweeps(family) if len(family) > 1 else [("", [], family)]:
            if moving and len(grouped(curve, [swept])) > 1:
                curves.append((swept, curve[0]._replace(keys={k: v for k, v in curve[0].keys.items() if k not in moving}), curve))
            else:
                alone += curve
    titles = labels([shared for _, shared, _ in curves])
    return ([Rates(group[0].keys["function"], group[0].keys["function"], None, points(group)) for group in grouped(alone, ["function"])]
            + [Rates(title, shared.keys["function"], swept.rpartition(".")[2], points(curve))
               for title, (swept, shared, curve) in zip(titles, curves)])
