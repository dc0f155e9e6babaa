"""The course as a list, with how far the student has come."""

import click

from cudalab.curriculum.labs import Lab
from cudalab.reports.text import bar
from cudalab.workspace.layout import is_packaged, working_file
from cudalab.workspace.progress import standing

_MARKS = {"new": (" ", None), "edited": ("~", "yellow"), "failing": ("✗", "red"), "done": ("✓", "green")}


def overview(labs: list[Lab]) -> str:
    standings = list(map(standing, labs))
    width = max(len(lab.id) for lab in labs)
    lines = []
    for lab, (state, progress) in zip(labs, standings, strict=True):
        mark, colour = _MARKS[state]
        score = {"new": "", "edited": "edited"}.get(state, f"{progress.score} / {progress.max_score}")
        name = click.style(lab.id.ljust(width), bold=True)
        lines.append(f"{click.style(mark, fg=colour)} {name}  {click.style(score.rjust(9), fg=colour)}  {lab.title}")
    waiting = [lab for lab, (state, _) in zip(labs, standings, strict=True) if state != "done"]
    done = len(labs) - len(waiting)
    total = f"{bar(done / len(labs))} {done} of {len(labs)} done"
    if waiting:
        file = working_file(waiting[0])
        total += ". `cudalab init DIR` makes you a workspace." if is_packaged(file) else f". Next is {file}"
    return "\n".join([*lines, "", total])


def introduction(lab: Lab) -> str:
    file = working_file(lab)
    readme = (file.parent if file.with_name("README.md").exists() else lab.folder) / "README.md"
    return f"{click.style(lab.id, bold=True)}   {lab.title}\n  read   {readme}\n  edit   {file}"
