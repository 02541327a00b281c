"""A ReFrame check that runs a scored deck and reports each tier's score.

    reframe -c reframe_check.py -S executable=PREFIX/bin/minimove -S deck=/path/to/deck.yaml -S num_tasks=8 -r
"""
import json
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class MiniMoveCheck(rfm.RunOnlyRegressionTest):  # type: ignore[misc]
    descr = "miniMove: transfer, swap, SpMV and permutation inversion"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "minimove"
    keep_files = ["result.json"]
    env_vars = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    deck = variable(str)

    @run_before("run")
    def name_the_deck(self) -> None:
        self.executable_opts = ["run", "'" + self.deck.replace("'", "'\\''") + "'", "--json", "result.json"]

    def summary(self) -> Any:
        with open(f"{self.stagedir}/result.json", encoding="utf-8") as result:
            return json.load(result)["summary"]

    @sanity_function
    def is_valid_and_accepted(self) -> Any:
        summary = self.summary()
        reasons = "; ".join(summary["reasons"] + summary["acceptance_reasons"]).replace("{", "{{").replace("}", "}}")
        return sn.assert_true(summary["verdict"] == "VALID" and summary["exit_status"] == 0, reasons or "not scored")

    @performance_function("GB/s")
    def baseline_score(self) -> Any:
        return self.summary()["score"]["baseline"]

    @performance_function("GB/s")
    def tuned_score(self) -> Any:
        return self.summary()["score"]["tuned"]
