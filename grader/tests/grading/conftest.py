import getpass
import json
import os
import shutil
import socket
import subprocess
import time

import pytest

SLURM_SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
GresTypes=gpu
NodeName=localhost NodeAddr={address} CPUs=4 RealMemory=64000
PartitionName=teaching Nodes=localhost Default=YES
"""


@pytest.fixture
def wait_for():
    return until


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@pytest.fixture
def results(tmp_path):
    """Each student's record, by id."""

    def read(out="out"):
        students = json.loads((tmp_path / out / "results.json").read_text())["students"]
        return {student["id"]: student["labs"][0] for student in students}

    return read


@pytest.fixture
def hand_in(tmp_path):
    def write(student, text, name="vector_add.cu"):
        (tmp_path / "class" / student).mkdir(parents=True, exist_ok=True)
        (tmp_path / "class" / student / name).write_text(text)

    return write


@pytest.fixture
def slurm(tmp_path_factory, monkeypatch):
    """A cluster of our own on loopback, so no test ever reaches the machine's real one."""
    controller, node = (shutil.which(name, path=f"{os.defpath}:/usr/sbin") for name in ("slurmctld", "slurmd"))
    address = socket.gethostbyname(socket.gethostname())  # the only one that Slurm can be told to listen on
    if not (controller and node and address.startswith("127.")):
        assert not os.environ.get("CUDALAB_TESTS_NEED_SLURM")
        pytest.skip("needs slurmctld, slurmd and a host name that resolves to loopback")
    folder = tmp_path_factory.mktemp("slurm")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [one.getsockname()[1], other.getsockname()[1]]
    settings = SLURM_SETTINGS.format(folder=folder, address=address, ports=ports, user=getpass.getuser())
    (folder / "slurm.conf").write_text(settings)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    with (folder / "log").open("w") as log:
        commands = [controller, "-D", "-i"], [node, "-D", "-N", "localhost"]
        daemons = [subprocess.Popen(command, stdout=log, stderr=log) for command in commands]
    try:
        until(lambda: b"idle" in subprocess.run(["sinfo", "--format=%T"], capture_output=True).stdout, 60)
        yield
    finally:
        subprocess.run(["scancel", "--partition=teaching"])
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()
