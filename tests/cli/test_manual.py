"""The manual: its commands run and print what it shows, its options exist, and its links hold when installed."""

import contextlib
import importlib.util
import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT
from manual import broken_links, code_of, steps_of

GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
END_OF_STEP = "step ended with"

# Stands for hnstune. It keeps searches short, and a busy machine from making a winner slow.
WRAPPER = f"""#!/bin/sh
case "$1" in
  tune) set -- "$@" --max-trials 3 ;;
  verify) set -- "$@" --tolerance 1000 ;;
esac
exec "{BUILD}/hnstune" "$@"
"""
SMALLER = {
    r"tune (\S+/saxpy.json|transpose.json|--kernel hns-add)(?!.*--size)": r"tune \1 --size 200",
    r"--size 20000000": "--size 200",
    r"--size 10000 --size 300000 --size 10000000": "--size 200 --size 400",
    r"--size 256\.\.16777216": "--size 256..1024",
    r"--budget 10": "--budget 2",
}

# The output of these depends on the device and its timings. That of any other step must be as shown.
TIMED = re.compile(r"hnstune (probe|tune|best|bench|trials|verify|export|capture)|&& \./app|tune(_kernel)?\(")
DEVICE = r"NVIDIA H\d+( 80GB HBM3)?|pthread-haswell-AMD EPYC"
MASKS = {
    r"(?<=configs/)[\w-]+": "DEVICE",
    r"\d+(\.\d+)?(e[+-]\d+)?( ?[num]?s\b)?": "#",
    r" \(a tie with another\)| +Warning$": "",
    r"One configuration keeps": "# configurations keep",
}
# The first cells of the lines that are compared whole: headings of tables, and what was checked.
SAME_EVERYWHERE = ("Kernel", "Size", "checked", "match")
# Another device or another run may print none of these.
VERDICTS = re.compile(
    r"  (noisy:|drift:|low share:|noise) |  L\d cache| +int64 |  (Measure|Load|Move|Make|Give|Time) "
    r"|With its data resident|Counting transfers|Settings from"
)


def stable_part(line, device):
    """Of a row or a labelled figure, the first cell. Of headings and sentences, the words."""
    for pattern, mask in {f"{re.escape(device)}|{DEVICE}": "DEVICE", **MASKS}.items():
        line = re.sub(pattern, mask, line)
    cells = re.split(r"  +", line.strip())
    return " | ".join(cells) if cells[0] in SAME_EVERYWHERE else cells[0]


def assert_prints_what_is_shown(step, printed, device):
    if TIMED.search(step.code):
        found = {stable_part(line, device) for line in printed.splitlines() if line}
        shown = [line for line in step.shown if line not in ("", "...") and not VERDICTS.match(line)]
        missing = [line for line in shown if stable_part(line, device) not in found]
        assert not missing, f"{step.code}\n{printed}"
    else:
        rate = re.compile(r"(?<=^Ran on the host: )[\d.]+ (\w )?(\w+/s), [\d.]+")
        lines = [[rate.sub(r"\2", line) for line in text] for text in (printed.splitlines(), step.shown)]
        assert lines[0] == lines[1], step.code


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def script_of(steps):
    """One shell or interpreter runs them all, since later steps use the folder and the variables of earlier ones."""
    if steps[0].language == "python":
        return [sys.executable, "-c", "".join(f"{step.code}print('{END_OF_STEP} 0')\n" for step in steps)]
    script = "".join(f'{step.code}\nstatus=$?; echo "{END_OF_STEP} $status"; (exit $status)\n' for step in steps)
    for pattern, smaller in {**SMALLER, "8080": free_port()}.items():
        script = re.sub(pattern, smaller, script)
    return ["bash", "-c", script]


def run(reader, *command):
    """Returns both streams as a terminal would show them, and ends a server that the command has left."""
    log = reader.folder / "terminal.log"
    with log.open("w") as terminal:
        streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
        process = subprocess.Popen(command, cwd=reader.folder, env=reader.env, start_new_session=True, **streams)
    try:
        assert process.wait(600) == 0, log.read_text()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return log.read_text()


def skip_without_tools(reader, steps):
    code = "\n".join(step.code for step in steps)
    for program in re.findall(r"\b(cc|curl|ffmpeg) ", code):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if "pyopencl" in code and not importlib.util.find_spec("pyopencl"):
        pytest.skip("PyOpenCL is not installed")
    if "-lOpenCL" in code:
        header = reader.write("header.c", "#include <stdio.h>\n#include <CL/cl.h>\n")
        if subprocess.run(["cc", "-fsyntax-only", header], capture_output=True).returncode:
            pytest.skip("the headers of C and OpenCL are not installed")


@pytest.fixture()
def reader(tuned):
    """A folder like a built clone, and a database with ceilings but no results."""
    for table in ("winners", "trials", "questions", "runs"):
        tuned.sql(f"DELETE FROM {table}")
    shutil.copytree(ROOT / "examples", tuned.folder / "examples")
    (tuned.folder / "build").mkdir()
    tuned.write("build/hnstune", WRAPPER).chmod(0o755)
    tuned.env.update(PATH=f"{tuned.folder}/build:{tuned.env['PATH']}", no_proxy="127.0.0.1")
    tuned.env.update(
        HNSTUNE_PROGRAM=str(BUILD / "hnstune"), PYTHONPATH=os.pathsep.join([str(ROOT / "python"), *sys.path])
    )
    return tuned


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_commands_print_what_the_guide_shows(reader, page):
    assert steps_of(page), "a guide shows a command"
    device = reader.json("probe", "--brief")["devices"][0]["name"]
    for _, group in itertools.groupby(steps_of(page), lambda step: step.language):
        steps = list(group)
        skip_without_tools(reader, steps)
        results = re.findall(rf"(.*?){END_OF_STEP} (\d+)\n", run(reader, *script_of(steps)), re.DOTALL)
        following = [step.code for step in steps[1:]] + [""]
        for step, (printed, status), next_code in zip(steps, results, following, strict=True):
            assert status == "0" or next_code == "echo $?", f"{step.code}\n{printed}"
            assert_prints_what_is_shown(step, printed, device)


@pytest.mark.parametrize(
    ("arguments", "kernel"), [((), "saxpy"), (("--kernel", "hns-add", "--size", "200"), "hns-add")]
)
def test_quickstart_tunes_the_first_example_or_what_it_is_given(reader, arguments, kernel):
    (reader.folder / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/quickstart.sh", reader.folder / "scripts")
    for done_already in ("scripts/install-packages.sh", "build/cmake"):
        reader.write(done_already, "#!/bin/sh\n").chmod(0o755)
    spec = reader.folder / "examples/first/saxpy.json"
    spec.write_text(spec.read_text().replace("4000000", "200"))
    assert "Next:" in run(reader, "scripts/quickstart.sh", *arguments)
    (exported,) = reader.folder.glob("configs/*.json")
    assert set(re.findall(r'"kernel": ?"([\w-]+)"', exported.read_text())) == {kernel}


def man_page_commands():
    """The line after each .TP of the section COMMANDS, without its markup."""
    section = (ROOT / "packaging/hnstune.1").read_text().split(".SH COMMANDS")[1].split(".SH")[0]
    for line in re.findall(r"^\.TP\n\.\w+ (.*)", section, re.MULTILINE):
        plain = re.sub(r'\\f.|\\|"', "", line)
        yield from (f"hnstune {command.strip()}" for command in plain.split(" , "))


def test_every_command_and_option_that_is_named_exists(hnstune):
    overview = hnstune.run("--help").stdout
    commands = re.findall(r"\w+", " ".join(re.findall(r"^  (\w+(?:, \w+)?)", overview, re.MULTILINE)))
    option = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")
    options = {name: set(option.findall(overview + hnstune.run(name, "--help").stdout)) for name in commands}

    lines = [*man_page_commands(), *(ROOT / "scripts/quickstart.sh").read_text().splitlines()]
    lines += [line for page in PAGES for line in code_of(page)]
    # The table of commands names them without the program.
    lines += [f"hnstune {line}" for line in code_of(ROOT / "docs/commands.md") if line.split()[0] in commands]
    call = re.compile(
        r"(?:^|[$&|] |[(/]|^ +)hnstune (?:-[qv] |--json )*([a-z|]+)\b(?![.:])(.*?)(?= -- | [#&]| \| [a-z]+ -|$)"
    )
    calls = [(name, rest) for line in lines for names, rest in call.findall(line) for name in names.split("|")]
    assert {name for name, _ in calls} | {"search"} == set(commands)
    assert not [(name, word) for name, rest in calls for word in option.findall(rest) if word not in options[name]]


def named_paths(pages, *folders):
    pattern = re.compile(rf"(?<![\w/.-])(?:{'|'.join(folders)})/[\w/.-]*[\w/]")
    paths = {path for page in pages for line in code_of(page) for path in pattern.findall(line)}
    assert paths
    return paths


def test_links_and_named_paths_hold_in_the_checkout():
    assert not [link for page in PAGES for link in broken_links(page, ROOT)]
    paths = named_paths(PAGES, "scripts", "examples", "tests", "docs", "kernels", "core", "tuner", "db", "cli")
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_index_leads_to_every_page():
    linked = re.findall(r"\]\((.+?)\)", (ROOT / "docs/README.md").read_text())
    assert {ROOT / "docs" / link for link in [*linked, "README.md"]} == set(ROOT.glob("docs/**/*.md"))


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="no build tree to install from")
def test_links_and_named_paths_hold_in_the_installed_copy(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True, capture_output=True)
    manual = tmp_path.resolve() / "share/doc/hnstune"
    pages = sorted(manual.glob("**/*.md"))
    assert {page.relative_to(manual) for page in pages} == {page.relative_to(ROOT) for page in PAGES}
    assert not [link for page in pages for link in broken_links(page, manual)]
    assert not [path for path in named_paths(pages, "share") if not (tmp_path / path).exists()]
    assert not [path for path in named_paths(pages, "examples") if not (manual / path).exists()]
    scripts = [path.replace("scripts", "share/hnstune") for path in named_paths(pages, "scripts/slurm")]
    assert not [path for path in scripts if not os.access(tmp_path / path, os.X_OK)]
