"""Prints the C++ files for clang-tidy, separated by NUL, and writes their flags to FOLDER/compile_commands.json.

usage: tidy-units.py BUILD FOLDER

Most of its time goes into the standard headers. So it reads together the files that the build compiles together, and a
file that is built for several SIMD widths only once.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

build, folder = map(Path, sys.argv[1:])
commands = {entry["file"]: entry for entry in json.loads((build / "compile_commands.json").read_text())}
folder.mkdir(parents=True, exist_ok=True)
(folder / "compile_commands.json").write_text(json.dumps(list(commands.values())))

groups = [Path(file) for file in commands if "/Unity/" in file]
grouped = {Path(file).resolve() for group in groups for file in re.findall(r'#include "(.*)"', group.read_text())}
tracked = subprocess.check_output(["git", "ls-files", "*.cpp", ":!emulator/tests/corpus"], text=True).splitlines()
# misc-unused-using-decls looks at the main file alone.
alone = [
    file
    for file in map(Path, tracked)
    if file.resolve() not in grouped or re.search(r"^ *using [\w:]+;", file.read_text(), re.M)
]
print(*groups, *alone, sep="\0", end="\0")
