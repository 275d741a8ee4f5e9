"""What is kept apart, left out or not read at all is named."""

import io
import json
import pickle
import tarfile
from pathlib import Path

import h5py
import pandas as pd
import pytest

from bouton.errors import InputError

SHAPES = Path(__file__).with_name("shapes")


def test_predicted_signs_are_kept_apart(load):
    loaded = load(SHAPES / "predicted_sign.csv")
    assert "signs" not in loaded
    assert [row["predictedSign"] for row in loaded["connections"]] == [1, -1, None, None]
    text = "pre,post,weight,sign\na,b,1,-1\n"
    assert "signs" not in load(text, "inferred_edges.csv")
    assert load(text, "inferred_edges.csv", signs="measured").pairs("signs") == {("a", "b"): -1}


def test_a_tidy_table_raises_no_question_again(load):
    text = "pre,post,weight,sign,animal\na,b,1,-1,x\nb,a,1,1,y\n"
    first = load(text, sum_over="animal", signs="predicted")
    assert load(first.reading.tables["connections"], kind="connections") == first


def test_a_threshold_is_no_cell(load):
    expected = {("ADA", "npr-1"): 10.5, ("AVA", "npr-1"): 3, ("ADE", "npr-2"): 7.25}
    assert load(SHAPES / "threshold_column.csv").pairs("receptors") == expected


def test_a_neuron_tables_nt_is_its_transmitter(load):
    cells = load(SHAPES / "neuron_table_with_nt.csv")["neurons"]
    assert [cell["predictedNt"] for cell in cells] == ["GABA", "ACh", "ACh"]


def test_cooks_other_sheets_are_named(load):
    notes = load(SHAPES / "cook_herm_short_sheet_names.xlsx", sheet="hermaphrodite").notes
    assert "and not 'herm gap jn asymmetric', 'male chemical'" in notes


def test_regions_must_fit_their_weight(load):
    text = "bodyId_pre,bodyId_post,weight,weightHP,roiInfo\n1,2,7,4,\"{'AL': {'post': 7}}\"\n"
    loaded = load(text, weight="weightHP")
    assert loaded["connections"] == [{"pre": "1", "post": "2", "weight": 4, "source_weight": 7}]
    assert "Left out roiInfo" in loaded.notes
    with pytest.raises(InputError, match="row 2, column roiInfo: a region has 7 synapses"):
        load(text.replace("2,7,4", "2,6,4"))


def test_codex_adds_repeated_rows_and_says_so(load):
    text = "pre_root_id,post_root_id,neuropil,syn_count\n" + "1,2,AL_R,3\n" * 2
    assert "--repeats once" in load(text).notes
    assert (load(text).pairs(), load(text, repeats="once").pairs()) == (
        {("1", "2"): 6},
        {("1", "2"): 3},
    )


HEMIBRAIN = {
    "README": "Made-up rows under the hemibrain's headers.",
    "traced-neurons.csv": "bodyId,type,instance\n1,T1,T1_R\n2,T2,T2_R\n3,T2,T2_L\n",
    "traced-roi-connections.csv": "bodyId_pre,bodyId_post,roi,weight\n1,2,AL(R),3\n1,2,LH(R),4\n",
    "traced-total-connections.csv": "bodyId_pre,bodyId_post,weight\n1,2,8\n2,3,1\n",
}


def tarred(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"exported/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def test_the_hemibrains_archive_counts_each_synapse_once(load):
    loaded = load(tarred(HEMIBRAIN), "exported.tar.gz")
    assert loaded.pairs() == {("1", "2"): 8, ("2", "3"): 1}
    assert json.loads(loaded["connections"][0]["roiInfo"]) == {
        "AL(R)": {"post": 3},
        "LH(R)": {"post": 4},
    }
    assert (len(loaded["neurons"]), loaded.reading.species) == (3, "fly")
    one = load(tarred(HEMIBRAIN), "exported.tar.gz", sheet="traced-neurons.csv")
    assert list(one) == ["neurons"]
    assert "and not exported/traced-roi-connections.csv" in one.notes
    other = HEMIBRAIN | {"traced-total-connections.csv": "bodyId_pre,bodyId_post,weight\n1,2,6\n"}
    with pytest.raises(InputError, match="Name one with --sheet"):
        load(tarred(other), "exported.tar.gz")


def test_nemanodes_worm_is_witvliets(load, data):
    worm = data / "worm/witvliet"
    given = pd.read_excel(worm / "witvliet_1.xlsx", engine="openpyxl").query("type == 'chemical'")
    loaded = load(worm / "nemanode_witvliet_1.json")
    assert loaded.pairs() == given.set_index(["pre", "post"])["synapses"].to_dict()
    assert loaded.pairs("gap_junctions") == load(worm / "witvliet_1.xlsx").pairs("gap_junctions")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SHAPES / "edges.rds", r'an R object .* write\.csv\(readRDS\("edges\.rds"\)'),
        (b"MATLAB 7.3 MAT-file", r"a MATLAB 7\.3 file.*'-v7'"),
        (pickle.dumps([1]), "a Python pickle"),
        (b'<?xml version="1.0"?><neuroml/>', "a NeuroML model"),
        (b'<?xml version="1.0"?><svg/>', "neither GraphML nor GEXF"),
        (b'{"chemical": [[0, 1]]}', "JSON with the keys chemical"),
    ],
)
def test_other_files_are_named_for_what_they_are(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_the_conversion_of_hdf5_works(load, tmp_path, monkeypatch):
    import numpy

    monkeypatch.chdir(tmp_path)
    with h5py.File("worm.h5", "w") as file:
        file["matrix"], file["names"] = [[0, 2], [0, 0]], ["a", "b"]
    with pytest.raises(InputError, match="an HDF5 file") as refusal:
        load(tmp_path / "worm.h5")
    exec(
        str(refusal.value).partition("keys: ")[2].partition(". For")[0],
        {"h5py": h5py, "numpy": numpy},
    )
    assert load(tmp_path / "matrix.npz").pairs() == {("a", "b"): 2}
