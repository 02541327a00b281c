"""All that happened to a run before it took its last form: resumes, and the attempts that a merge replaced."""
from collections import Counter, defaultdict
from statistics import median
from typing import Dict, Iterator, List, NamedTuple, Tuple

from .markup import folded_table, tag
from .run import Json, Row, Run


class Attempt(NamedTuple):
    """The ranks of one host in one of a merge's parts."""
    host: str
    part: int
    counts: bool
    ranks: int
    lost: bool
    model: str
    rows: List[Row]


def bare(host: str) -> str:
    return host.partition(".")[0].lower()


def model_of(system: Json) -> str:
    return str(system["device"]["name"]) if system else ""


def attempts(course: Json, systems: List[Json], rows: List[Row], counts: bool) -> Iterator[Attempt]:
    ranks: Dict[Tuple[str, int], List[int]] = defaultdict(list)
    for rank, place in enumerate(zip(course["hosts"], course["part_of_rank"])):
        ranks[place].append(rank)
    rows_of: Dict[int, List[Row]] = defaultdict(list)
    for row in rows:
        rows_of[row.rank].append(row)
    lost = {entry["rank"] for entry in course["lost_ranks"]}
    for (host, part), own in ranks.items():
        yield Attempt(host, part, counts, len(own), not lost.isdisjoint(own), model_of(systems[own[0]]),
                      [row for rank in own for row in rows_of[rank]])


def retests(run: Run) -> str:
    if not (earlier := run.file.get("earlier")):
        return ""
    counted = [row for rows in run.rows.values() for row in rows]
    rates: Dict[Tuple[str, int], List[float]] = defaultdict(list)
    for row in counted:
        if row.rate > 0:
            rates[model_of(run.systems[row.rank]), row.case].append(row.rate)
    medians = {key: median(each) for key, each in rates.items()}

    def cells(attempt: Attempt) -> Tuple[str, ...]:
        part = run.file["run"]["parts"][attempt.part]
        results = [f"{count} {state}" for state, count in Counter(row.status for row in attempt.rows).items()]
        share, case = min(((row.rate / medians[attempt.model, row.case], row.case) for row in attempt.rows
                           if row.rate > 0 and (attempt.model, row.case) in medians), default=(0, 0))
        return (attempt.host, "counts" if attempt.counts else "replaced", part["file"], part["started"], str(attempt.ranks),
                ", ".join(results + (["did not finish"] if attempt.lost else [])),
                f"{share:.0%}, in {run.cases[case]['name']}, {run.cases[case]['variant']}" if share else "")
    again = set(map(bare, earlier["hosts"]))
    found = [*attempts(earlier, earlier["systems"], run.file.get("earlier_results", []), False),
             *(attempt for attempt in attempts(run.file["run"], run.systems, counted, True) if bare(attempt.host) in again)]
    return (tag("h3", f"Hosts that were run again: {len(again)}")
            + tag("p", "Only the attempt that counts is in the verdicts, the scores and the rest of this page.")
            + folded_table(("Host", "Attempt", "File", "Started", "Ranks", "Results", "Worst rate, of the machine's median"),
                           [cells(attempt) for attempt in sorted(found, key=lambda attempt: bare(attempt.host))]))


def resumes(run: Run) -> str:
    course = run.file["run"]
    counted = set(course.get("part_of_rank", []))
    sources = [("", course), *((part["file"] + ("" if index in counted else " (replaced)"), part)
                               for index, part in enumerate(course.get("parts", [])))]
    rows = [(file, resume["time"], f"{resume['cases_kept']} of {len(run.cases)}", resume["sha256"][:16])
            for file, source in sources for resume in source.get("resumes", [])]
    return tag("h3", "Resumes") + folded_table(("File", "Time", "Cases kept", "SHA-256 of the file then"), rows) if rows else ""
