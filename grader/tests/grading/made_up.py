"""A made-up class for vector-add, as Canvas would give it, with the score that each student must get.

usage: made_up.py STUDENTS FOLDER    writes submissions.zip, roster.csv and expected.csv

The scores come from the lab's table of points, and never from the grader.
"""

import csv
import io
import random
import sys
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path

FILE = "vector_add.cu"
REFERENCE = Path(__file__).resolve().parents[3] / "solutions" / "02-vector-add" / FILE
SURNAMES = ["Student", "Élève", "学生", "Студент", "=Formula", "<b>Bold</b>"]

ANSWER = """\
#include <cstdio>
{top}
__global__ void vecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {{
    int {i} = blockIdx.x * blockDim.x + threadIdx.x;
    if ({i} {guard} n) c[{i}] = a[{i}] + b[{i}];
}}
void launchVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {{
    vecAdd<<<(n + {threads} - 1) / {threads}, {threads}>>>(a, b, c, n);
}}
float timeVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    launchVecAdd(a, b, c, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return ms{scale};
}}
bool validate(const unsigned* a, const unsigned* b, const unsigned* c, int n) {{
    {validating}
    for (int {i} = {first}; {i} < n; ++{i})
        if (c[{i}] != a[{i}] + b[{i}]) return false;
    return true;
}}
int report(bool valid, float kernelMs, float hostMs) {{
    {reporting}
    printf("%f %f\\nResults are %s\\n", kernelMs, hostMs, valid ? "VALID" : "INVALID");
    return !valid;
}}
"""


def answer(number=0, **changes):
    """A right answer of this student's own, unless it is changed."""
    plain = {"top": "", "guard": "<", "scale": "", "first": 0, "validating": "", "reporting": ""}
    return ANSWER.format(**plain | {"i": f"index{number}", "threads": (256, 512)[number % 2]} | changes)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a name that is there twice
        for name, text in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, text)
    return content.getvalue()


def kinds(number):
    """By name: how common it is, its files in the order of upload, and its score. None is a blank."""

    def own(**changes):
        return {FILE: answer(number, **changes)}

    right, wrong = answer(number), answer(number, guard="<=")
    with_header = answer(number, top='#include "sizes.cuh"', threads="THREADS")
    unix = "#include <unistd.h>\n#include <cstdlib>"
    forks = "for (int k = 0; k < 3; ++k) if (fork() == 0) { setsid(); sleep(20); _exit(0); }"
    return {
        "right": (12, own(), 100),
        "copied": (2, {FILE: f"// Student {number}\n{REFERENCE.read_text()}"}, 100),
        "windows": (1, {"Vector_Add.CU": ("\ufeff" + right.replace("\n", "\r\n")).encode()}, 100),
        "downloaded twice": (1, {"vector_add (1).cu": right}, 100),
        "resubmitted": (1, {FILE: wrong, "vector_add-1.cu": right}, 100),
        "zipped": (1, {"work.zip": zipped({f"lab/{FILE}": right, f"__MACOSX/lab/._{FILE}": "\0"})}, 100),
        "own header": (1, {FILE: with_header, "sizes.cuh": "#define THREADS 256\n"}, 100),
        "no guard": (3, own(guard="<="), 55),
        "own tests": (1, own(guard="<=") | {"test_vector_add.py": "def test_kernel(): pass", "lab.toml": ""}, 55),
        "seconds": (1, own(scale=" / 1000"), 85),
        "skips the first": (1, own(first=1), 90),
        "slow": (2, own(threads=4), 85),
        "does not compile": (1, {FILE: right.replace("float ms;", "float ms")}, 0),
        "no answer": (1, {"essay.pdf": "%PDF-1.7"}, 0),
        "ambiguous": (1, {"work.zip": zipped({f"one/{FILE}": right, f"two/{FILE}": wrong})}, None),
        "escapes": (1, {"work.zip": zipped({f"../{FILE}": right})}, None),
        "crashes": (1, own(validating="*static_cast<volatile int*>(nullptr) = 0;"), 90),
        "hangs": (1, own(validating="for (volatile int k = 0; k == 0;) {}"), 90),
        "floods": (1, own(reporting='for (;;) puts("Results are VALID");'), 90),
        "exits": (1, own(top=unix, reporting="exit(0);"), 90),
        "leaves children": (1, own(top=unix, validating=f"{forks} return true;"), 90),
        "includes the solution": (1, {FILE: f'// Student {number}\n#include "{REFERENCE}"\n'}, 0),
    }


@dataclass
class Student:
    id: int
    name: str
    kind: str
    late: bool
    score: int | None


def write_class(folder, chosen_kinds):
    students, download = [], {}
    for number, kind in enumerate(chosen_kinds):
        _, files, score = kinds(number)[kind]
        student = Student(
            1000 + number, f"{SURNAMES[number % len(SURNAMES)]}, No. {number}", kind, number % 7 == 3, score
        )
        students.append(student)
        prefix = "".join(filter(str.isalnum, student.name.lower())) + "_LATE" * student.late
        for upload, (name, content) in enumerate(files.items()):
            download[f"{prefix}_{student.id}_{50000 + 10 * number + upload}_{name}"] = content
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "submissions.zip").write_bytes(zipped(download))
    roster = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Vector addition (77)"],
        ["    Points Possible", "", "", "", "", "100.00"],
        *([student.name, student.id, f"S{student.id}", f"s{student.id}", "A", ""] for student in students),
    ]
    expected = [["ID", "kind", "score"], *([student.id, student.kind, student.score] for student in students)]
    for name, rows in ("roster.csv", roster), ("expected.csv", expected):
        with (folder / name).open("w", newline="", encoding="utf-8") as output:
            csv.writer(output).writerows(rows)
    return students


if __name__ == "__main__":
    shares = {kind: share for kind, (share, _, _) in kinds(0).items()}
    count, draw = int(sys.argv[1]), random.Random(1)
    chosen = [*shares, *draw.choices(list(shares), list(shares.values()), k=count)][:count]
    draw.shuffle(chosen)
    write_class(Path(sys.argv[2]), chosen)
