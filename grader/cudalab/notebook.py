"""The %%cudalab cell magic, for Colab and Jupyter. Load it with `%load_ext cudalab`.

A cell is saved as a file and given to the command line, so it gets the same verdict as anywhere else.
"""

import html
import json
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from cudalab.base import paths
from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.curriculum.course import lab_named
from cudalab.curriculum.regions import blank

_FOLDER = Path("cudalab-cells")  # apart from any file that the student edits by hand


def register(shell: Any) -> None:
    def cudalab(line: str, cell: str | None = None) -> None:
        """
        %cudalab start LAB                  shows the lab's README, and makes a cell with its skeleton
        %%cudalab LAB [OPTIONS]             checks the cell as that lab
        %%cudalab run [FLAGS] [-- ARGS]     builds and runs the cell as a program
        %cudalab hint LAB                   and any other command
        """
        from IPython.core.error import UsageError

        try:
            words = shlex.split(line)
            if cell is not None:
                _run_cell(words, cell)
            elif len(words) == 2 and words[0] == "start":
                _start(shell, words[1])
            else:
                _command(words)
        except (CudalabError, ValueError) as error:
            raise UsageError(str(error)) from None

    shell.register_magic_function(cudalab, "line_cell")


def _start(shell: Any, name: str) -> None:
    lab = lab_named(name)
    _display({"text/markdown": read_text(lab.folder / "README.md"), "text/plain": lab.title})
    shell.set_next_input(f"%%cudalab {lab.id}\n{blank(lab).decode()}")


def _run_cell(words: list[str], cell: str) -> None:
    words = words[1:] if words[:1] == ["check"] else words
    if not words:
        raise CudalabError("name a lab, as in `%%cudalab vector-add`, or write `%%cudalab run`")
    lab = None if words[0] == "run" else lab_named(words[0])
    name = lab.file if lab else "cell.cu"
    _FOLDER.mkdir(exist_ok=True)
    write_whole(_FOLDER / name, "\n" + cell)  # the magic's own line counts, so line numbers match the editor's
    if not lab:
        _command(["run", str(_FOLDER / name), *words[1:]], Path())
        return
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "record.json")
        _command(["check", str(lab.folder), name, "--json", str(result), *words[1:]])
        if result.exists():
            _show_page(json.loads(result.read_bytes()))


def _show_page(data: dict[str, Any]) -> None:
    from cudalab.reports.html import render
    from cudalab.results.record import Record

    # A frame keeps the page's styles off the notebook. Without a base, its links to lines would load the notebook.
    page = html.escape(render(Record.from_json(data)).replace("<head>", '<head><base href="about:srcdoc">', 1))
    frame = f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 36rem; border: 0"></iframe>'
    _display({"text/html": f"<details><summary>Pictures, and each line's cost</summary>{frame}</details>"})


def _command(words: list[str], folder: Path = _FOLDER) -> None:
    """Prints the output as it comes. Stopping the cell stops the command."""
    folder.mkdir(exist_ok=True)
    with subprocess.Popen(
        [*paths.OWN_COMMAND, *words],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            for line in process.stdout or ():
                print(line, end="")
        except KeyboardInterrupt:
            process.terminate()
            process.wait()
            raise


def _display(formats: dict[str, str]) -> None:
    from IPython.display import publish_display_data

    publish_display_data(formats)
