"""The `chambers` command. Each command imports what it needs, so that none pays for another."""

import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from bpl_kernel.course.errors import CourseError

app = typer.Typer(
    help="Notebooks that teach the probability in machine-learning papers by running it in BPL.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ChamberName = Annotated[
    str, typer.Argument(metavar="CHAMBER", help="A folder, or a shipped name: 08_chance.")
]
ChamberOrCourse = Annotated[
    str, typer.Argument(metavar="CHAMBER|COURSE", help="A chamber, or a folder with a course.toml.")
]
Service = Annotated[str, typer.Option(help="The hand-in service's address.")]
Token = Annotated[str, typer.Option(help="Your token; it is remembered for this service.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]
Out = Annotated[Path, typer.Option(help="The folder to write into.")]
RosterFile = Annotated[Path | None, typer.Option(help="A CSV file of the class, with an ID column.")]
Unconfined = Annotated[
    bool, typer.Option("--allow-unconfined", help="Go on where students' code cannot be fully confined.")
]


def _version(wanted: bool) -> None:
    if wanted:
        print(f"chambers {version('bpl-chambers')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def start(
    context: typer.Context,
    folder: Annotated[str, typer.Argument(metavar="[DIR]")] = "my-chambers",
    lab: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
) -> None:
    """Build student copies in DIR, never over existing work, and open JupyterLab.

    Other options, such as --no-browser and --port=9000, go to JupyterLab.
    """
    from urllib.parse import quote

    from bpl_kernel.course.student.start import prepare

    extra = list(context.args)
    if folder.startswith("-"):
        folder, extra = "my-chambers", [folder, *extra]
    contents = prepare(Path(folder).resolve(), print)
    if lab:
        root = ["--allow-root"] if os.geteuid() == 0 else []
        places = [
            f"--ServerApp.root_dir={contents.parent}",
            f"--LabApp.default_url=/lab/tree/{quote(contents.name)}",
        ]
        sys.stdout.flush()
        os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *places, *root, *extra])


@app.command()
def run(file: Annotated[str, typer.Argument(help="A BPL file, or - for standard input.")]) -> None:
    """Run a BPL file, printing as `bpl FILE` does."""
    from bpl_kernel.interpreter.errors import BplError
    from bpl_kernel.interpreter.library import Library
    from bpl_kernel.interpreter.workspace import Workspace
    from bpl_kernel.tabular.text import decode

    try:
        source = decode(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    except OSError as error:
        raise CourseError(f"cannot read {file}: {error.strerror}") from None
    try:
        Workspace(Library(Path.cwd())).run_file(source.replace("\r\n", "\n"), sys.stdout, file)
    except BplError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from None


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Scaffold a working chamber, with an exercise of each kind and a lab of its own."""
    from bpl_kernel.course.chamber.scaffold import scaffold

    notebook = scaffold(folder)
    print(f"Open {notebook} in JupyterLab and edit it. Then run: chambers verify {folder}")


@app.command()
def verify(
    chamber: ChamberOrCourse,
    run: Annotated[bool, typer.Option(help="Also run every notebook in the kernel.")] = True,
) -> None:
    """Prove that a chamber, or each chamber of a course, is fit to release."""
    from bpl_kernel.course.chamber import verify
    from bpl_kernel.course.chamber.manifest import Chamber, open_chamber
    from bpl_kernel.course.gradebook.course import course_file, read_course, timetable
    from bpl_kernel.course.notes import counted

    def prove(opened: Chamber) -> None:
        checks = verify.verify(opened, print, run)
        print(f"{checks.title} is fit to release: {counted(checks.points, 'point')}.")

    if (file := course_file(chamber)) is None:
        return prove(open_chamber(chamber))
    course, faults = read_course(file), []
    for listing, line in zip(course.listings, timetable(course), strict=True):
        print(line, flush=True)
        try:
            prove(listing.chamber)
        except CourseError as error:
            faults.append(f"{listing.chamber.name} is not fit to release:\n{error}")
        print()
    if faults:
        raise CourseError("\n".join(faults))
    print(f"The course {course.title} is fit to release.")
    return None


@app.command()
def build(
    chamber: ChamberName,
    out: Out,
    solved: Annotated[bool, typer.Option("--solved", help="Fill every answer cell with its model.")] = False,
    student: Annotated[str, typer.Option(help="Choose the variants for this student ID.")] = "",
    roster: Annotated[
        Path | None, typer.Option(help="Build a subfolder for each student in this CSV.")
    ] = None,
) -> None:
    """Write the student copy straight into a folder."""
    from bpl_kernel.course.chamber import build
    from bpl_kernel.course.chamber.compile import compile_chamber
    from bpl_kernel.course.chamber.manifest import open_chamber
    from bpl_kernel.course.gradebook.people import file_name
    from bpl_kernel.course.gradebook.roster import read_roster
    from bpl_kernel.course.notes import some

    opened = open_chamber(chamber)
    checks = compile_chamber(opened)
    copies = {out / file_name(p.id): p.id for p in read_roster(roster).people} if roster else {out: student}
    for folder, identity in copies.items():
        built = build.build(opened, checks, folder, identity, solved)
        print(f"{folder}: {len(built.written)} files written")
        for name in built.kept:
            print(f"  {name} has been worked on, and was left as it is")
        for name in built.removed:
            print(f"  {name} is no longer in the release, and was removed")
        if built.others:
            print(f"  Warning: not part of the release, so remove before giving it out: {some(built.others)}")


@app.command()
def site(
    chambers: Annotated[list[str], typer.Argument(metavar="CHAMBER...", help="Chambers, or a course.")],
    out: Out,
) -> None:
    """Write chambers, or a course's open ones, as a static web site with no answers in it."""
    from bpl_kernel.site.writing import write_site

    write_site(chambers, out, print)


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Notebooks or folders.")],
) -> None:
    """Show your own marks on the visible checks."""
    from bpl_kernel.course.student import check

    if not check.check(paths, print):
        raise typer.Exit(1)


def _say(markdown: str) -> None:
    from bpl_kernel.exercises.markup import unquoted

    print(unquoted(markdown).replace("**", ""), flush=True)


@app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path(),
    service: Service = "",
    token: Token = "",
) -> None:
    """Bring each open chamber of your course into DIR, with any corrections, and keep your work."""
    from bpl_kernel.course.student import fetch

    if not fetch.fetch(folder, _say, service, token).is_whole:
        raise typer.Exit(1)


@app.command()
def submit(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path(),
    service: Service = "",
    token: Token = "",
) -> None:
    """Pack your saved work, and hand it in if there is a service."""
    from bpl_kernel.course.student import submit

    if not submit.submit(folder, _say, service=service, token=token):
        raise typer.Exit(1)


@app.command()
def grade(
    chamber: ChamberName,
    submissions: Annotated[
        Path, typer.Argument(help="A folder with a subfolder a student, or an LMS download.")
    ],
    out: Out,
    roster: RosterFile = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes to use; all cores by default.")] = None,
    show_answers: Annotated[
        bool, typer.Option("--show-answers", help="Put model answers in feedback.")
    ] = False,
    allow_unconfined: Unconfined = False,
) -> None:
    """Mark a class: grades.csv, a feedback page for each student, and a class report."""
    from bpl_kernel.course.batch import grade
    from bpl_kernel.course.chamber.manifest import open_chamber
    from bpl_kernel.course.gradebook.jobs import require_confinement

    require_confinement(allow_unconfined)
    for line in grade(open_chamber(chamber), submissions, out, roster, jobs, show_answers):
        print(line)


@app.command()
def mark(
    marks: Annotated[Path, typer.Argument(help="The folder that `grade` wrote.")], port: Port = 0
) -> None:
    """Mark the answers that need a person, in your browser."""
    from bpl_kernel.course.service.app import mark

    mark(marks, port)


@app.command()
def export(
    target: Annotated[str, typer.Argument(help="canvas, moodle or gradescope.")],
    source: Annotated[
        str,
        typer.Argument(help="The folder that `grade` wrote, or a grades.csv; for gradescope, the chamber."),
    ],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    sheet: Annotated[
        Path | None, typer.Option(help="The gradebook or worksheet that you downloaded.")
    ] = None,
    column: Annotated[str, typer.Option(help="The heading of the column to fill in.")] = "",
) -> None:
    """Fill in a Canvas gradebook or a Moodle worksheet, or build a Gradescope autograder."""
    from bpl_kernel.course.lms import Export, export

    for line in export(target, Export(source, out, sheet, column)):
        print(line)


@app.command()
def serve(
    chamber: ChamberOrCourse,
    data: Annotated[Path, typer.Option(help="The folder for the database and tokens.")] = Path("hand-in"),
    roster: RosterFile = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8642,
    hub: Annotated[bool, typer.Option("--hub", help="Run as a JupyterHub service.")] = False,
    reissue: Annotated[str, typer.Option(help="Replace this person's token, or the instructor's.")] = "",
    allow_unconfined: Unconfined = False,
) -> None:
    """Run the hand-in service, for one chamber or a whole course."""
    from bpl_kernel.course.gradebook.jobs import require_confinement
    from bpl_kernel.course.service.app import Options, serve

    require_confinement(allow_unconfined)
    serve(chamber, Options(data, roster, host, port, hub, reissue))


@app.command()
def install(
    prefix: Annotated[Path | None, typer.Option(help="The other environment; by default, this user.")] = None,
) -> None:
    """Register the kernel and the editor extension for a Jupyter in another environment."""
    from bpl_kernel.course.chamber import kernelspec

    print(f"Registered in {kernelspec.install(prefix)}")


def main() -> None:
    # Glyphs must print under any locale.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except CourseError as error:
        sys.exit(f"chambers: {error}")
    except OSError as error:
        sys.exit(f"chambers: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
