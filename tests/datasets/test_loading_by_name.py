"""`bouton load NAME` into a real Neo4j, from made-up files under FlyWire's headers."""

import gzip
import json
import shutil
import tomllib

import pytest

from bouton import cli as command_line
from bouton.errors import InputError
from tests.support import weights

A, B, C = (str(720575940600000011 + 7919 * n) for n in range(3))
FILES = {
    "connections": "pre_root_id,post_root_id,neuropil,syn_count,nt_type\n"
    f"{A},{B},AL_R,3,ACH\n{A},{B},LH_R,4,ACH\n{B},{C},LH_R,5,GABA\n{C},{A},UNASGD,6,ACH\n",
    "classification": f"root_id,super_class,side\n{A},central,left\n{B},central,left\n{C},optic,\n",
    "neurons": f"root_id,nt_type,nt_type_score\n{A},ACH,0.9\n{B},GABA,0.8\n{C},ACH,0.7\n",
    "consolidated_cell_types": f"root_id,primary_type,additional_type(s)\n{A},T4,\n",
}


@pytest.fixture
def flywire(mirror):
    for name, text in FILES.items():
        mirror.files[f"flywire/783/{name}.csv.gz"] = gzip.compress(text.encode())
    return mirror


def test_a_dataset_is_loaded_recorded_credited_and_not_fetched_again(
    connectome, cli, flywire, tmp_path
):
    result = cli(connectome, "load", "flywire")
    assert result.code == 0, result.err
    assert "please cite Dorkenwald" in result.out
    assert weights(connectome) == {(A, B): 7, (B, C): 5, (C, A): 6}
    listed = tomllib.loads(connectome.workspace.config.read_text())["sources"]
    assert {(entry["dataset"], entry["version"]) for entry in listed} == {("flywire", "783")}
    assert "CC BY-NC 4.0" in connectome.report().path.read_text(encoding="utf-8")

    shutil.rmtree(tmp_path / "datasets")
    assert cli(connectome, "refresh").code == 0
    assert "missing" not in cli(connectome, "status").out
    assert len(flywire.requests) == 4

    # The publisher changes a file in place, and this workspace must read it again.
    changed = FILES["connections"].replace("UNASGD,6", "UNASGD,9")
    flywire.files["flywire/783/connections.csv.gz"] = gzip.compress(changed.encode())
    shutil.rmtree(connectome.workspace.state / "readings")
    with pytest.raises(InputError, match="`bouton load flywire` takes the new one"):
        connectome.refresh()
    connectome.load("flywire")
    assert weights(connectome)[C, A] == 9


def test_a_dry_run_needs_no_server_and_changes_nothing(flywire, tmp_path, capsys):
    (tmp_path / "edges.csv").write_text("from,to,n,lab\na,b,3,x\nb,c,4,x\n")
    before = set(tmp_path.rglob("*"))
    arguments = ["-C", str(tmp_path / "new"), "load", "--dry-run", str(tmp_path / "edges.csv")]
    assert command_line.run([*arguments, "--weight", "n", "flywire", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    [file] = shown["files"]
    assert (file["format"], file["cells"], file["tables"]["connections"]["weight"]) == (
        "edge list",
        3,
        7,
    )
    assert list(file["columns"].values()) == [
        *("presynaptic cell", "postsynaptic cell", "weight", "property of the connection")
    ]
    assert "connections.csv.gz would be downloaded" in " ".join(shown["notes"])
    assert command_line.run(arguments) == 2
    assert (set(tmp_path.rglob("*")), flywire.requests) == (before, [])
