"""`grade --slurm`, against a real Slurm."""

import subprocess

import made_up

GRADE = ["grade", "class", "--lab", "vector-add", "--seed", "7", "--backend", "emulator"]


def running_tasks():
    words = ["squeue", "--noheader", "--array", "--states=RUNNING", "--format=%i"]
    return [job for job in subprocess.run(words, capture_output=True, text=True).stdout.split() if "_" in job]


def test_a_lost_task_is_retried_and_the_records_equal_the_local_ones(
    slurm, cudalab, command, hand_in, results, tmp_path, wait_for
):
    hand_in("right", made_up.answer())
    hand_in("wrong", made_up.answer(guard="<="))
    hand_in("broken", "this does not compile")
    options = ["--out", "on the cluster", "--slurm", "--partition", "teaching", "--jobs", "2", "--sbatch", "time=10"]
    with subprocess.Popen([*command, *GRADE, *options], cwd=tmp_path) as grading:
        jobs = wait_for(lambda: running_tasks() or grading.poll() is not None)
        subprocess.run(["scancel", "--full", "--signal=KILL", jobs[0]], check=True)
    assert grading.returncode == 0
    assert len(list((tmp_path / "on the cluster" / "slurm").glob("*_submission.sh"))) == 3  # the survey, and two tries

    assert cudalab(*GRADE, "--out", "out").returncode == 0
    assert results("on the cluster") == results("out")
    assert {student: record["score"] for student, record in results().items()} == {
        "broken": 0,
        "right": 100,
        "wrong": 55,
    }

    assert "invalid partition" in cudalab(*GRADE, "--out", "out", "--slurm", "--partition", "none").stderr.lower()
    refused = cudalab(*GRADE[:-2], "--out", "cards", "--slurm", "--gpu", "h100")
    assert (refused.returncode, "Slurm refused" in refused.stderr) == (2, True)
