import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.pipeline import support
from tests.support import weights

DOCKER = Path(__file__).parents[1] / "docker"


def works(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


@pytest.fixture
def compose():
    programs = [
        each for each in (["docker", "compose"], ["docker-compose"]) if works(*each, "version")
    ]
    if not programs:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Docker Compose")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NEO4J_", "BOUTON_"))}
    project = ["--project-name", f"bouton-test-{secrets.token_hex(4)}", "--env-file", os.devnull]

    def run(*arguments, **variables):
        command = [*programs[0], *project, "--file", DOCKER / "compose.yaml", *arguments]
        return subprocess.run(command, env=inherited | variables, capture_output=True, text=True)

    return run


def test_the_compose_file_is_private_and_has_no_password(compose, tmp_path):
    refused = compose("config", BOUTON_WORKSPACE=str(tmp_path))
    assert refused.returncode and "NEO4J_PASSWORD" in refused.stderr
    given = {"BOUTON_WORKSPACE": str(tmp_path), "NEO4J_PASSWORD": "made-up-for-this"}
    done = compose("config", "--format", "json", **given)
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    assert services.keys() == {"neo4j", "refresh"}
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 2
    assert services["neo4j"]["environment"]["NEO4J_AUTH"] == "neo4j/made-up-for-this"
    build = services["refresh"]["build"]
    assert Path(build["context"], build["dockerfile"]).is_file()


def test_its_settings_are_ones_that_neo4j_knows(compose, connectome, tmp_path):
    """One that it does not know stops the start."""
    given = {"BOUTON_WORKSPACE": str(tmp_path), "NEO4J_PASSWORD": "made-up-for-this"}
    services = json.loads(compose("config", "--format", "json", **given).stdout)["services"]
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_")
        for name in services["neo4j"]["environment"].keys() - {"NEO4J_AUTH"}
    }
    assert settings and settings <= set(connectome.query("SHOW SETTINGS YIELD name")["name"])


@pytest.mark.skipif(sys.platform != "linux", reason="the image's `date` is GNU's")
def test_the_daily_loop_refreshes_and_sleeps_until_its_time(connectome, tmp_path):
    support.load(connectome)
    pairs = support.release(connectome, 1)
    (tmp_path / "sleep").write_text('#!/bin/sh\necho $(($(date +%s) + $1)); kill -TERM "$PPID"\n')
    (tmp_path / "sleep").chmod(0o755)
    path = f"{tmp_path}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        [DOCKER / "refresh-daily"],
        cwd=connectome.workspace.root,
        env=os.environ | {"PATH": path, "BOUTON_REFRESH_AT": "03:20", "TZ": "Asia/Tokyo"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 143 and json.loads(done.stderr.splitlines()[-1])["code"] == 0
    assert weights(connectome) == pairs
    waking = int(done.stdout)
    assert time.gmtime(waking)[3:5] == (3, 20) and waking - time.time() <= 86400


def test_the_images_build_and_run(compose, tmp_path):
    if not works("docker", "info"):
        pytest.skip("needs a Docker engine")
    edges = tmp_path / "edges.csv"
    edges.write_text("pre,post,weight\nA,B,3\n")
    given = {
        "BOUTON_WORKSPACE": str(tmp_path),
        "BOUTON_USER": f"{os.getuid()}:{os.getgid()}",
        "NEO4J_PASSWORD": secrets.token_hex(8),
    }
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        given["BOUTON_HTTP_PORT"] = str(a.getsockname()[1])
        given["BOUTON_BOLT_PORT"] = str(b.getsockname()[1])

    def succeed(*arguments):
        done = compose(*arguments, **given)
        assert done.returncode == 0, done.stderr
        return done.stdout

    try:
        succeed("run", "--rm", "-T", "--build", "bouton", "load", "edges.csv")
        edges.write_text("pre,post,weight\nA,B,7\n")
        succeed("up", "--detach", "--build")
        deadline = time.monotonic() + 120
        while '"finished"' not in succeed("logs", "refresh"):
            assert time.monotonic() < deadline
            time.sleep(1)
        query = ["query", "MATCH ()-[c:ConnectsTo]->() RETURN c.weight AS w", "--format", "json"]
        assert json.loads(succeed("run", "--rm", "-T", "bouton", *query)) == [{"w": 7}]
    finally:
        compose("--profile", "command", "down", "--volumes", "--rmi", "local", **given)
