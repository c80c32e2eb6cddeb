"""The package as a user gets it: in a clean environment, with no extra, far from this checkout."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest

from tests.conftest import program
from tests.studyweb.conftest import Terminal, wait_for
from tests.studyweb.people import join

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    """The source as git has it, and an environment's pip."""
    folder, git = tmp_path_factory.mktemp("install"), program(["git"], "git")
    for name in run(git, "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / "source" / name)
    for step in (["init"], ["add", "."], ["commit", "--message", "A copy"]):
        run(git, "-c", "user.name=Test", "-c", "user.email=test@example.org", *step, cwd=folder / "source")
    run(sys.executable, "-m", "venv", folder / "venv")
    return folder / "source", folder / "venv" / "bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_the_demo_and_analyzes_without_torch(installer, tmp_path, origin, dataset):
    source, programs = installer
    run(programs / "pip", "uninstall", "--yes", "paintjury")
    if origin == "wheel":
        run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    given = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{source.as_uri()}"
    run(programs / "pip", "install", "--no-compile", "--constraint", source / "requirements.txt", given)
    assert "torch" not in run(programs / "pip", "freeze")
    packages = next(programs.parent.glob("lib/*/site-packages"))
    ours = [
        f for name in ("studyweb", "analysis", "generation") for f in (source / name).rglob("*.*") if f.suffix != ".po"
    ]
    assert not [file for file in ours if not (packages / file.relative_to(source)).exists()]

    terminal = Terminal(tmp_path)
    terminal.program = [str(programs / "paintjury")]
    try:
        assert all(name in terminal.run("--help") for name in ("score", "doctor", "backup"))
        assert '".[metrics]"' in terminal.run("score", dataset, code=1)
        demo = terminal.start("demo", "--port", 0)
        link = demo.expect(r"Study: +(\S+)", 180)[1]
        wait_for(lambda: b"I agree" in urlopen(link).read(), 180, demo.output)
        assert urlopen(f"{join(link)}1/left.mp4").headers["Content-Type"] == "video/mp4"
        site = link.removesuffix("/s/demo/")
        for path in (
            "login/",
            "static/participation/trials.js",
            "static/report/report.css",
            "static/plotly/plotly.min.js",
        ):
            assert urlopen(f"{site}/{path}").status == 200
        terminal.environment["PAINTJURY_HOME"] = demo.expect(r"PAINTJURY_HOME=(\S+)")[1]
        terminal.run("study", "export", "simulated", "--out", "export")
        terminal.run("analyze", "export", "--out", "again")
        assert pd.read_csv(tmp_path / "again" / "pairs.csv")["total"].sum() > 100
        assert "no scores" in demo.output() and "Traceback" not in demo.output() and "Failed" not in demo.output()
    finally:
        terminal.stop()


def test_the_help_loads_no_heavy_library():
    script = "import sys, studyweb.commands.main; print({'django', 'pandas', 'av', 'torch', 'celery'} & {*sys.modules})"
    assert run(sys.executable, "-c", script) == "set()\n"
