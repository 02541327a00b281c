"""Only an unfinished, unedited file is resumed. It keeps what it had, and every resume leaves a trace."""
import hashlib
import itertools
import json
import unittest

from support import DriverTest, failures, notes

THREE = [f"name: {name}, function: swap, n: 100" for name in "abc"]


def as_version_1(run):
    """Without all that later versions added."""
    run["schema_version"] = 1
    del run["run"]["resumes"], run["deck"]["floored"]
    for key in ("remarks", "provisos", "bad_hosts", "codes"):
        del run["summary"][key]
    for result in run["results"]:
        del result["least_bytes"], result["sampling"]


class Resume(DriverTest):
    def setUp(self):
        super().setUp()
        self.scored = self.deck(*THREE, defaults="iters: 5, weight: 1")

    def killed(self, *flags, case="c"):
        return self.run_deck(self.scored, "--no-ceiling", *flags, status=-9, env={"FAULT": "kill", "FAULT_CASE": case})

    def resume(self):
        return self.run_deck(self.scored, "--no-ceiling", "--resume", status=1)  # A score needs a ceiling.

    def edited(self, run, edit):
        run = json.loads(json.dumps(run))
        edit(run)
        return self.write("out.json", json.dumps(run))

    def test_an_edited_file_is_not_resumed(self):
        run = self.killed()
        for cause, edit in (("summary.passed", lambda run: run["results"].pop(0)),
                            ("'summary' not found", lambda run: [run["results"].pop(0), run.pop("summary")]),
                            ("gbytes_per_s", lambda run: run["results"][0].update(gbytes_per_s=1e3)),
                            ("seconds.median", lambda run: run["results"][0]["seconds"].update(median=1e-9)),
                            ("deck.sha256", lambda run: run["deck"]["cases"][0].update(weight=9)),
                            ("list of records", lambda run: run["results"].append(1))):
            text = self.edited(run, edit).read_text()
            self.assertIn(cause, self.minimove("run", self.scored, "--no-ceiling", "--json", "out.json", "--resume", status=2))
            self.assertEqual((self.folder / "out.json").read_text(), text)

    def test_a_kill_loses_no_finished_case(self):
        deck = self.deck(*THREE, "name: d, function: swap, n: 100", defaults="iters: 3, variant: [baseline, tuned], sampling: sequential")
        kept = []
        for count, (case, variant) in enumerate(itertools.product("abcd", ("baseline", "tuned"))):
            if count > 0:
                results = self.run_deck(deck, "--no-ceiling", "--resume", status=-9,
                                        env={"FAULT": "kill", "FAULT_CASE": case, "FAULT_VARIANT": variant})["results"]
                self.assertEqual((len(results), results[:-1]), (count, kept))
                self.assertEqual(failures(self.findings("out.json", status=1), "value", "limit"), {("incomplete", count, 8)})
                kept = results
        run = self.run_deck(deck, "--no-ceiling", "--resume")
        self.assertEqual((run["results"][:-1], self.statuses(run)), (kept, ["passed"] * 8))

    def test_a_finished_file_is_kept_and_a_new_run_starts(self):
        deck = self.deck(*THREE)
        right = self.run_deck(deck, "--no-ceiling", "--resume")
        deck = self.deck(*THREE[:2])
        second = self.run_deck(deck, "--no-ceiling", "--resume")
        self.assertEqual((self.statuses(second), second["run"]["resumes"]), (["passed"] * 2, []))
        self.minimove("run", deck, "--no-ceiling", "--json", "out.json", "--resume", "--dry-run")
        self.assertEqual(self.read(), second)
        # A run that dies before it has a result must not leave an earlier one in its place.
        self.minimove("run", deck, "--no-ceiling", "--json", "out.json", "--resume", status=-9, env={"FAULT": "kill"})
        self.assertEqual((self.read("out.json.1"), self.read("out.json.2")), (right, second))
        self.assertEqual(self.read()["results"] if (self.folder / "out.json").exists() else [], [])

    def test_a_finished_file_with_a_wrong_result_is_not_set_aside(self):
        deck = self.deck(*THREE)
        wrong = self.run_deck(deck, "--no-ceiling", "--resume", status=1, env={"FAULT": "last"})
        self.assertIn("holds a wrong result", self.minimove("run", deck, "--no-ceiling", "--json", "out.json", "--resume", status=2))
        self.assertEqual(self.read(), wrong)

    def test_every_resume_is_on_record(self):
        self.killed(case="b")
        before = hashlib.sha256((self.folder / "out.json").read_bytes()).hexdigest()
        self.killed("--resume")
        run = self.resume()
        self.assertEqual([resume["cases_kept"] for resume in run["run"]["resumes"]], [1, 2])
        self.assertEqual(run["run"]["resumes"][0]["sha256"], before)
        self.assertLessEqual({("resumed", 1, 3), ("resumed", 2, 3)}, notes(self.findings("out.json", status=1), "value", "limit"))
        self.assertIn("verdict_changed", notes(self.findings(self.edited(run, lambda run: run["run"]["resumes"].clear()), status=1)))

    def test_a_file_of_version_1_goes_on_in_todays_version(self):
        first = self.killed()
        self.edited(first, as_version_1)
        run = self.resume()
        self.assertEqual((run["schema_version"], len(run["run"]["resumes"])), (3, 1))
        self.assertEqual([r["seconds"] for r in run["results"][:2]], [r["seconds"] for r in first["results"]])
        self.assertNotIn("edited", failures(self.findings("out.json", status=1)))

    def test_a_file_of_today_may_lack_neither_a_figure_nor_the_passes_of_its_soak(self):
        run = self.run_deck(self.scored, "--no-ceiling", "--duration", "0.01", status=1)
        for key in ("least_bytes", "soak"):
            path = self.edited(run, lambda run: [result.pop(key) for result in run["results"]])
            self.assertIn(f".{key} is missing", self.minimove("audit", path, status=1))

    def test_a_fault_in_a_record_is_named_with_its_line(self):
        self.killed()
        lines = (self.folder / "out.json").read_text().split("\n")
        at = next(number for number, line in enumerate(lines) if '"case":1,' in line)
        lines[at] = lines[at].replace(",", ",,", 1)
        self.assertIn(f"line {at + 1},", self.minimove("audit", self.write("out.json", "\n".join(lines)), status=2))


if __name__ == "__main__":
    unittest.main()
