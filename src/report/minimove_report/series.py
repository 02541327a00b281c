"""The numbers behind the charts: speed-ups, performance profiles, and rates against size."""
from collections import defaultdict
from statistics import fmean
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .run import Problem, Run

RIVALS = ("baseline", "kokkos-kernels", "vendor")
SIZES = ("n", "rows", "cols", "batch_count", "memory_share", "cache_multiple", "matrix.grid", "matrix.rows", "matrix.cols",
         "matrix.scale", "matrix.entries", "matrix.dimx", "matrix.dimy", "matrix.dimz", "matrix.per_row", "matrix.width")
FOLLOW_A_SIZE = ("lda", "ldb", "ldd", "stride_x", "stride_y")


class SpeedUp(NamedTuple):
    label: str
    over: Dict[str, float]  # By rival.


class Rates(NamedTuple):
    title: str
    function: str
    swept: Optional[str]  # The size along which the points are joined.
    points: Dict[str, List[Tuple[float, float]]]  # By variant, in order: working set and rate.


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
    noisy = set(map(tuple, run.file["summary"].get("noisy_ratios", [])))
    speeds = (SpeedUp(label, {rival: p.seconds[rival] / p.seconds["tuned"] for rival in RIVALS
                              if rival in p.seconds and (p.cases["tuned"], p.cases[rival]) not in noisy})
              for p, label in zip(problems, labels(problems)))
    return [speed for speed in speeds if speed.over]


def profiles(run: Run) -> Iterator[Tuple[str, int, Dict[str, List[float]]]]:
    """Each function, its number of problems, and each variant's time over the best, in order, on those where it was timed."""
    for group in grouped((p for p in run.problems if p.seconds and len(p.cases) > 1), ["function"]):
        ratios = defaultdict(list)
        for problem in group:
            for variant, seconds in problem.seconds.items():
                ratios[variant].append(seconds / min(problem.seconds.values()))
        if len(group) > 1 and len(ratios) > 1:
            yield group[0].keys["function"], len(group), {variant: sorted(each) for variant, each in ratios.items()}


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
                found[variant].append((rows[0].working_set_bytes, fmean(row.rate for row in rows)))
        return {variant: sorted(each) for variant, each in found.items()}

    timed = (p for p in run.problems if p.seconds and run.timed(p.cases[next(iter(p.seconds))])[0].working_set_bytes > 0)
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
