"""Runs a student's whole program, by arguments, files and exit status."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping

from cudalab.execution.session import Session
from cudalab.execution.submission import Submission
from cudalab.execution.supervisor import Ended
from cudalab.testing.outcome import Run
from cudalab.testing.rules import Rules, library_use


class Running:
    def __init__(
        self,
        submission: Submission,
        rules: Rules,
        arguments: list[str],
        files: Mapping[str, str | bytes],
        stdin: bytes,
        case: str | None,
        raises: bool,
    ) -> None:
        self._build = submission.build
        self.folder = submission.sandbox.new_folder()
        for name, content in files.items():
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        if case is None:
            case = f"the arguments {shlex.join(arguments)}" if arguments else "no arguments"
        self._run = Run(case, folder=self.folder, starts_programs=submission.starts_programs())
        self._rules = rules
        self._raises = raises
        self._ended: Ended | None = None
        with tempfile.TemporaryFile() as input_file:
            input_file.write(stdin)
            input_file.seek(0)
            self._session = Session(
                submission,
                rules.devices,
                rules.stand_ins,
                arguments=arguments,
                folder=self.folder,
                stdin=input_file,
                prepare=rules.apply,
            )
        self._session.begin(rules.allowance)
        self._umask = os.umask(0o022)  # it may run as another user, and must read what the test writes meanwhile

    def wait_until(self, condition: Callable[[], object]) -> bool:
        """False if the program ends, or is stopped at a limit, without the condition coming true."""
        try:
            if not self._ended:
                self._session.process.wait_until(condition)
                return True
        except Ended as ended:
            self._ended = ended
        return bool(condition())

    def finish(self) -> Run:
        """Waits for the end. A crash, a hang or a finding is a failure, and the exit status is the test's to judge."""
        self.wait_until(lambda: False)
        assert self._ended
        run, ended, session, rules = self._run, self._ended, self._session, self._rules
        run.status = ended.status
        run.stdout, run.stderr = session.process.take_output()
        if session.device:
            if ended.limit:
                session.device.cancel()
            report = session.device.finish(ended.status, leaks=not rules.leaks)
            run.take_report(session, report)
            run.failure = run.failure or library_use(report, self._build, rules, run.with_case)
        if not run.failure and (ended.limit or ended.status < 0) and not (rules.may_give_up and ended.is_deliberate):
            run.failure = run.failure_of_end(session, ended, "the program", rules.allowance)
        if run.failure and self._raises:
            raise run.failure
        return run

    def close(self) -> None:
        os.umask(self._umask)
        self._session.close()
