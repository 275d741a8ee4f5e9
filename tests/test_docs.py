"""The tutorials run as written, and print what they show."""

import os
import re
import shlex
import webbrowser
from pathlib import Path

import pandas as pd
import pytest

from bouton import cli
from scripts import document_queries

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def test_the_page_lists_the_library():
    stored = document_queries.PAGE.read_text(encoding="utf-8")
    assert stored == document_queries.page(), "run python -m scripts.document_queries"


@pytest.fixture
def follow(connectome, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", lambda url: True)

    def run(line, shown):
        program, *words = shlex.split(line)
        if program == "cd":
            return os.chdir(*words)
        code = cli.run(words)
        out, err = capsys.readouterr()
        assert (program, code) == ("bouton", 0), err
        if shown:
            assert out == shown, line
        elif words[0] == "query" and "--write" not in words:
            assert len(out.splitlines()) > 2, f"{line} found nothing"
        return None

    def tutorial(name):
        text = (DOCS / f"tutorial-{name}.md").read_text(encoding="utf-8")
        for file, language, content in BLOCK.findall(text):
            if language == "csv":
                Path(file).write_text(content)
            elif language == "python":
                exec(content, {})
                capsys.readouterr()
            else:
                assert language == "console"
                for step in re.split(r"^\$ ", content, flags=re.MULTILINE)[1:]:
                    run(*step.split("\n", 1))

    return tutorial


def test_the_worm(follow):
    follow("worm")
    assert Path("figures/polarity-around.svg").exists()


def test_your_own_tables(follow):
    follow("own-tables")
    assert "Polarity" in Path("report.html").read_text()


def test_development(follow, data):
    for file in data.glob("worm/witvliet/*.xlsx"):
        Path(file.name).symlink_to(file)
    follow("development")
    assert "compare2-stability" in Path("report.html").read_text()


def test_the_sexes(follow, data):
    Path("cook.xlsx").symlink_to(next(data.glob("worm/published/SI 5*")))
    follow("sexes")
    assert "similar-clusters" in Path("report.html").read_text()


def test_flywire(follow, data):
    """The antennal lobe stands in for the brain, in the files and threshold of Codex."""
    edges = pd.read_parquet(data / "fly/flywire783_antennal_lobe_edges.parquet")
    ends = ["pre_root_id", "post_root_id"]
    edges = edges[edges.groupby(ends)["syn_count"].transform("sum") >= 5]
    neurons = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    neurons = neurons[neurons["root_id"].isin(edges[ends].to_numpy().ravel())]
    edges["nt_type"] = edges["pre_root_id"].map(neurons.set_index("root_id")["nt_type"])
    edges.to_csv("connections_princeton.csv.gz", index=False)
    for name, sample in [
        ("classification", "classification.csv.gz"),
        ("consolidated_cell_types", "consolidated_cell_types.csv"),
        ("neurons", "neurons.csv.gz"),
    ]:
        header = pd.read_csv(data / f"formats/codex_{sample}", nrows=0).columns
        neurons[header].to_csv(f"{name}.csv.gz", index=False)
    follow("flywire")
    assert pd.read_parquet("partners.parquet")["partner"].str.len().eq(18).all()


def test_looming(follow, connectome, data):
    """The cells between the looming detectors and the giant fibre stand in for the brain."""
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    neurons = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    types = ["LC4", "LPLC2", "PVLP024", "PVLP122b", "DNp01", "DNp04"]
    neurons = neurons[neurons["primary_type"].isin(types)]
    ids = neurons["root_id"]
    connectome.load(
        edges[edges["pre_root_id"].isin(ids) & edges["post_root_id"].isin(ids)], neurons
    )
    connectome.polarity()
    os.chdir(connectome.workspace.root)
    follow("looming")
    assert "PVLP024" in Path("routes.svg").read_text()
    assert pd.read_parquet("rates.parquet").query("type == 'DNp01'")["rate"].min() > 0
