"""What cron and systemd rely on."""

import configparser
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pipeline import support
from tests.pipeline.child import Child

MANUAL = (Path(__file__).parents[2] / "docs/operations.md").read_text(encoding="utf-8")


def events(text):
    return [json.loads(line) for line in text.splitlines()]


def example(name, connectome):
    """The manual's file of this name, with this workspace and this installation."""
    [text] = re.findall(rf"```\w*\n# [^\n]*{re.escape(name)}\n(.*?)```", MANUAL, re.DOTALL)
    text = text.replace("/home/lab/venv/bin", str(Path(sys.executable).parent))
    return text.replace("/home/lab/fly", str(connectome.workspace.root))


def test_the_log_tells_each_outcome(connectome, cli, tmp_path, monkeypatch):
    support.load(connectome)
    file, config = tmp_path / "log.jsonl", connectome.workspace.config

    def logged(*arguments):
        file.unlink(missing_ok=True)
        done = cli(connectome, "--log", file, *arguments)
        started, *middle, finished = lines = events(file.read_text())
        assert (started["event"], finished["event"]) == ("started", "finished")
        assert finished["code"] == done.code
        assert all({"time", "pid", "level"} <= line.keys() for line in lines)
        assert not done.code or (middle[-1]["level"] == "error" and done.err)
        assert "hunter2" not in file.read_text()
        return done.code, middle

    support.release(connectome, 1)
    code, middle = logged("refresh")
    assert code == 0 and middle[0]["message"] == "Reading neurons.csv"
    assert middle[-1]["summary"]["changes"]["Segment"]["added"] == 1
    assert logged("refresh", "--frobnicate")[0] == 2
    assert logged("status", "http://me:hunter2@127.0.0.1/a.csv?token=hunter2")[0] == 2
    assert logged("db", "info", "--json")[0] == 0

    config.write_text(config.read_text() + "\n[[recover]]\n")
    assert logged("refresh")[0] == 1
    (connectome.workspace.root / "connections.csv").write_text("pre,post,synapses\nA1,B1,1\n")
    assert logged("refresh")[0] == 4
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    assert logged("refresh")[0] == 3

    def broken(*_, **__):
        raise KeyError("hunter2")

    monkeypatch.setattr("bouton.pipeline.workspace.folder.Workspace.locked", broken)
    code, middle = logged("refresh")
    assert code == 1 and "Traceback" in middle[-1]["message"]
    assert events(cli(connectome, "--log", "-", "refresh").err)[-1]["code"] == 1


def test_a_signal_stops_it_cleanly(releases):
    connectome = releases.connectome
    for number, code in ((signal.SIGINT, 130), (signal.SIGTERM, 143)):
        releases.next()
        with Child(connectome, "--log", "-", "refresh", calls=5) as child:
            assert child.held()
            child.send(number)
            assert child.resume() == code
            *_, stopped, finished = events(child.output)
        assert number.name in stopped["message"] and finished["code"] == code
        assert not connectome.workspace.graph.rows("MATCH (m:Meta) RETURN m.writer")[0][0]
        releases.check_mended()


def test_a_bar_needs_a_terminal(capsys):
    from bouton.progress import track

    assert track([1], "Working").disable


def test_the_examples_for_cron_and_systemd(connectome, tmp_path):
    """Their commands run as a scheduler runs them: no terminal, and a bare environment."""
    support.load(connectome)
    bare = {key: value for key, value in os.environ.items() if key.startswith("NEO4J_")}
    bare |= {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}

    def scheduled(command):
        done = subprocess.run(
            command, env=bare, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0 and "\r" not in done.stderr, done.stderr
        return done

    support.release(connectome, 1)
    for line in example("crontab -e", connectome).splitlines():
        *when, command = line.split(maxsplit=5)
        assert all(re.fullmatch(r"\d+|\*", field) for field in when) and "%" not in command
        done = scheduled(["/bin/sh", "-c", command])
        assert done.stdout + done.stderr == "", "cron mails any output"
    assert events((connectome.workspace.root / "log.jsonl").read_text())[-1]["code"] == 0
    assert len(list(connectome.workspace.state.glob("backups/*.bouton"))) == 1

    support.release(connectome, 0)
    unit = configparser.ConfigParser()
    unit.read_string(example("bouton.service", connectome))
    done = scheduled(shlex.split(unit["Service"]["ExecStart"]))
    assert events(done.stderr)[-2]["summary"]["changes"]
    assert unit["Service"]["KillMode"] == "process"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(connectome, tmp_path):
    units = [tmp_path / f"bouton.{kind}" for kind in ("service", "timer")]
    for unit in units:
        unit.write_text(example(unit.name, connectome))
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0 and "bouton" not in done.stderr, done.stderr
