"""Datasets' files, from a server on loopback or from a folder."""

import json
import random
import re

import pytest

from bouton import cli, datasets, loaders
from bouton.errors import InputError

WANG = "wang/2024/elife-95402-supp2-v1.xlsx"
CONTENT = random.Random(0).randbytes(500_000)


def fetched(name="wang", **keywords):
    [(path, _)] = datasets.files(name, **keywords)
    return path.read_bytes()


def test_a_file_is_downloaded_once(mirror):
    mirror.files[WANG] = CONTENT
    assert fetched() == fetched() == CONTENT
    assert mirror.requests == [(WANG, None)]


def test_a_download_goes_on_from_where_it_was_cut(mirror):
    mirror.files[WANG], mirror.cuts = CONTENT, [2**17, 2**17, 0]
    with pytest.raises(InputError, match="the connection failed"):
        fetched()
    assert fetched() == CONTENT
    asked = [None, f"bytes={2**17}-", f"bytes={2**18}-", f"bytes={2**18}-"]
    assert [wanted for _, wanted in mirror.requests] == asked


@pytest.mark.parametrize("changed", [False, True])
def test_two_answers_are_joined_only_if_they_are_parts_of_one_file(mirror, changed):
    mirror.files[WANG], mirror.cuts = CONTENT, [2**17, 0]
    with pytest.raises(InputError):
        fetched()
    mirror.files[WANG], mirror.ranges = CONTENT[::-1] if changed else CONTENT, changed
    assert fetched() == mirror.files[WANG]


def test_what_is_not_the_file_is_not_kept(mirror):
    [file] = datasets.require("witvliet-1").files
    mirror.files = {WANG: b"<!DOCTYPE html>Sign in", f"witvliet-1/6b7ca03/{file.name}": b"[]"}
    with pytest.raises(InputError, match="a web page came in its place"):
        fetched()
    with pytest.raises(InputError, match="does not have its known SHA-256"):
        fetched("witvliet-1")
    mirror.files[WANG], mirror.length = CONTENT, False
    with pytest.raises(InputError, match="could be cut short"):
        fetched()
    mirror.length = True
    assert fetched() == CONTENT


def test_a_failure_names_the_page_and_the_files_and_a_folder_stands_in(mirror, tmp_path):
    mirror.files["flywire/783/connections.csv.gz"] = CONTENT
    with pytest.raises(InputError, match=r"404.*codex\.flywire\.ai") as failure:
        datasets.files("flywire", mirror=mirror.url.replace("//", "//ann:secret@"))
    assert "secret" not in str(failure.value)
    missing = re.findall(r"^  (\S+): https", str(failure.value), re.MULTILINE)
    assert missing == ["classification.csv.gz", "neurons.csv.gz", "consolidated_cell_types.csv.gz"]
    for name in missing:
        (tmp_path / name).write_text(name)
    found = datasets.files("flywire", mirror=str(tmp_path))
    assert [path.read_text() for path, _ in found[1:]] == missing


@pytest.mark.parametrize(
    ("name", "file", "kind"),
    [
        ("witvliet-1", "worm/witvliet/nemanode_witvliet_1.json", "connections"),
        ("wang", "worm/published/elife-95402-supp2-v1.xlsx", "transmitters"),
        ("fenyves", "worm/published/journal.pcbi.1007974.s003.xlsx", "rules"),
    ],
)
def test_the_publishers_own_file_is_read_with_the_listed_options(
    mirror, data, tmp_path, name, file, kind
):
    dataset = datasets.require(name)
    content = (data / file).read_bytes()
    mirror.files[f"{name}/{dataset.version}/{dataset.files[0].name}"] = content
    [(path, options)] = datasets.files(name)
    assert kind in loaders.read(path, options, tmp_path / "tidy").tables
    assert dataset.bytes == len(content)


def test_the_list_gives_size_terms_and_citation(mirror, capsys):
    assert cli.run(["datasets"]) == 0
    assert re.search(r"hemibrain .*46 MB; CC BY 4\.0.*\n.*\n  Scheffer", capsys.readouterr().out)
    assert cli.run(["datasets", "--json"]) == 0
    for dataset in json.loads(capsys.readouterr().out):
        assert all(dataset[key] for key in ("bytes", "terms", "citation", "page"))
        assert not dataset["downloaded"]
    assert not mirror.requests


def test_checksums_are_pinned_exactly_where_an_address_names_a_commit():
    for dataset in datasets.available():
        for file in dataset.files:
            assert bool(file.sha256) == bool(re.search("/[0-9a-f]{40}/", file.url))
            assert dataset.options(file).species in ("fly", "worm")
