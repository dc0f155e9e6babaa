"""Says where a slow answer's time goes, beside the reference's: the student's line, and the reason."""

from dataclasses import dataclass

from cudalab.emulator import Cost, Location
from cudalab.execution.session import Session
from cudalab.reports.text import counted
from cudalab.testing.speed.modelling import Timing, costs_on_card
from cudalab.testing.speed.projection import MULTIPROCESSORS, Batch, Chore, Line, Source

_MOST_REASONS = 3
_LEAST_SHARE = 0.25  # of the largest loss, for another to be worth telling
_CLEARLY = 1.4  # times more
_FAR_LONGER = 8  # times the average warp's loads


@dataclass(frozen=True)
class Reason:
    text: str
    locations: list[Location]


def reasons_for(own: Timing, reference: Timing, session: Session) -> list[Reason]:
    """The largest losses first. `session` is the student's, on the emulator."""
    losses, largest, reasons = _losses(own, reference), 0.0, []
    for index in sorted(range(len(losses)), key=lambda index: -losses[index])[:_MOST_REASONS]:
        if losses[index] <= _LEAST_SHARE * (largest := max(largest, losses[index])):
            break
        source, chore = own.plan.sources[index], index - len(own.batches)
        if chore < 0:
            reasons.append(_Kernel(own.plan.batches[index], own.batches[index], reference).reason(source, session))
        else:
            reasons.append(
                Reason(_about_chore(own.plan.chores[chore], own.chores[chore]), session.locate(source.stack))
            )
    return reasons


def _losses(own: Timing, reference: Timing) -> list[float]:
    """The seconds of each batch and then of each chore, less those of its like in the reference, if there is one."""

    def parts(timing: Timing) -> list[tuple[str, float]]:
        names = [*(batch.kernel for batch in timing.plan.batches), *(chore.kind for chore in timing.plan.chores)]
        return list(zip(names, [*(cost.seconds for cost in timing.batches), *timing.chores], strict=True))

    def total(timing: Timing, wanted: str) -> float:
        return sum(seconds for name, seconds in parts(timing) if name == wanted)

    return [seconds * (1 - total(reference, name) / total(own, name)) for name, seconds in parts(own)]


def _about_chore(chore: Chore, seconds: float) -> str:
    size = f"{chore.bytes / 1e6:,.0f} MB" if chore.bytes >= 1e6 else counted(chore.bytes, "byte")
    what = {
        "memset": f"Setting {size} with {counted(chore.count, 'memset')}",
        "copy": f"Copying {size} within the device, in {counted(chore.count, 'call')},",
        "transfer": f"Copying {size} between host and device, in {counted(chore.count, 'call')},",
        "alloc": f"Allocating and freeing {size} on every call",
        "sync": f"Waiting for the device {counted(chore.count, 'time')}",
    }
    return f"{what[chore.kind]} takes about {1000 * seconds:.2g} ms. Can the function do without that?"


class _Kernel:
    """Explains one batch of launches."""

    def __init__(self, batch: Batch, cost: Cost, reference: Timing) -> None:
        self._batch, self._limits = batch, cost.limits
        pairs = list(zip(reference.plan.batches, reference.batches, strict=True))
        pairs = [pair for pair in pairs if pair[0].kernel == batch.kernel] or pairs
        self._theirs = [theirs for theirs, _ in pairs]  # the same kernel, or else all of them
        self._rival = max(pairs, key=lambda pair: pair[1].seconds)[0] if pairs else batch
        # Of the limits that matter, the one that has grown most.
        longest = max(cost.limits.values())
        growths = {
            name: seconds - sum(theirs.limits[name] for _, theirs in pairs)
            for name, seconds in cost.limits.items()
            if seconds >= _LEAST_SHARE * longest
        }
        self._bound = max(growths, key=lambda name: growths[name])

    def reason(self, source: Source, session: Session) -> Reason:
        lines = {place: line for place, line in source.lines.items() if session.is_students(place)}
        if (text := self._about_launch()) or not lines:
            return Reason(text or f"{self._batch.kernel} is limited by {self._bound}.", session.locate(source.stack))
        assert session.device
        costs = costs_on_card(session.device, [self._batch.workload(line.demand) for line in lines.values()])
        limits = {place: cost.limits for place, cost in zip(lines, costs, strict=True)}
        # Lanes that lie badly are the cause whenever they take much of the time, whichever limit then shows.
        wasteful = {
            place: max(limits[place]["L2 traffic"], limits[place]["load and store units"])
            for place in lines
            if _bad_pattern(lines[place])
        }
        if self._bound != "atomics" and 2 * max(wasteful.values(), default=0) > self._limits[self._bound]:
            place = max(wasteful, key=lambda place: wasteful[place])
            text = _bad_pattern(lines[place])
        else:
            # Waits for memory that the reference has too are no cause.
            waits_alike = self._batch.demand.get("waits", 0) <= self._their_total("waits")
            if (
                self._bound == "latency"
                and waits_alike
                and self._batch.demand.get("barriers", 0) > self._their_total("barriers")
            ):
                lines = {place: line for place, line in lines.items() if not line.demand.get("waits")} or lines
            place = max(lines, key=lambda place: limits[place][self._bound])
            text = self._about_line(lines[place])
        return Reason(f"In {self._batch.kernel}, line {place.line} {text}", [place])

    def _about_launch(self) -> str:
        """Empty unless the fault is in how often, or in what shape, the kernel is launched."""
        batch, rival, kernel = self._batch, self._rival, self._batch.kernel
        shape = f"{kernel} runs as {counted(batch.blocks, 'block')} of {counted(batch.threads, 'thread')}"
        theirs = f"The reference has {counted(rival.blocks, 'block')} of {rival.threads:,}."
        threads, their_threads = batch.blocks * batch.threads, rival.blocks * rival.threads
        launches = sum(each.launches for each in self._theirs)
        repeats = batch.launches >= _CLEARLY * launches and threads >= their_threads
        if repeats or (self._bound == "launch overhead" and batch.launches > launches):
            cost = "Each is at least as large." if repeats else "Each does too little to pay for its start."
            return f"{kernel} is launched {counted(batch.launches, 'time')}, where the reference has {launches}. {cost}"
        if self._bound == "block scheduling":
            return f"{shape}. Each has so little to do that they end faster than the device can start them. {theirs}"
        if batch.blocks * batch.streams * _CLEARLY < min(MULTIPROCESSORS, rival.blocks):
            return f"{shape}, so many of the {MULTIPROCESSORS} multiprocessors have nothing to do. {theirs}"
        if self._bound == "latency" and _resident_threads(batch) * _CLEARLY <= _resident_threads(rival):
            fitting, limit = batch.occupancy["blocks_per_multiprocessor"], batch.occupancy["limited_by"]
            cause = f"it has room for {counted(fitting, 'block')}" + f", by its {limit}" * (limit != "blocks")
            cause = "the grid has no more" if batch.blocks < fitting * MULTIPROCESSORS else cause
            return (
                f"{shape}. A multiprocessor holds {_resident_threads(batch):,.0f} threads at once, since {cause}. "
                f"They are too few to fill each other's waits. For the reference it holds "
                f"{_resident_threads(rival):,.0f}."
            )
        if self._bound in ("latency", "instructions") and threads >= 2 * their_threads and kernel == rival.kernel:
            return f"{shape}. Each thread has little to do, and still pays for its first and last steps. {theirs}"
        return ""

    def _about_line(self, line: Line) -> str:
        """What the line does, as the rest of a sentence."""
        counters, demand = line.counters, line.demand
        if self._bound == "instructions":
            return self._about_instructions(line)
        if self._bound == "latency":
            return self._about_waits(line)
        if demand.get("atomics"):
            share = self._batch.demand["hottest_atomics"] / self._batch.demand["atomics"]
            turns = f" {share:.0%} of them go to the same 32 bytes, and take turns there." * (self._bound == "atomics")
            beside = self._beside("makes {} as many", "atomics")
            return f"makes {demand['atomics']:,.0f} atomic operations in global memory.{turns}{beside}"
        if self._bound != "load and store units":
            beside = self._beside("moves {} as much", "read_sectors", "written_sectors")
            return f"moves the most data to or from global memory.{beside}"
        space = "shared" if demand.get("shared_passes", 0) >= demand.get("cache_passes", 0) else "global"
        what = (
            "shuffles"
            # A fragment's load counts as a shuffle too.
            if counters["shuffles"] and not (demand.get("shared_passes") or demand.get("cache_passes"))
            else f"accesses {'local' if counters['local_requests'] else space} memory"
        )
        beside = self._beside("uses them {} as much", "shared_passes", "cache_passes", "shuffles", "shared_atomics")
        return f"{what} so often that the load and store units cannot keep up.{beside}"

    def _about_instructions(self, line: Line) -> str:
        slots, counters = line.demand.get("issue_slots", 1), line.counters
        if line.demand.get("fp64_slots", 0) > 0.1 * slots and not self._their_total("fp64_slots"):
            return "computes in double precision, where the reference has none. That, and converting to it, is slow."
        text = f"takes {slots / self._batch.demand['issue_slots']:.0%} of the instructions, and those set the pace."
        if (lanes := counters["active_lanes"] / max(counters["instructions"], 1)) * _CLEARLY < 32:
            text += f" It runs with {lanes:.0f} of a warp's 32 lanes."
        return text + self._beside("runs {} as many", "issue_slots") + self._about_tensor_cores()

    def _about_tensor_cores(self) -> str:
        unused = self._their_total("tensor_slots") and not self._batch.demand.get("tensor_slots")
        return " The reference multiplies on the tensor cores." if unused else ""

    def _about_waits(self, line: Line) -> str:
        skew, theirs = self._batch.skew, self._rival.skew
        if line.demand.get("waits") and skew["most_loads"] >= _FAR_LONGER:
            times = skew["most_loads"]
            return (
                f"keeps a few warps busy long after the others: the longest has {times:,.0f} times its share to load."
            )
        if skew["instructions"] >= 2 * theirs["instructions"]:
            return f"keeps its block waiting for one warp, which does {skew['instructions']:.0f} times its share."
        if line.demand.get("waits"):
            beside = self._beside("waits {} as often", "far_waits")
            return f"waits for global memory, with too little else in flight to fill the time.{beside}"
        if line.counters["barriers"]:
            return f"makes the whole block wait for its slowest warp.{self._beside('does so {} as often', 'barriers')}"
        beside = self._beside("runs {} as many instructions", "issue_slots")
        return f"is a long chain of steps, each of which waits for the last.{beside}"

    def _their_total(self, *names: str) -> float:
        return sum(batch.demand.get(name, 0) for batch in self._theirs for name in names)

    def _beside(self, phrase: str, *names: str) -> str:
        own, theirs = sum(self._batch.demand.get(name, 0) for name in names), self._their_total(*names)
        if not own > 1.1 * theirs > 0:
            return ""
        return f" In all, the kernel {phrase.format(f'{own / theirs:,.1f} times')} as the reference."


def _bad_pattern(line: Line) -> str:
    """Empty if the lanes of the line's accesses lie well."""
    counters = line.counters
    requests = counters["global_load_requests"] + counters["global_store_requests"]
    sectors = counters["global_load_sectors"] + counters["global_store_sectors"]
    passes = counters["shared_load_wavefronts"] + counters["shared_store_wavefronts"]
    fewest_sectors, fewest_passes = counters["global_ideal_sectors"], counters["shared_ideal_wavefronts"]
    if line.demand.get("shared_retries"):
        return "adds floating-point numbers atomically in shared memory, where lanes with one address take turns."
    if passes > _CLEARLY * fewest_passes > 0 and passes - fewest_passes >= sectors - fewest_sectors:
        return f"has bank conflicts: shared memory needs {passes / fewest_passes:.3g} passes where one would do."
    if sectors > 2 * fewest_sectors > 0:
        return (
            f"is not coalesced: a warp's request touches {sectors / requests:.0f} sectors of 32 bytes, where "
            f"{fewest_sectors / requests:.0f} would hold what it asks for."
        )
    return ""


def _resident_threads(batch: Batch) -> float:
    blocks = min(batch.occupancy["blocks_per_multiprocessor"], max(batch.blocks * batch.streams / MULTIPROCESSORS, 1))
    return float(blocks * batch.threads)
