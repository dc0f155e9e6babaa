"""Measures how many copies `cudalab similarity` finds, how many false leads it gives, and its time on large classes.

usage: PYTHONPATH=grader python benchmarks/similarity/run.py
"""

import random
import tempfile
import time
from itertools import combinations
from pathlib import Path

from disguises import DISGUISES, copy_of, independent, regions_of, source_of

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.store import Answer, AssignedLab, Assignment, Store
from cudalab.curriculum.labs import find_lab
from cudalab.results.record import Record
from cudalab.similarity import write_report
from cudalab.similarity.gathering import published
from cudalab.similarity.given import Given
from cudalab.similarity.matching import Work, compare

LABS = "vector-add", "matmul", "reduction", "scan"


def accuracy(lab_id):
    lab, answers = find_lab(lab_id), independent(lab_id)
    given = Given(lab)

    def leads(sources):
        works = [Work("class", str(at), "", {lab.file: text.encode()}.copy) for at, text in enumerate(sources)]
        found = compare([*published(lab), *works], given)
        return {frozenset((lead.first.id, lead.second.id)) for lead in found.leads}, len(found.too_short)

    def is_found(sources, original):
        return frozenset((str(original), str(len(sources) - 1))) in leads(sources)[0]

    count = len(answers)
    false, too_short = leads(answers)
    print(f"\n{lab_id}: {count} answers, {too_short} too short to judge")
    print(f"  false leads in the whole class: {len(false)} of {count * (count + 1) // 2} pairs, with the reference")
    alone = [bool(leads(pair)[0]) for pair in combinations(answers, 2)]
    print(f"  classes of two with a false lead: {sum(alone)} of {len(alone)}")
    for name in DISGUISES:
        found = sum(is_found([*answers, copy_of(answer, name, at)], at) for at, answer in enumerate(answers))
        print(f"  {name}: {found} of {count} found")

    verbatim = copy_of(lab.reference.read_text(), "recommented")
    print(
        f"  the reference, with other comments: {frozenset((str(count), lab.file)) in leads([*answers, verbatim])[0]}"
    )

    found = 0
    regions = regions_of(lab_id)
    for at, source in enumerate(regions):
        copier, longest = regions[at - 1], max(source.keys() - {"top"}, key=lambda name: (len(source[name]), name))
        mixed = source_of(lab_id, copier | {longest: source[longest]})
        others = [answer for answer in answers if answer is not answers[at - 1]]
        found += is_found([*others, copy_of(mixed, seed=at)], others.index(answers[at]))
    print(f"  all four, of the longest function alone: {found} of {count} found")


def scale(size, lab_id="scan"):
    """Each student has each function from a random answer, retouched, so the class is full of likenesses."""
    lab, regions, rng = find_lab(lab_id), regions_of(lab_id), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        students = [Identity(f"student{number}") for number in range(size)]
        assigned = AssignedLab(lab.id, lab.title, 100, str(lab.folder))
        store.save_assignment(Assignment(1, "emulator", "emulator", [assigned], students))
        for seed, student in enumerate(students):
            if seed % 20 != 19:  # each twentieth student copies from the one before
                mixed = source_of(lab_id, {name: rng.choice(regions)[name] for name in regions[0]})
                text = copy_of(mixed, "retouched", seed)
            hand_in = HandIn({lab.file: copy_of(text, "all four" if seed % 20 == 19 else "renamed", seed).encode()})
            store.save_answer(student, lab.id, Answer(hand_in, Record(lab.id, lab.file, "emulator", "emulator", 1, [])))
        start = time.process_time()
        [report] = write_report(store)
        seconds = time.process_time() - start
        megabytes = sum(file.stat().st_size for file in (store.folder / "similarity").iterdir()) / 1e6
        print(f"{size} students: {seconds:.1f} s of CPU time, and a report of {megabytes:.1f} MB")
        pairs = {frozenset((lead.first.id, lead.second.id)) for lead in report.comparison.leads}
        found = sum(frozenset((students[at - 1].id, students[at].id)) in pairs for at in range(19, size, 20))
        too_short = len(report.comparison.too_short)
        print(f"  {found} of {size // 20} copies found, among {len(pairs)} leads; {too_short} too short to judge")


if __name__ == "__main__":
    for each in LABS:
        accuracy(each)
    print()
    for students in 300, 1000:
        scale(students)
