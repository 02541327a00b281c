"""The result files that each release wrote: they open, keep every measurement, and are judged by today's rules."""
import gzip
import json
import unittest

from figures import derive, systems_of
from job_array import JobArrayTest
from nodes import renamed
from support import ROOT, failures, notes

RELEASED = ROOT / "test/released"


def leaves(value, path=()):
    """Each number, text and truth value in the JSON, by its path."""
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items for place, leaf in leaves(item, (*path, key)).items()}


class Released(JobArrayTest):
    def assert_kept(self, before, after):
        """Only a figure that no longer exists may be gone."""
        before = {path: leaf for path, leaf in leaves(before).items() if path[-1] != "break_even_products"}
        after = leaves(after)
        for path, leaf in before.items():
            self.assertAlmostEqual(after[path], leaf, msg=path, delta=1e-12 * abs(leaf) if isinstance(leaf, float) else 0)

    def test_each_version_has_a_file_that_is_consistent_and_a_deck_that_still_hashes_the_same(self):
        for version in range(1, self.simulate(1)[0]["schema_version"] + 1):
            run = self.read(RELEASED / f"{version}.json")
            self.assertEqual(run["schema_version"], version)
            self.assertIn("Audit: consistent", self.minimove("audit", RELEASED / f"{version}.json", status=run["summary"]["exit_status"]))
            self.assertIn(run["deck"]["sha256"], self.minimove("run", RELEASED / f"{version}.yaml", "--dry-run"))

    def test_their_figures_are_those_of_the_documented_definitions(self):
        for path in RELEASED.glob("*.json"):
            self.assert_kept(self.read(path), derive(self.read(path)))

    def test_a_merge_keeps_every_measurement(self):
        for path in RELEASED.glob("*.json"):
            with self.subTest(path.name):
                old = self.read(path)
                new = self.merge(path, status=old["summary"]["exit_status"])
                self.assertEqual([len(new.get(key, [])) for key in ("results", "earlier_results")],
                                 [len(old.get(key, [])) for key in ("results", "earlier_results")])
                self.assert_kept({key: old[key] for key in ("results", "earlier_results", "earlier", "deck") if key in old}, new)
                self.assert_kept(systems_of(old), systems_of(new))
                self.assert_kept(old["run"], new["run"])
                self.assert_kept({key: old["summary"][key] for key in ("score", "ratios")}, new["summary"])

    def test_files_of_version_1_make_a_machine(self):
        old = self.read(RELEASED / "1.json")
        other = self.write("other.json.gz", gzip.compress(json.dumps(renamed(old, "~other")).encode()))
        machine = self.merge(other, RELEASED / "1.json", status=1)
        self.assert_kept(old["results"], [record for record in machine["results"] if record["rank"] == 0])
        self.assertAlmostEqual(machine["summary"]["score"]["tuned"], old["summary"]["score"]["tuned"])
        self.assertEqual([part["schema_version"] for part in machine["run"]["parts"]], [1, 1])

    def test_version_3_passes_by_its_repair_and_tells_of_its_resume(self):
        contract = self.write("c.yaml", f"deck: {RELEASED}/3.yaml\nmax_below_median: 50%\npatches: tuned")
        self.assertLessEqual({("resumed", None), ("replaced", "node2"), ("repaired", "node2")},
                             notes(self.findings(RELEASED / "3.json", "--contract", contract), "host"))
        run = self.read(RELEASED / "3.json")
        del run["run"]["repaired"]
        self.assertEqual(failures(self.findings(self.write("broken.json", json.dumps(run)), status=1), "host"), {("wrong_result", "node2")})


if __name__ == "__main__":
    unittest.main()
