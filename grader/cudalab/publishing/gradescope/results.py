"""Records as Gradescope's results.json. Students read all of it, and Gradescope renders none of it as markup."""

from collections.abc import Mapping
from typing import Any

from cudalab.classroom.marking import as_feedback
from cudalab.curriculum.course import Course
from cudalab.curriculum.labs import Lab
from cudalab.reports.text import printable
from cudalab.results.record import Record

_LONGEST_OUTPUT = 4000  # characters of one test
_UNFINISHED = "The autograder did not finish this lab."
_NOT_GRADED = (
    "NOT GRADED: {labs}. This is not a score of zero. Read the reason below: unless it is about the files that you "
    "handed in, tell your instructor, who must grade this again or by hand."
)


def points_factors(course: Course) -> dict[str, float]:
    """One lab keeps its points. Several add up to 100, as in the gradebook: the weighted mean of their percentages."""
    if len(course.labs) == 1:
        return {course.labs[0].id: 1}
    per_weight = 100 / sum(course.weights.values())
    return {lab.id: per_weight * course.weights[lab.id] / lab.points for lab in course.labs}


def results(course: Course, records: Mapping[str, Record], visibility: str) -> dict[str, Any]:
    """A lab with an error, or with no record, has no scores, and then the whole has none."""
    shown = {lab: as_feedback(record) for lab, record in records.items()}
    ungraded = [lab.id for lab in course.labs if lab.id not in shown or shown[lab.id].status == "error"]
    factors = points_factors(course)
    tests = [test for lab in course.labs for test in _tests(lab, shown.get(lab.id), factors[lab.id])]
    lines = [_NOT_GRADED.format(labs=", ".join(ungraded))] if ungraded else []
    if visibility == "visible":  # Gradescope promises to hold back only the tests
        lines += [f"{lab}: {record.score} / {record.max_score}" for lab, record in shown.items() if lab not in ungraded]
    if differences := next((record.estimate for record in shown.values()), []):
        lines.append(f"This score is an estimate: {'; '.join(differences)}.")
    return {
        **({} if ungraded else {"score": round(sum(test["score"] for test in tests), 2)}),
        "output": _text("\n".join(lines)),
        **dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text"),
        "visibility": visibility,
        "stdout_visibility": "hidden",  # it has the full records
        "extra_data": {"not_graded": ungraded, "versions": {lab: record.versions for lab, record in shown.items()}},
        "tests": tests,
        "leaderboard": [entry for record in shown.values() for entry in _leaderboard(record)],
    }


def _tests(lab: Lab, record: Record | None, factor: float) -> list[dict[str, Any]]:
    if record is None or record.status == "error":
        reasons = [step.message for step in record.steps if step.status == "error"] if record else [_UNFINISHED]
        output = _text("\n".join(dict.fromkeys(reasons)))
        return [{"name": f"{lab.id}: NOT GRADED", "status": "failed", "output": output, "visibility": "visible"}]
    return [
        {
            "name": f"{lab.id}: {step.id}",
            "score": round((step.score or 0) * factor, 4),
            "max_score": round(step.max_score * factor, 4),
            "status": "passed" if step.status == "pass" else "failed",
            "output": _text("\n".join(filter(None, [step.message, step.hint]))),
        }
        for step in record.steps
    ]


def _leaderboard(record: Record) -> list[dict[str, Any]]:
    """Only an answer that is right in every step competes."""

    return [
        {"name": f"{record.lab} {step.id}: time over the reference's", "value": round(ratio, 3), "order": "asc"}
        for step in record.steps
        if (ratio := step.measurement.get("ratio")) and record.is_right
    ]


def _text(text: str) -> str:
    return printable(text[:_LONGEST_OUTPUT]) + "…" * (len(text) > _LONGEST_OUTPUT)
