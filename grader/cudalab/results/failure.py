"""The ways in which a step ends without passing."""

from collections.abc import Sequence

from cudalab.emulator.records import Finding, Location
from cudalab.results.record import Picture


class Failure(AssertionError):
    """The student's code is wrong. The text is theirs to read, so it is in their terms."""

    def __init__(
        self,
        headline: str,
        detail: str = "",
        *,
        cause: str = "wrong-result",
        hint: str = "",
        locations: Sequence[Location] = (),
        findings: Sequence[Finding] = (),
        credit: float = 0,
        picture: Picture | None = None,
    ) -> None:
        """
        cause: a short name, by which lab.toml picks hints and a mistake says what must catch it.
        credit: the share of the step's points that is earned all the same.
        """
        super().__init__("\n".join(filter(None, [headline, detail])))
        self.headline = headline
        self.detail = detail
        self.cause = cause
        self.hint = hint
        self.locations = list(locations)
        self.findings = list(findings)
        self.credit = credit
        self.picture = picture


class WaitsFor(Exception):
    """This step cannot be judged until another one passes."""

    def __init__(self, *steps: str) -> None:
        names = " and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]]))
        super().__init__(f"waits for {names}")
