"""Builds a Report from the device's JSON."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cudalab.base.includes import real_names
from cudalab.emulator.causes import result_is_unused, without_consequences
from cudalab.emulator.host_lines import HostLines
from cudalab.emulator.records import Call, Finding, KernelProfile, Launch, LineProfile, Location, Report

Json = dict[str, Any]


class ReportReader:
    def __init__(self, host_lines: HostLines, sources: Sequence[Path]) -> None:
        self._host_lines = host_lines
        # A program's debug info can name any file, so only its known sources are ever opened.
        self._sources = {os.path.realpath(source): source for source in sources}

    def read(self, raw: Json, gave_up: bool) -> Report:
        self._host_lines.load(place.get("stack", ()) for entry in raw["findings"] for place in entry["locations"])
        findings: list[Finding] = []
        handled: list[Finding] = []
        for entry in raw["findings"]:
            (handled if self._was_handled(entry, gave_up) else findings).append(self._finding(entry))
        names = raw.pop("counter_names")
        return Report(
            **{
                **raw,
                "findings": without_consequences(findings),
                "handled": handled,
                "crash": self._host_lines.locate(raw["crash"]),
                "launches": [Launch(**_with_counters(launch, names)) for launch in raw["launches"]],
                "kernels": [KernelProfile(**_with_counters(kernel, names)) for kernel in raw["kernels"]],
                "calls": [Call(**call) for call in raw["calls"]],
            }
        )

    def _finding(self, entry: Json) -> Finding:
        places = (
            self._host_lines.locate(place["stack"]) if "stack" in place else _location(place)
            for place in entry["locations"]
        )
        known = [place for place in places if place and place.line]
        # A race names both of its accesses, even where they share a line.
        locations = known if entry["kind"].endswith("-race") else list(dict.fromkeys(known))
        return Finding(entry["kind"], entry["message"], entry["hint"], locations, entry["details"], entry["count"])

    def _was_handled(self, entry: Json, gave_up: bool) -> bool:
        refusal = entry.get("refusal")
        if refusal is None or (gave_up and refusal["last"]):
            return False
        if refusal["fetched"]:
            return True
        if refusal["chevrons"]:
            return False
        place = self._host_lines.locate(entry["locations"][0].get("stack", ()))
        source = place and self._sources.get(os.path.realpath(place.file))
        return bool(place and source and not result_is_unused(source, place, refusal["call"]))


def _location(entry: Json) -> Location:
    return Location(real_names(entry["file"]), entry["line"])


def _with_counters(entry: Json, names: list[str]) -> Json:
    lines = [LineProfile(_location(line), dict(zip(names, line["counters"], strict=True))) for line in entry["lines"]]
    return {**entry, "counters": dict(zip(names, entry["counters"], strict=True)), "lines": lines}
