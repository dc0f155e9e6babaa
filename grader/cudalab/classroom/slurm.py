"""Spreads a class's checks over a Slurm cluster, as a job array.

Each job saves its records as it goes, in the output folder, which the nodes must share. So the folder tells what is
done, and whatever a lost job left undone goes into the next array.
"""

import getpass
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import submitit

from cudalab.base import paths
from cudalab.base.caching import fingerprint
from cudalab.base.errors import CudalabError
from cudalab.checking.workers import worker_count
from cudalab.classroom.grade import ThisMachine, expect_same_device
from cudalab.classroom.machine import Machine, survey
from cudalab.classroom.store import Assignment, Store
from cudalab.classroom.tasks import Task
from cudalab.curriculum.labs import Lab
from cudalab.toolchain import select_gpu

_TRIES = 3
_MINUTES = 60
_CORES = 2  # of a job
_MOST_CHECKS_OF_A_JOB = 100  # which end well within those minutes
_MOST_JOBS_OF_AN_ARRAY = 1000  # Slurm's default MaxArraySize is 1001
_MEMORY = "6G"
_MEMORY_WITH_GPU = "24G"
_LONGEST_PAUSE_SECONDS = 10
_MOST_SILENT_POLLS = 30


@dataclass(frozen=True)
class Cluster:
    folder: Path  # for the jobs' scripts and logs
    jobs: int = 16  # at once
    partition: str | None = None
    gpu: str | None = None  # a type of card, or "any"
    options: Mapping[str, str] = field(default_factory=dict)  # for sbatch, and above all of ours

    def survey(self, labs: Sequence[Lab], backend: str) -> Machine:
        """Asks a node, since the login machine may have neither the card nor the compiler."""
        if not all(map(shutil.which, ("sbatch", "squeue", "scancel", "srun"))):
            raise CudalabError(
                "--slurm needs Slurm's commands, and this machine has no sbatch, squeue, scancel or srun"
            )
        if backend == "auto":
            backend = "gpu" if self.gpu else labs[0].pins.backend or "emulator"
        if (backend == "gpu") != bool(self.gpu):
            raise CudalabError("with --slurm, the gpu back end and --gpu go together: give both, or neither")
        paths.native()
        for _ in range(_TRIES):
            with self._array(_survey_node, [(labs, backend)]) as (job,):
                self._wait(lambda: None)
            if isinstance(outcome := _outcome(job), Machine):
                return outcome
            if outcome:
                raise CudalabError(f"on the cluster's node: {outcome}")
        raise CudalabError(f"no job of {_TRIES} gave an answer. Can the nodes see {self.folder}, which has the logs?")

    def run(self, tasks: Iterator[Task], store: Store, assignment: Assignment, on_saved: Callable[[], None]) -> None:
        left = [(task, store.stamp(task.student, task.lab.id)) for task in tasks]

        def strike_off_saved() -> None:
            unsaved = [(task, stamp) for task, stamp in left if store.stamp(task.student, task.lab.id) == stamp]
            for _ in range(len(left) - len(unsaved)):
                on_saved()
            left[:] = unsaved

        reason = ""
        for _ in range(_TRIES):
            if not left:
                return
            count = max(min(self.jobs, len(left)), -(-len(left) // _MOST_CHECKS_OF_A_JOB))
            count = min(count, _MOST_JOBS_OF_AN_ARRAY)
            shares = [([task for task, _ in left[start::count]], store, assignment) for start in range(count)]
            with self._array(_grade_on_node, shares) as jobs:
                self._wait(strike_off_saved)
            reason = next(filter(None, map(_outcome, jobs)), f"see the logs in {self.folder}")
        for task, _ in left:
            task.save(
                store, task.give_up(assignment, f"{_TRIES} jobs of the cluster ended without grading it: {reason}")
            )
            on_saved()

    @property
    def _own_jobs(self) -> list[str]:
        return [f"--name={self._job_name}", f"--user={getpass.getuser()}"]

    @property
    def _job_name(self) -> str:
        return f"cudalab-{fingerprint(str(self.folder.resolve()))[:12]}"

    @contextmanager
    def _array(
        self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]
    ) -> Iterator[list[submitit.Job[Any]]]:
        """No job outlives this, or is left from a run that was killed."""
        if "%" in str(self.folder.resolve()):
            raise CudalabError("Slurm takes a % in a path for a pattern: give an --out without one")
        executor = submitit.SlurmExecutor(self.folder, max_num_timeout=0)
        has_memory = any(key.startswith("mem") for key in self.options)
        executor.update_parameters(
            job_name=self._job_name,
            partition=self.partition,
            gres=self.gpu and ("gpu:1" if self.gpu == "any" else f"gpu:{self.gpu}:1"),
            cpus_per_task=_CORES,
            mem=None if has_memory else _MEMORY_WITH_GPU if self.gpu else _MEMORY,
            time=_MINUTES,
            array_parallelism=self.jobs,
            use_srun=False,
            wckey=None,
            # Python would look in the current directory first, and that may hold a student's files.
            setup=[f"export PYTHONPATH={shlex.quote(str(paths.PACKAGE.parent))}${{PYTHONPATH:+:$PYTHONPATH}}", "cd /"],
            additional_parameters={key.replace("-", "_"): value or True for key, value in self.options.items()},
        )
        self._cancel()
        try:
            yield executor.map_array(function, *zip(*calls, strict=True))
        except submitit.core.utils.FailedJobError as error:
            raise CudalabError(f"Slurm refused the job: {str(error).strip()}") from None
        finally:
            self._cancel()

    def _cancel(self) -> None:
        subprocess.run(["scancel", *self._own_jobs], capture_output=True)

    def _wait(self, on_poll: Callable[[], None]) -> None:
        """By squeue. submitit asks sacct, which a cluster without accounting cannot answer."""
        started, silent_polls = time.monotonic(), 0
        while True:
            queue = subprocess.run(
                ["squeue", "--noheader", "--format=%i", *self._own_jobs], capture_output=True, text=True
            )
            on_poll()
            silent_polls = silent_polls + 1 if queue.returncode else 0
            if silent_polls > _MOST_SILENT_POLLS:
                raise CudalabError(f"Slurm does not answer: {queue.stderr.strip()}")
            if not queue.returncode and not queue.stdout:
                return
            time.sleep(min(0.5 + (time.monotonic() - started) / 20, _LONGEST_PAUSE_SECONDS))


def _outcome(job: submitit.Job[Any]) -> Any:
    """What the job returned, or None if it was lost."""
    if not job.paths.result_pickle.exists():
        return None
    kind, value = submitit.core.utils.pickle_load(job.paths.result_pickle)
    return value if kind == "success" else value.strip().splitlines()[-1]


def _survey_node(labs: Sequence[Lab], backend: str) -> Machine | str:
    try:
        return survey(labs, backend)
    except CudalabError as error:
        return str(error)


def _grade_on_node(tasks: list[Task], store: Store, assignment: Assignment) -> str:
    """Returns why this node must not grade, if it must not."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # submitit would carry on after scancel
    try:
        machine = survey(list({task.lab.id: task.lab for task in tasks}.values()), assignment.backend)
        expect_same_device(assignment, machine)
    except CudalabError as error:
        return str(error)
    if any(task.grader != machine.graders[task.lab.id] for task in tasks):
        return "the nodes do not all have the same cudalab, nvcc and g++"
    cores = int(os.environ["SLURM_CPUS_PER_TASK"])
    ThisMachine(worker_count(select_gpu(assignment.backend), cores)).run(iter(tasks), store, assignment, lambda: None)
    return ""
