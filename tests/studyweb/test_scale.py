"""The site on real servers."""

import re
import shutil
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import mkdtemp
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, HTTPSHandler, build_opener, urlopen

import pandas as pd
import pytest

from benchmarks.servers import PostgreSQL, Redis, SeaweedFS, free_port
from metrics import Scorer
from tests.conftest import program
from tests.makers import METHODS, configure, make_dataset, snapshot
from tests.studyweb.conftest import wait_for
from tests.studyweb.people import join, vote
from tests.test_install import ROOT

pytestmark = pytest.mark.slow
STUDY = f'slug = "first"\ntitle = "Été"\nkind = "pairwise"\ndataset = "pictures"\nmethods = {[*METHODS, "truth"]}\n'
STUDY += "trials = 6\nseconds = 1\npractice = 0\n"


def create_study(terminal, dataset, *options):
    (terminal.folder / "study.toml").write_text(STUDY)
    terminal.run("import", dataset, *(options or ["--no-score"]))
    terminal.run("study", "create", "study.toml")


def serve(terminal, *options, port=0):
    server = terminal.start("serve", "--port", port, *options)
    server.login = server.expect(r"Dashboard: (\S+)")[1]
    server.address = server.login.partition("/login")[0]
    server.link = f"{server.address}/s/first/"
    return server


def until_open(server, **options):
    wait_for(lambda: b"I agree" in urlopen(server.link, **options).read(), 120, server.output)


def exported(terminal, name="export"):
    terminal.run("study", "export", "first", "--out", name)
    return {file.name: digest for file, digest in snapshot(terminal.folder / name).items() if file.name[0] != "."}


def test_the_main_job_with_two_workers_and_no_shared_disk(started, machine, tmp_path, quick_protocol):
    servers = [started(kind) for kind in (PostgreSQL, Redis, SeaweedFS)]
    web, laptop, *others = (machine(name, *servers) for name in ("web", "laptop", "one", "two"))
    workers = [each.start("worker") for each in others]  # all three migrate an empty database at once
    server = serve(web, "--no-worker")
    dataset = make_dataset(tmp_path / "pictures", [f"p{number}" for number in range(8)])
    configure(dataset, "blur", generator="deblur", frames=3, size=96)
    wait_for(lambda: laptop.run("doctor").count(" on CPU") == 4, 120)
    create_study(laptop, dataset, "--protocol", quick_protocol)
    until_open(server)
    own = join(server.link)
    assert urlopen(f"{own}1/left.mp4").read()[4:8] == b"ftyp" and all(vote(own, n)["saved"] for n in (1, 2, 3))
    wait_for(lambda: re.search(r"^Jobs: (\d+) of \1 done$", laptop.run("jobs")), 300, lambda: laptop.run("jobs"))
    assert all("Done in" in worker.output() and "Traceback" not in worker.output() for worker in workers)
    assert "queued" in laptop.run("import", dataset) and "Generate" not in laptop.run("jobs")

    laptop.run("generate", dataset, "blur")
    wait_for(lambda: re.search(r"^Jobs: (\d+) of \1 done$", laptop.run("jobs")), 300)
    exported(laptop)
    judged = pd.read_csv(laptop.folder / "export" / "judged_scores.csv")
    both = judged.merge(Scorer(quick_protocol).score(dataset).per_painting, on=["method", "painting", "metric"])
    assert len(both) == len(judged) > 10 and [*both["value_x"]] == pytest.approx([*both["value_y"]], abs=1e-5)
    researcher = build_opener(HTTPCookieProcessor(CookieJar()))
    researcher.open(server.login)
    report = f"{server.address}/dashboard/studies/first/report/"
    wait_for(lambda: b"Win rates" in researcher.open(report).read())
    assert not [file for each in (web, laptop, *others) for file in (each.folder / "home" / "files").iterdir()]

    servers[1].kill()
    assert vote(own, 4)["saved"] and b"newer responses" in researcher.open(report, timeout=20).read()
    assert re.search(r"Broker +FAULT", laptop.run("doctor", code=1))
    servers[1].start()
    wait_for(lambda: b"4 votes, 1 participant" in researcher.open(report).read(), 120, workers[0].output)
    servers[0].kill()
    with pytest.raises(HTTPError, match="503"):
        vote(own, 5)
    assert "database can't be reached" in laptop.run("jobs", code=1)
    servers[0].start()
    assert vote(own, 5)["saved"] and "Traceback" not in server.output()


def test_a_live_site_moves_to_postgresql_and_back_with_identical_exports(started, machine, dataset, quick_protocol):
    first, third = machine("first"), machine("third")
    second = machine("second", started(PostgreSQL), started(SeaweedFS))
    create_study(first, dataset, "--protocol", quick_protocol)
    first.run("study", "invite", "first", "An expert")
    server = serve(first)
    server.expect("All have ended", 180)
    people, voted = [join(server.link) for _ in range(4)], threading.Event()

    def take_part(own):
        for position, choice in enumerate(["left", "tie", "right", "left", "left"], 1):
            vote(own, position, choice)
            voted.set()

    with ThreadPoolExecutor() as pool:
        voting = [pool.submit(take_part, own) for own in people]
        voted.wait()
        first.run("backup", "during.zip")
    assert not any(each.exception() for each in voting)
    assert "exists" in first.run("backup", "during.zip", code=1)
    first.run("backup", backup := first.folder / "after.zip")
    assert backup.stat().st_mode & 0o077 == 0 and "not empty" in first.run("restore", backup, code=1)
    (cut := first.folder / "cut.zip").write_bytes(backup.read_bytes()[:-2000])
    assert "not a whole backup" in second.run("restore", cut, code=1)

    second.run("restore", backup)
    second.run("backup", "moved.zip")
    third.run("restore", second.folder / "moved.zip")
    assert exported(first) == exported(second) == exported(third) and "agreement.csv" in exported(first)
    (early := machine("early")).run("restore", first.folder / "during.zip")
    exported(early)
    some, every = ((each.folder / "export" / "votes.csv").read_text() for each in (early, first))
    assert every.startswith(some) and some.count("\n") > 1

    moved = serve(second, "--no-worker")
    own = people[0].replace(server.address, moved.address)
    assert urlopen(f"{own}6/left.mp4").read() == urlopen(f"{people[0]}6/left.mp4").read()
    assert vote(own, 6)["saved"] and vote(join(moved.link), 1)["saved"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_acknowledged_vote_survives_kills(started, database):
    for kind in (Redis, PostgreSQL):
        program([kind.find() or kind.program], kind.package)
    options = ["--votes", "3000", "--trials", "30", "--kills", "5", *["--postgresql"] * (database == "postgresql")]
    result = subprocess.run([sys.executable, "-m", "benchmarks.durability", *options], capture_output=True, text=True)
    assert result.returncode == 0 and "stored exactly once: 3,000" in result.stdout, result.stdout + result.stderr


@pytest.fixture
def small_disk():
    folder = Path(mkdtemp())  # PostgreSQL's user can't enter pytest's folders
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder], capture_output=True).returncode:
        folder.rmdir()
        pytest.skip("needs root, to mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)
    folder.rmdir()


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_full_disk_is_named_and_never_acknowledged(small_disk, started, machine, dataset, database):
    servers = [started(PostgreSQL, small_disk)] * (database == "postgresql")
    terminal = machine("site", *servers, PAINTJURY_HOME=str(small_disk / "home"))
    create_study(terminal, dataset)
    until_open(server := serve(terminal))
    own, acknowledged = join(server.link), 0
    with pytest.raises(OSError, match="No space"), (small_disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    with pytest.raises(HTTPError) as refused:
        for _ in range(2000):  # until the room that the database had set aside is gone
            join(server.link)
    assert "X-Study" not in refused.value.headers and refused.value.code in (503, 507)
    assert "The disk is full" in server.output() or servers  # PostgreSQL may stop altogether
    try:
        for position in range(1, 4):
            acknowledged += vote(own, position)["saved"]
    except HTTPError as error:
        assert error.code in (503, 507) and (b"disk is full" in error.read() or servers)
    (small_disk / "filler").unlink()
    for each in servers:
        each.start()
    exported(terminal)
    assert len(pd.read_csv(terminal.folder / "export" / "votes.csv")) >= acknowledged
    assert vote(own, acknowledged + 1)["saved"]


def test_https_through_the_caddyfile(machine, dataset):
    caddy, port, secure = program(["caddy"], "caddy"), free_port(), free_port()
    terminal = machine("site", PAINTJURY_URL=f"https://localhost:{secure}")
    create_study(terminal, dataset)
    server = serve(terminal, port=port)
    local = f"{{\n\tadmin off\n\tskip_install_trust\n\tdefault_bind 127.0.0.1\n\thttp_port {free_port()}\n"
    (terminal.folder / "Caddyfile").write_text((ROOT / "Caddyfile").read_text().replace("{\n", local, 1))
    terminal.program, ours = [caddy], terminal.program
    terminal.environment |= {"DOMAIN": f"localhost:{secure}", "SITE": f"127.0.0.1:{port}"}
    terminal.environment |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(terminal.folder))
    proxy = terminal.start("run", "--config", "Caddyfile")
    proxy.expect("certificate obtained successfully")
    time.sleep(1)
    context = ssl.create_default_context(cafile=next(terminal.folder.rglob("root.crt")))
    until_open(server, context=context)
    assert vote(join(server.link, context=context), 1, context=context)["saved"]
    researcher = build_opener(HTTPSHandler(context=context), HTTPCookieProcessor(cookies := CookieJar()))
    page = researcher.open(server.login)
    assert b"Set up your account" in page.read() and "Strict-Transport-Security" in page.headers
    assert all(cookie.secure for cookie in cookies) and urlopen(f"http://127.0.0.1:{port}/healthz").status == 200
    assert urlopen(f"http://127.0.0.1:{port}/s/first/", context=context).url == server.link
    terminal.program = ours
    assert "passes Django's deploy check" in terminal.run("doctor")


def test_weights_travel_to_a_machine_with_no_network(machine, hub_weights, dataset):
    online = machine("online")
    (online.folder / "mine.toml").write_text('base = "hub"\n[clip]\npath = "nowhere"')
    assert "nowhere" in online.run("weights", "mine.toml", "--out", "weights", code=1)
    cluster = machine("cluster", HF_HUB_OFFLINE="1", HF_HOME="none", HF_HUB_CACHE="none")
    score = ["score", dataset, "--protocol", "hub", "--metrics", "final_dinov2"]
    assert "could not be downloaded" in cluster.run(*score, code=1)
    cluster.environment["PAINTJURY_WEIGHTS"] = str(shutil.move(online.folder / "weights", cluster.folder))
    assert cluster.run(*score).partition("Wrote")[0] == online.run(*score).partition("Wrote")[0]
