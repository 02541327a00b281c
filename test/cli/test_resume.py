"""An edited file is not resumed or believed, and every resume leaves a trace."""
import hashlib
import json
import unittest

from support import DriverTest

THREE = [f"name: {name}, function: swap, n: 100" for name in "abc"]


def as_version_1(run):
    """Without all that version 2 added."""
    run["schema_version"] = 1
    del run["run"]["resumes"], run["deck"]["floored"]
    for key in ("remarks", "provisos", "bad_hosts"):
        run["summary"].pop(key, None)


class Resume(DriverTest):
    def setUp(self):
        super().setUp()
        self.scored = self.deck(*THREE, defaults="iters: 5, weight: 1")

    def killed(self):
        return self.run_deck(self.scored, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "c"})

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
                            ("run.resumes does not belong", lambda run: run.update(schema_version=1)),
                            ("systems does not belong", lambda run: run.update(systems=[run["system"]])),
                            ("not one list of records", lambda run: run["results"].append(1))):
            text = self.edited(run, edit).read_text()
            self.assertIn(cause, self.minimove("run", self.scored, "--no-ceiling", "--json", "out.json", "--resume", status=2))
            self.assertEqual((self.folder / "out.json").read_text(), text)

    def test_every_resume_is_on_record(self):
        self.killed()
        before = hashlib.sha256((self.folder / "out.json").read_bytes()).hexdigest()
        self.resume()
        run = self.resume()
        self.assertEqual([resume["cases_kept"] for resume in run["run"]["resumes"]], [2, 3])
        self.assertEqual(run["run"]["resumes"][0]["sha256"], before)
        self.assertRegex(self.minimove("audit", "out.json"), "Remark: .*resumed at .*, with 2 of its 3 cases kept")
        self.assertIn("summary.remarks", self.minimove("audit", self.edited(run, lambda run: run["run"]["resumes"].clear()), status=1))

    def test_a_file_of_version_1_goes_on_as_version_2(self):
        def as_released(run):
            as_version_1(run)
            for result in run["results"]:
                del result["least_bytes"], result["sampling"]
        first = self.killed()
        self.edited(first, as_released)
        run = self.resume()
        self.assertEqual((run["schema_version"], len(run["run"]["resumes"])), (2, 1))
        self.assertEqual([r["gbytes_per_s"] for r in run["results"][:2]], [r["gbytes_per_s"] for r in first["results"]])
        self.minimove("audit", "out.json")

    def test_version_2_has_neither_the_released_yardstick_nor_a_soak_without_passes(self):
        run = self.run_deck(self.scored, "--no-ceiling", "--duration", "0.01", status=1)
        for key in ("least_bytes", "soak"):
            path = self.edited(run, lambda run: [result.pop(key) for result in run["results"]])
            self.assertIn(f".{key} is missing", self.minimove("audit", path, status=1))

    def test_a_fault_in_a_record_is_named_with_its_line(self):
        self.killed()
        lines = (self.folder / "out.json").read_text().split("\n")
        at = next(number for number, line in enumerate(lines) if line.startswith('{"case":1'))
        lines[at] = lines[at].replace(",", ",,", 1)
        self.assertIn(f"line {at + 1},", self.minimove("audit", self.write("out.json", "\n".join(lines)), status=2))


if __name__ == "__main__":
    unittest.main()
