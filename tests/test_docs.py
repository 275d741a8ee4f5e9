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


def shows(shown, printed):
    """Whether the page shows what was printed. A line of "…" stands for any lines."""
    return re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("…\n"))), printed)


def test_only_what_is_left_out_may_differ():
    assert shows("a\n…\nd\n", "a\nb\nc\nd\n")
    assert not shows("a\n…\nd\n", "a\nb\nd\ne\n")
    assert not shows("…\n1\n", "a\n21\n")


@pytest.fixture
def follow(connectome, tmp_path, monkeypatch, capsys):
    """Do what a page says, or its first `blocks`. Commands in `differing` print other figures."""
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
            assert shows(shown, out), f"$ {line}\n{out}"
        elif words[0] == "query" and "--write" not in words:
            assert len(out.splitlines()) > 2, f"{line} found nothing"
        return None

    def page(name, differing=(), blocks=None):
        text = (DOCS / f"{name}.md").read_text(encoding="utf-8")
        for file, language, content in BLOCK.findall(text)[:blocks]:
            if language == "csv":
                Path(file).write_text(content)
            elif language == "python":
                exec(content, {})
                capsys.readouterr()
            else:
                assert language == "console"
                for step in re.split(r"^\$ ", content, flags=re.MULTILINE)[1:]:
                    line, shown = step.split("\n", 1)
                    run(line, "" if line.startswith(differing) else shown)

    return page


def test_the_worm(follow):
    follow("tutorial-worm")
    assert Path("figures/polarity-around.svg").exists()


def test_the_examples_that_open_the_other_pages(follow, worm):
    worm.polarity(method="scm")
    os.chdir(worm.workspace.root)
    for name in "queries", "circuits", "polarity", "compare":
        follow(name, blocks=1)


def test_your_own_tables(follow):
    follow("tutorial-own-tables")
    assert "Polarity" in Path("report.html").read_text()


def test_development(follow, data):
    for file in data.glob("worm/witvliet/*.xlsx"):
        Path(file.name).symlink_to(file)
    follow("tutorial-development")
    assert "compare2-stability" in Path("report.html").read_text()


def test_the_sexes(follow, data):
    Path("cook.xlsx").symlink_to(next(data.glob("worm/published/SI 5*")))
    follow("tutorial-sexes")
    assert "similar-clusters" in Path("report.html").read_text()


@pytest.fixture
def flywire(data):
    """Write the tutorial's two files, with only the connections that `keep(pre, post)` picks.

    It is given the neurons' rows at the two ends of each connection.
    """
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    neurons = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    ends = ["pre_root_id", "post_root_id"]
    by_id = neurons.set_index("root_id")[["primary_type", "class"]].astype("category")

    def write(keep):
        part = edges[keep(*(by_id.loc[edges[end]].reset_index() for end in ends))]
        part.to_parquet("flywire783_same_side_edges.parquet", index=False)
        met = neurons["root_id"].isin(part[ends].to_numpy().ravel())
        whole_types = neurons["primary_type"].isin(["ORN_DA1", "LC4", "LPLC2"])
        neurons[met | whole_types].to_parquet("flywire783_neurons.parquet", index=False)
        return sorted(Path().glob("*.parquet"))

    return write


def test_flywire(follow, flywire):
    """The cells that the page asks about stand in for the brain, so only the totals differ."""
    lobe = ["ALPN", "ALLN"]
    flywire(
        lambda pre, post: (
            (pre["primary_type"] == "ORN_DA1")
            | (post["primary_type"] == "DA1_lPN")
            | (pre["class"].isin(lobe) & post["class"].isin(lobe))
        )
    )
    follow("tutorial-flywire", differing=("bouton query overview", "bouton polarity"))
    assert pd.read_parquet("partners.parquet")["partner"].str.len().eq(18).all()


def test_looming(follow, flywire, connectome):
    """The inputs of the cells on the six routes stand in for the brain. Longer routes are lost."""
    types = ["PVLP024", "LHAD1g1", "PVLP122b", "DNp103", "DNp01", "DNp04"]
    connectome.load(*flywire(lambda pre, post: post["primary_type"].isin(types)))
    connectome.polarity()
    os.chdir(connectome.workspace.root)
    follow("tutorial-looming", differing=("bouton influence",))
    assert "PVLP024" in Path("routes.svg").read_text()
    assert pd.read_parquet("rates.parquet").query("type == 'DNp01'")["rate"].min() > 0
