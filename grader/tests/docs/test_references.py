"""What the pages name exists: commands, options, files and anchors. Nothing is run here."""

import re
import shlex

import click
import manual
import pytest

from cudalab import __version__
from cudalab.base.paths import ROOT
from cudalab.cli import cli
from cudalab.curriculum.labs import bundled_labs

INVOCATION = re.compile(r"(?:^|[\s/(])cudalab ([a-z][^&)]*)")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
OWN_PATH = re.compile(r"(?<![\w/~.-])(?:\./run-tests|(?:\.ci|benchmarks|common|emulator|grader|tests)/[\w/.-]*)")

every_page = pytest.mark.parametrize("page", manual.EVERY_PAGE, ids=str)


def resolve(words):
    """The command that the first words name, and the other words."""
    command = cli
    while isinstance(command, click.Group) and words:
        assert words[0] in command.commands, f"there is no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command):
    return {name for parameter in command.params for name in parameter.opts if name.startswith("--")}


def leaves(command=cli, name="cudalab"):
    if not isinstance(command, click.Group):
        return {name: command}
    return {
        key: leaf for word, part in command.commands.items() for key, leaf in leaves(part, f"{name} {word}").items()
    }


def invocations(lines):
    return [found[1].strip() for line in lines for found in INVOCATION.finditer(line)]


@every_page
def test_commands_in_blocks_parse(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _self, value, *_: value)  # the reader's files are not here
    for line in invocations(page.commands):
        command, words = resolve(shlex.split(line))
        command.make_context(line, words)


@every_page
def test_commands_have_the_options_shown(page):
    """This takes in synopses, and `run`, whose parser would pass a wrong option on to nvcc."""
    for line in invocations([*page.commands, *page.spans]):
        command, words = resolve(line.partition(" -- ")[0].split())
        assert set(OPTION.findall(" ".join(words))) <= options_of(command), line


@every_page
def test_options_that_stand_alone_exist(page):
    known = {"--help"}.union(options_of(cli), *map(options_of, leaves().values()))
    for script in ROOT / "grader" / "cudalab" / "plugin.py", *ROOT.glob("benchmarks/**/*.py"):
        known.update(OPTION.findall(script.read_text()))
    assert {found[0] for span in page.spans if (found := OPTION.match(span))} <= known


@pytest.mark.parametrize(("name", "command"), leaves().items(), ids=leaves())
def test_every_command_has_a_synopsis_with_all_of_its_options(name, command):
    (synopsis,) = re.findall(rf"^\| `{name}\b([^`]*)`", manual.page("docs/commands.md").text, re.M)
    assert set(OPTION.findall(synopsis)) == options_of(command)


@pytest.mark.parametrize("page", manual.MANUAL, ids=str)
def test_the_projects_files_that_are_named_exist(page):
    names = {name for line in [*page.commands, *page.spans] for name in OWN_PATH.findall(line)}
    assert [name for name in names if not (ROOT / name).exists()] == []


@every_page
def test_links_lead_somewhere(page):
    for link in page.links:
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            assert (target := page.path.parent / file if file else page.path).exists(), link
            assert not anchor or anchor in manual.Page(target).anchors, link


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((.*?)\)", "\n".join(manual.page("README.md").table("Page")))
    assert {f"docs/{file.name}" for file in ROOT.glob("docs/*.md")} <= set(listed)


def test_the_changelog_begins_with_this_release(cudalab):
    assert cudalab("--version").stdout == f"cudalab {__version__}\n"
    assert re.search(r"^## (.*)", manual.page("CHANGELOG.md").text, re.M)[1] == __version__


@pytest.mark.parametrize("lab", bundled_labs(), ids=lambda lab: lab.id)
def test_a_labs_readme_has_its_steps_and_points(lab):
    rows = [row.split("|")[1:3] for row in manual.Page(lab.folder / "README.md").table("Step")]
    assert [(step.strip(" `"), int(points)) for step, points in rows] == [(step.id, step.points) for step in lab.steps]
