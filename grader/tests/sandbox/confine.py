"""usage: confine.py PROBES LANDLOCK_VERSION RUN...    Each RUN is a role and the probes' arguments, in JSON.

Prints the mode, and then how each run ended. With the role `bare` there is no sandbox.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

from cudalab import sandbox
from cudalab.execution.confinement import Sandbox, working_mode
from cudalab.sandbox.policy import LIMITS
from cudalab.sandbox.process import spawn

SMALL = {"memory_bytes": 64 << 20, "threads": 32, "disk_bytes": 16 << 20, "file_bytes": 4 << 20}


def run(probes, mode, role, *arguments):
    with sandbox.scratch_folder() as folder:
        own, reference = Sandbox(folder / "own", None, mode), Sandbox(folder / "reference", None, mode)
        program, other = (shutil.copy(probes, box.build_folder / "program") for box in (own, reference))
        assert spawn(["nm", other], policy=reference.compiler(), stdout=subprocess.DEVNULL).wait() == 0
        scratch = own.new_folder()
        (readable := scratch.with_name("readable")).write_text("kept")
        policy = replace(own.program(program, scratch), role=role, readable=[program, readable])
        where = {"cwd": scratch} if role == "bare" else {"policy": policy}
        with spawn([program, *arguments], stdout=subprocess.PIPE, **where) as process:
            if arguments == ("child",):
                print(process.command_pid, process.stdout.readline().decode(), end="", flush=True)
            output = process.stdout.read().decode()
        return {"status": process.returncode, "exceeded": process.exceeded, "words": output.split()}


if __name__ == "__main__":
    probes, version, *runs = sys.argv[1:]
    for role in "program", "gpu-program":
        LIMITS[role] = replace(LIMITS[role], **SMALL)
    mode = working_mode(None)
    mode = replace(mode, landlock_version=min(mode.landlock_version, int(version)))
    print(json.dumps([mode.name, *(run(probes, mode, *json.loads(words)) for words in runs)]))
