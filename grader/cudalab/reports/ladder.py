"""The table that `cudalab bench` prints, a lab at a time: plain columns for a terminal, or Markdown."""

from collections.abc import Sequence

from cudalab.results.ladder import Ladder, Rung

# Each has a title and an alignment. The widths are fixed, so that a lab's rows can be shown as soon as it is timed.
_COLUMNS = [("Lab", "<15"), ("Rung", "<24"), ("Time", ">10"), ("Noise", ">6"), ("Rate", ">15"), ("× library", ">9")]


def heading(*, markdown: bool) -> str:
    titles = _line([title for title, _ in _COLUMNS], markdown)
    rules = ["-" * (int(shape[1:]) - 1) + (":" if markdown and shape[0] == ">" else "-") for _, shape in _COLUMNS]
    return f"{titles}\n{_line(rules, markdown)}"


def rows(ladder: Ladder, *, markdown: bool) -> str:
    lines: list[str] = []
    for rung in ladder.rungs:
        name = (ladder.library or rung.name) if rung.name == "library" else rung.name
        share = "" if rung.speed_over_library is None else f"{rung.speed_over_library:.2f}"
        cells = ["" if lines else ladder.lab, name, f"{rung.milliseconds:.3f} ms", f"{rung.noise:.1%}", _rate(rung)]
        lines.append(_line([*cells, share], markdown))
    return "\n".join(lines)


def workloads(ladders: Sequence[Ladder]) -> str:
    return "\n".join(f"- {ladder.lab}: {ladder.workload}" for ladder in ladders if ladder.workload)


def _rate(rung: Rung) -> str:
    if rung.gflops and not rung.gb_per_second:
        return f"{rung.gflops:,.0f} GFLOP/s"
    return f"{rung.gb_per_second:,.0f} GB/s" if rung.gb_per_second else ""


def _line(cells: Sequence[str], markdown: bool) -> str:
    padded = [format(cell, shape) for cell, (_, shape) in zip(cells, _COLUMNS, strict=True)]
    return f"| {' | '.join(padded)} |" if markdown else "  ".join(padded).rstrip()
