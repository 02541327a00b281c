"""The result file, its other forms, and what survives an interrupted run."""
import csv
import hashlib
import json
import re
import resource
import statistics
import unittest
import xml.etree.ElementTree as xml

from support import ROOT, DriverTest, failures

try:
    import jsonschema
except ImportError:
    jsonschema = None

THREE = [f"name: {name}, function: swap, n: 100" for name in "abc"]
HOSTILE = '=1+1,"<b>&é'


class Records(DriverTest):
    def test_figures_follow_the_documented_formulas(self):
        run = self.run_deck(self.deck(
            "function: swap, n: 1000, precision: z, incx: 3", "function: set_get_vector, n: 1000",
            "function: inverse_permutation, n: 1000", "function: hybmv, matrix: {kind: stencil5, grid: 10}, beta: 1",
            "function: swap, n: 1000, launch: graph, cache: cold", defaults="iters: 7"))
        works = [(64000, 0), (16000, 0), (8000, 0), (460 * 12 + 300 * 8, 1020), (32000, 0)]
        for result, (size, flops) in zip(run["results"], works):
            seconds = result["seconds"]
            self.assertEqual(len(seconds["samples"]), 7)
            self.assertEqual((seconds["median"], seconds["min"]),
                             (statistics.median(seconds["samples"]), min(seconds["samples"])))
            self.assertAlmostEqual(result["gbytes_per_s"] * seconds["median"] * 1e9, size, 3)
            self.assertAlmostEqual(result["gflops_per_s"] * seconds["median"] * 1e9, flops, 3)
            self.assertTrue(result["fits_in_cache"])
        product = run["results"][3]
        self.assertEqual([product["matrix"][key] for key in ("rows", "cols", "nnz")], [100, 100, 460])
        self.assertLessEqual({"bytes", "seconds", "pays_after_products"}, set(product["plan"]))
        self.assertAlmostEqual(product["share_of_ceiling"] * run["system"]["ceiling_gbytes_per_s"],
                               1e-9 * product["moved_bytes"] / product["seconds"]["median"])
        rates = {pattern: run["system"][f"{pattern}_gbytes_per_s"] for pattern in ("copy", "read", "update")}
        self.assertGreater(min(rates.values()), 0)
        self.assertEqual([run["system"]["ceiling_gbytes_per_s"], rates[run["system"]["ceiling_pattern"]]], [max(rates.values())] * 2)
        self.assertIn(f"by {run['system']['ceiling_pattern']} (", self.printed)
        self.assertEqual("host copy" in self.printed, run["system"]["device"]["kind"] == "cpu")

    def test_the_least_bytes_are_the_judges_own(self):
        stencil = "matrix: {kind: stencil5, grid: 10}"
        cases = {"function: swap, n: 1000, incx: 8": 2 * (32000 + 8000),
                 "function: swap_strided_batched, n: 10, incx: 64, incy: 64, stride_x: 1, stride_y: 1, batch_count: 8": 2560,
                 "function: inverse_permutation, n: 1000": 8000,
                 f"function: hybmv, {stencil}": 8 * 560,
                 f"function: hybmv, {stencil}, beta: 1": 8 * 460,
                 f"function: hyb2csr, {stencil}": 16 * 460,
                 "function: set_vector, n: 1000": 8000}
        run = self.run_deck(self.deck(*cases, defaults="iters: 1"))
        *others, transfer = cases.values()
        self.assertEqual([result["least_bytes"] for result in run["results"]],
                         others + [transfer * (2 if run["system"]["device"]["kind"] == "cpu" else 1)])
        del run["results"][0]["least_bytes"]
        self.assertIn(".least_bytes is missing", self.minimove("audit", self.write("cut.json", json.dumps(run)), status=1))

    def test_the_file_stands_alone_and_keeps_no_secret(self):
        matrix = self.write("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n2\n")
        deck = self.deck("function: hybmv, matrix: {file: a.mtx}")
        run = self.run_deck(deck, env={"MY_TOKEN": "hunter2"})
        self.assertNotIn("hunter2", json.dumps(run))
        for key, path in (("files", deck), ("inputs", matrix)):
            self.assertEqual(run["deck"][key][0]["sha256"], hashlib.sha256(path.read_bytes()).hexdigest())
        resolved = self.write("again.yaml", json.dumps({"cases": run["deck"]["cases"]}))
        self.assertIn(run["deck"]["sha256"], self.minimove("run", resolved, "--dry-run"))

    @unittest.skipUnless(jsonschema, "python3-jsonschema is not installed")
    def test_real_output_and_released_files_meet_the_schema(self):
        schema = json.loads((ROOT / "docs/result.schema.json").read_text())
        run = self.run_deck(self.deck(
            "function: hybmv, matrix: {kind: rmat, scale: 6}, variant: [baseline, tuned, kokkos-kernels, vendor],"
            " repeat: 2, norm_check: true, weight: 1, floor: 1e-9",
            "function: swap, n: 9, verify: false", defaults="iters: 3"), "--duration", "0.5s", status=1)
        compared = self.run_deck(self.deck("function: hybmv, matrix: {kind: rmat, scale: 6}, variant: [baseline, tuned, vendor]",
                                           defaults="iters: 3"), "--no-ceiling")
        for document in [run, compared] + [json.loads(path.read_text()) for path in (ROOT / "test/released").glob("*.json")]:
            jsonschema.validate(document, schema)
        del run["results"][0]["seconds"]["samples"]
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, run, schema)

    def test_the_ceiling_is_measured_if_any_deck_wants_it(self):
        without = self.write("without.yaml", "ceiling: false\ncases: [{function: swap, n: 9, iters: 1}]\n")
        self.assertEqual(self.run_deck(without)["system"]["copy_gbytes_per_s"], 0)
        self.assertGreater(self.run_deck(without, self.deck(THREE[0]))["system"]["copy_gbytes_per_s"], 0)

    def test_a_count_out_of_range_is_refused(self):
        text = (ROOT / "test/released/2.json").read_text()
        for key, value in (("calls_per_sample", "1e+308"), ("cases_kept", "-2.5"), ("threads", "1e+19")):
            edited = self.write("edited.json", re.sub(f'"{key}": ?\\d+', f'"{key}":{value}', text))
            self.assertIn(f"edited.json: not a sound result file: {value} is out of range", self.minimove("audit", edited, status=2))

    def test_names_stay_text_in_every_form(self):
        deck = self.deck(f"name: '{HOSTILE}', function: swap, n: [9, 2^50]", defaults="iters: 3")
        run = self.run_deck(deck, "--csv", "out.csv", "--junit", "out.xml")
        self.assertEqual(run["results"][0]["name"], HOSTILE)
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as table:
            rows = list(csv.DictReader(table))
        self.assertEqual([(row["name"], row["status"]) for row in rows],
                         [("'" + HOSTILE, "passed"), ("'" + HOSTILE, "skipped")])
        self.assertEqual(float(rows[0]["gbytes_per_s"]), run["results"][0]["gbytes_per_s"])
        suite = xml.parse(self.folder / "out.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], ["2", "0", "1"])
        self.assertTrue(suite[0].get("name").startswith(HOSTILE))
        page = self.report("out.json", "out.json")
        self.assertIn("&lt;b&gt;&amp;é", page)
        self.assertNotRegex(page, r'<b>|<script|src=|href="[^#]')

    def test_the_report_refuses_what_is_no_result_file(self):
        self.write("bad.json", '{\n"schema_version": 1,,}')
        self.assertIn("bad.json:2", self.call([ROOT / "scripts/report", "bad.json"], status=2))
        self.write("bad.json", '{"schema_version": 1}')
        self.assertIn("bad.json", self.call([ROOT / "scripts/report", "bad.json"], status=2))


class NothingLost(DriverTest):
    def test_an_output_that_cannot_be_written_is_refused_before_the_run(self):
        deck = self.deck(*THREE)
        for flags, cause in ((["--json", "no/out.json"], "No such file"), (["--csv", "."], "a directory"),
                             (["--junit", "deck.yaml"], "an input"), (["--json", "a", "--csv", "./a"], "another of")):
            self.assert_refused(deck, cause, flags=flags)

    def test_finished_cases_survive_a_signal_and_resume_goes_on(self):
        deck = self.deck(*THREE, defaults="iters: 3")
        for fault, status in (("kill", -9), ("term", 143)):
            first = self.run_deck(deck, status=status, env={"FAULT": fault, "FAULT_CASE": "b"})
            self.assertEqual((first["summary"]["complete"], [r["name"] for r in first["results"]]), (False, ["a"]))
            self.assertEqual(failures(self.findings("out.json", status=1), "value", "limit"), {("incomplete", 1, 3)})
            second = self.run_deck(deck, "--resume")
            self.assertEqual((second["summary"]["complete"], self.statuses(second)), (True, ["passed"] * 3))
            self.assertEqual(second["results"][0], first["results"][0])
            self.minimove("audit", "out.json")
        self.run_deck(deck, status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assert_refused(self.deck(*THREE[:2]), "another deck", flags=["--json", "out.json", "--resume"])

    def test_a_full_disk_leaves_the_last_whole_file(self):
        deck = self.deck(*THREE, defaults="iters: 200")
        self.run_deck(deck)
        limit = (self.folder / "out.json").stat().st_size - 2000
        run = self.run_deck(deck, status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        self.assertEqual((run["summary"]["complete"], len(run["results"])), (False, 2))
        self.assertIn("out.json: cannot be written", self.printed)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["deck.yaml", "out.json", "out.json.1"])

    def test_a_soak_verifies_every_pass_and_reports_drift(self):
        deck = self.deck(THREE[0], defaults="iters: 1, cold_iters: 0")
        result, = self.run_deck(deck, "--duration", "4s", status=1, env={"FAULT": "slowing"})["results"]
        self.assertGreater(result["soak"]["drift"], 0)
        self.assertIn("time drifted by +", self.printed)
        self.assertEqual(failures(self.findings("out.json", status=1), "case"), {("drift", "a")})
        # The first pass sleeps for 0 ms and the later ones for 20 ms and more, which is under this floor.
        floored = self.deck(THREE[0] + ", floor: 2e-4", defaults="iters: 1, cold_iters: 0", name="floored.yaml")
        self.assertIn("under_floor", self.run_deck(floored, "--duration", "4s", status=1, env={"FAULT": "slowing"})["summary"]["codes"])
        result, = self.run_deck(deck, "--duration", "1h", status=1, env={"FAULT": "late"})["results"]
        self.assertIn("in pass 3 of the soak", result["reason"])
        self.assertEqual(failures(self.findings("out.json", status=1)), {"wrong_result"})

    def test_a_soak_that_was_killed_is_not_resumed(self):
        deck = self.deck(*THREE)
        self.run_deck(deck, "--no-ceiling", "--duration", "1h", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assert_refused(deck, "a soak", flags=["--json", "out.json", "--resume"])


if __name__ == "__main__":
    unittest.main()
