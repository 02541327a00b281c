"""All that happened to a run before it took its last form: resumes, and the attempts that a merge replaced."""
from collections import Counter, defaultdict
from typing import Any, Dict, Iterator, List, Tuple

from .markup import Parts, long_table
from .run import Json, Row, Run, bare


def attempts(run: Run, course: Json, results: List[Row], state: str) -> Iterator[Tuple[Any, ...]]:
    """A row for the ranks of each host in each of a merge's parts."""
    places = list(zip(course["hosts"], course["part_of_rank"]))
    rows: Dict[Tuple[str, int], List[Row]] = defaultdict(list)
    for row in results:
        rows[places[row.rank]].append(row)
    lost = {places[entry["rank"]] for entry in course["lost_ranks"]}
    medians = {facts["case"]: facts.get("median", 0) for facts in run.machine.get("cases", [])}
    for (host, number), ranks in Counter(places).items():
        own, part = rows[host, number], run.file["run"]["parts"][number]
        outcomes = [f"{count} {status}" for status, count in Counter(row.status for row in own).items()]
        share, case = min(((row.rate / medians[row.case], row.case) for row in own if row.rate and medians.get(row.case)), default=(0, 0))
        yield (host, state, part["file"], part["started"], ranks, ", ".join(outcomes + ["did not finish"] * ((host, number) in lost)),
               f"{share:.0%}, in {run.title(case)}" if share else "")


def section(run: Run) -> Parts:
    course = run.file["run"]
    if earlier := run.file.get("earlier"):
        again = set(map(bare, earlier["hosts"]))
        rows = [*attempts(run, earlier, run.file.get("earlier_results", []), "replaced"),
                *attempts(run, course, run.file["results"], "counts")]
        yield from long_table(f"Hosts that were run again: {len(again)}",
                              ("Host", "Attempt", "File", "Started", "Ranks", "Results", "Worst rate, of the machine's median"),
                              sorted((row for row in rows if bare(row[0]) in again), key=lambda row: bare(row[0])))
    counted = set(course.get("part_of_rank", []))
    sources = [("", course), *((part["file"] + ("" if index in counted else " (replaced)"), part)
                               for index, part in enumerate(course.get("parts", [])))]
    yield from long_table("Resumes", ("File", "Time", "Cases kept", "SHA-256 of the file then"),
                          [(file, resume["time"], f"{resume['cases_kept']} of {len(run.cases)}", resume["sha256"][:16])
                           for file, source in sources for resume in source.get("resumes", [])])
