"""A ReFrame check that runs a scored deck and reports each tier's score.

    reframe -c reframe_check.py -S executable=PREFIX/bin/minimove -S deck=/path/to/deck.yaml -S nodes=2 -r

Each GPU that the partition lists under `devices` gets a rank, and the ranks share the CPUs that it lists under
`processor`. Where it lists none, or Slurm keeps some cores back, set num_gpus_per_node and num_cpus_per_task.
"""
import json
import math
from typing import Any, Optional

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_after, run_before, sanity_function, variable


@rfm.simple_test
class MiniMoveCheck(rfm.RunOnlyRegressionTest):  # type: ignore[misc]
    descr = "miniMove: transfer, swap, SpMV and permutation inversion"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "minimove"
    keep_files = ["result.json"]
    env_vars = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", "SLURM_KILL_BAD_EXIT": "1"}
    exclusive_access = True
    deck = variable(str)
    nodes = variable(int, value=1)
    num_tasks: int
    num_tasks_per_node: Optional[int]
    num_cpus_per_task: Optional[int]
    num_gpus_per_node: Optional[int]

    @run_after("setup")
    def give_each_device_a_rank(self) -> None:
        partition = self.current_partition
        gpus = self.num_gpus_per_node or sum(device.num_devices for device in partition.select_devices("gpu"))
        if gpus:
            self.num_gpus_per_node = gpus
        if self.num_tasks == 1:
            self.num_tasks_per_node = self.num_tasks_per_node or gpus or 1
            self.num_tasks = self.nodes * self.num_tasks_per_node
        # A count of 0 or less asks ReFrame for every free node.
        ranks_a_node = self.num_tasks_per_node or gpus or max(1, math.ceil(self.num_tasks / self.nodes))
        self.num_cpus_per_task = self.num_cpus_per_task or (partition.processor.num_cpus or 0) // ranks_a_node or None
        # Another launcher may bind a rank to fewer CPUs than it was given, and OpenMP counts those itself.
        if self.num_cpus_per_task and partition.launcher_type.registered_name.startswith("srun"):
            self.env_vars.update(OMP_NUM_THREADS=str(self.num_cpus_per_task), SRUN_CPUS_PER_TASK=str(self.num_cpus_per_task))
        # An exclusive job gets only the memory that it asks for. num_gpus_per_node alone asks for nothing, unless the site has
        # defined a resource for it.
        if partition.scheduler.registered_name in ("slurm", "squeue"):
            self.job.options += ["--mem=0"] + ([f"--gpus-per-node={gpus}"] if gpus else [])

    @run_before("run")
    def name_the_deck(self) -> None:
        self.executable_opts = ["run", "'" + self.deck.replace("'", "'\\''") + "'", "--json", "result.json"]

    def summary(self) -> Any:
        with open(f"{self.stagedir}/result.json", encoding="utf-8") as result:
            return json.load(result)["summary"]

    @sanity_function
    def passes(self) -> Any:
        summary = self.summary()
        reasons = "; ".join(summary["reasons"]).replace("{", "{{").replace("}", "}}")
        return sn.assert_true(summary["verdict"] == "VALID", reasons or "not scored")

    @performance_function("GB/s")
    def baseline_score(self) -> Any:
        return self.summary()["score"]["baseline"]

    @performance_function("GB/s")
    def tuned_score(self) -> Any:
        summary = self.summary()
        if "unmeasured_launch" in summary["codes"]:
            self.logger.warning("the tuned score is from unmeasured launch parameters")
        return summary["score"]["tuned"]
