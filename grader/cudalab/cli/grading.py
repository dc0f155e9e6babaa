"""The commands that grade a class."""

import sys
from pathlib import Path

import click

from cudalab.cli import options

_FOLDER = click.Path(file_okay=False, path_type=Path)
_lab_names = click.option(
    "--lab", "lab_names", multiple=True, metavar="LAB", shell_complete=options.complete_lab, help="May be repeated."
)


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@_lab_names
@click.option("--out", required=True, type=_FOLDER, metavar="OUT", help="The folder for records and reports.")
@options.backend
@click.option("--course", "course_path", type=click.Path(exists=True, path_type=Path), help="A course.toml elsewhere.")
@click.option("--seed", type=click.IntRange(min=0), help="In place of a secret one, on the first run.")
@click.option("--jobs", type=click.IntRange(min=1), help="Checks at once or, with --slurm, jobs at once.")
@click.option("--slurm", is_flag=True, help="Grade on a cluster, as a job array.")
@click.option("--partition", metavar="NAME", help="With --slurm: the partition.")
@click.option("--gpu", metavar="TYPE", help="With --slurm: give each job a card of this type, or `any`.")
@click.option("--sbatch", multiple=True, metavar="KEY=VALUE", help="With --slurm: another option, such as account=lab.")
def grade(
    submissions: Path,
    lab_names: tuple[str, ...],
    out: Path,
    backend: str,
    course_path: Path | None,
    seed: int | None,
    jobs: int | None,
    slurm: bool,
    partition: str | None,
    gpu: str | None,
    sbatch: tuple[str, ...],
) -> None:
    """Grade a class, from a folder or a platform's zip. Run it again to resume, or to grade what has changed."""
    from cudalab.classroom import grade as grading
    from cudalab.classroom.store import Store
    from cudalab.classroom.summary import progress_line, summary
    from cudalab.curriculum.course import find_course, load_course
    from cudalab.curriculum.labs import find_lab

    store = Store(out.absolute())
    course = load_course(course_path) if course_path else find_course() or store.course()
    if not lab_names and not course:
        raise click.UsageError("name a lab with --lab, or run this in a folder that has a course.toml")
    named = [course.lab(name) if course else find_lab(name) for name in lab_names]
    labs = list({lab.id: lab for lab in named or (course.labs if course else [])}.values())
    runner: grading.Runner = grading.ThisMachine(jobs)
    if slurm:
        from cudalab.classroom.slurm import Cluster

        extras = dict(option.lstrip("-").partition("=")[::2] for option in sbatch)
        runner = Cluster(store.folder / "slurm", jobs or Cluster.jobs, partition, gpu, extras)
    elif partition or gpu or sbatch:
        raise click.UsageError("--partition, --gpu and --sbatch need --slurm")
    with progress_line() as show:
        tally = grading.grade(grading.Request(submissions, labs, course, backend, seed), store, runner, show)
    text, errors = summary(store, tally, out)
    click.echo(text)
    sys.exit(options.ERROR_STATUS if errors else 0)


@click.command()
@click.argument("student")
@click.option("--out", default=".", type=_FOLDER, metavar="OUT", help="The folder that `grade` wrote, if not this one.")
@_lab_names
@click.option("--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Grade this file instead.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and save nothing.")
def regrade(student: str, out: Path, lab_names: tuple[str, ...], file: Path | None, dry_run: bool) -> None:
    """Check a student's stored answers again, with the class's seed, and show what changed."""
    from cudalab.classroom.regrade import regrade as replay
    from cudalab.classroom.store import Store
    from cudalab.classroom.summary import describe_change

    changes = replay(Store(out.absolute()), student, lab_names, file, save=not dry_run)
    click.echo("\n\n".join(map(describe_change, changes)))
    sys.exit(options.ERROR_STATUS if any(change.after.status == "error" for change in changes) else 0)
