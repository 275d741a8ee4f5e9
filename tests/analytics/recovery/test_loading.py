"""Each format of recording, as it is really saved, gives the same tidy table or says why not."""

import gzip
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bouton import loaders
from bouton.errors import InputError
from bouton.loaders import Options, recordings

NAMES = ["AVAL", "AVAR", "VB2"]
VALUES = np.random.default_rng(0).standard_normal((40, 3)).round(4)
TIMES = np.arange(40) * 0.5
FRAME = pd.DataFrame(VALUES, columns=NAMES)


@pytest.fixture
def read(tmp_path):
    def tidy(file, **options):
        reading = loaders.read(file, Options(**options), tmp_path / "tidy")
        assert list(reading.tables) == ["recordings"]
        return pd.read_parquet(reading.tables["recordings"]), " ".join(reading.notes)

    return tidy


def check(table, rate=2, values=VALUES):
    assert list(table.name) == NAMES
    assert set(table.recording) == {"day1"}
    assert pytest.approx(values, abs=1e-6, nan_ok=True) == np.stack(table.trace).T
    assert table.rate.isna().all() if rate is None else list(table.rate) == [rate] * 3
    assert not table.simulated.any()


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        (FRAME.to_csv(index=False), None),
        (FRAME.to_csv(), None),
        (FRAME.to_csv(index=False).replace("\n", "\r\n\r\n"), None),
        (FRAME.rename_axis("frame").to_csv(), None),
        (FRAME.assign(time=TIMES).to_csv(), 2),
        (FRAME.assign(**{"Time (ms)": TIMES * 1000}).to_csv(index=False, sep="\t"), 2),
        (FRAME.assign(t=TIMES).to_csv(index=False, sep=";", decimal=","), 2),
        ("\ufeffDay 1\n\n" + FRAME.assign(time_s=TIMES).to_csv(index=False), 2),
        (FRAME.set_axis(["aval", " AVAR", "VB02"], axis=1).to_csv(index=False), None),
        (FRAME.assign(time=TIMES, stimulus=["on", "off"] * 20).to_csv(index=False), 2),
    ],
    ids=[
        "plain",
        "index",
        "spaced",
        "frames",
        "time",
        "ms",
        "commas",
        "title",
        "spelling",
        "remarks",
    ],
)
def test_text(tmp_path, read, text, rate):
    (file := tmp_path / "day1.csv").write_bytes(text.encode())
    check(read(file)[0], rate)


def test_other_containers(tmp_path, read):
    (tmp_path / "day1.csv.gz").write_bytes(gzip.compress(FRAME.to_csv(index=False).encode()))
    FRAME.to_parquet(tmp_path / "day1.parquet")
    FRAME.to_excel(tmp_path / "day1.xlsx", index=False)
    check(read(tmp_path / "day1.csv.gz")[0], None)
    check(read(tmp_path / "day1.parquet")[0], None)
    check(read(tmp_path / "day1.xlsx", kind="recording")[0], None)


@pytest.mark.parametrize("timed", [True, False])
def test_gaps_stay_gaps(tmp_path, read, timed):
    values = VALUES.copy()
    values[5, 1] = values[10:12] = np.nan
    frame = pd.DataFrame(values, columns=NAMES)
    frame = frame.assign(time=TIMES).drop([10, 11]) if timed else frame
    frame.to_csv(file := tmp_path / "day1.csv", index=False)
    table, notes = read(file)
    check(table, 2 if timed else None, values)
    assert "3 of 40 frames have gaps" in notes


def test_cells_with_no_sure_name_are_left_out_and_said_to_be(tmp_path, read):
    frame = pd.DataFrame(
        np.hstack([VALUES] * 3), columns=[*NAMES, "AVB?", "", "", "RIS", "RIS", "RID"]
    )
    frame.assign(RID=np.nan).to_csv(file := tmp_path / "day1.csv", index=False)
    table, notes = read(file)
    check(table, None)
    for note in (
        "2 unnamed",
        "AVB?: the name is in doubt",
        "RIS: several",
        "RID: the trace is empty",
    ):
        assert note in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRAME.to_csv(index=False, header=False), "no header"),
        (FRAME.T.to_csv(), "'AVAL' is not a number"),
        (FRAME.assign(time=TIMES % 10).to_csv(), "frame 20 is at time 9.5 and the next at 0"),
        (FRAME.assign(time=TIMES**3).to_csv(), "no steady frame rate"),
        (FRAME.add_suffix("?").to_csv(), "no trace with a sure name"),
        (FRAME.assign(AVAL=1e30).to_csv(), "values beyond"),
        (FRAME[:1].to_csv(), "fewer than two frames"),
    ],
    ids=["headless", "transposed", "restart", "unsteady", "doubtful", "huge", "short"],
)
def test_text_that_is_refused(tmp_path, read, text, message):
    (file := tmp_path / "day1.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(file, kind="recording")


def test_one_bad_cell_is_named(tmp_path, read):
    text = FRAME.to_csv(index=False).replace(str(VALUES[2, 1]), "lost")
    (file := tmp_path / "day1.csv").write_text(text)
    with pytest.raises(InputError, match="row 4, column AVAR: 'lost' is not a number"):
        read(file)


def test_counts_need_to_be_called_a_recording(tmp_path, read):
    counts = (VALUES * 3).astype(int)
    pd.DataFrame(counts, columns=NAMES).to_csv(file := tmp_path / "day1.csv", index=False)
    assert not recordings.claims(file, Options())
    check(read(file, kind="recording")[0], None, counts)


def test_anatomy_is_never_taken_for_a_recording(tmp_path, data):
    sparse.save_npz(tmp_path / "matrix.npz", sparse.eye_array(30, format="csr"))
    (tmp_path / "graph.json").write_text('{"nodes": [], "links": []}')
    random = np.random.default_rng(0)
    pd.DataFrame(random.random((30, 30))).add_prefix("n").to_csv(tmp_path / "square.csv")
    edges = {"pre": range(40), "post": range(1, 41), "weight": random.random(40)}
    pd.DataFrame(edges).to_csv(tmp_path / "edges.csv", index=False)
    others = [each for each in data.rglob("*.*") if "recordings" not in each.parts]
    assert not [
        each for each in [*tmp_path.iterdir(), *others] if recordings.claims(each, Options())
    ]


@pytest.mark.parametrize("grouped", [False, True])
def test_wormwideweb(tmp_path, read, grouped):
    labels = {"2": "AVAL", "3": "AVAR", "4": "VB02", "5": "RMD?"}
    labelled = {number: {"label": label, "confidence": 5} for number, label in labels.items()}
    values = VALUES.copy()
    values[3, 0] = np.nan
    rows = [VALUES[:, 0], *values.T, VALUES[:, 1]]
    traces = {"trace_array": [[None if np.isnan(x) else x for x in row] for row in rows]}
    timing = {"timestamp_confocal": (TIMES + 3).tolist()}
    content = {"gcamp": traces, "timing": timing, "label": labelled}
    file = tmp_path / "day1.json"
    file.write_text(json.dumps(content if grouped else {**traces, **timing, "labeled": labelled}))
    table, notes = read(file)
    check(table, 2, values)
    assert "1 unnamed cell" in notes

    for broken, message in (
        ({**traces, "labeled": {"0": {"label": "AVAL"}}}, "count from 1"),
        ({**traces, "labeled": {}}, "no trace with a sure name"),
        ({"trace_array": [[1, 2], [3]]}, "equal length"),
        ({**traces, "labeled": labelled, "timestamp_confocal": [0, 1]}, "2 times for 40 frames"),
    ):
        file.write_text(json.dumps(broken))
        with pytest.raises(InputError, match=message):
            read(file)


def test_npz(tmp_path, read):
    file = tmp_path / "day1.npz"
    for traces in (VALUES, VALUES.T, VALUES[None]):
        np.savez(file, traces=traces, names=NAMES, rate=2)
        check(read(file)[0])

    np.savez(file, Y=[VALUES[:, :2], VALUES[:, 1:]], observed=[[2, 0], [0, 1]], names=NAMES, W=0)
    table, _ = read(file)
    assert list(table.recording + " " + table.name) == [
        *("day1-1 VB2", "day1-1 AVAL", "day1-2 AVAL", "day1-2 AVAR")
    ]
    assert table.simulated.all()

    for arrays, message in (
        ({"traces": VALUES}, "does not name its neurons"),
        ({"traces": VALUES, "names": NAMES[:2]}, "names 2 cells"),
        ({"traces": VALUES[:3], "names": NAMES}, "either axis could be time"),
        ({"traces": VALUES, "names": np.array(NAMES, object)}, "names as text"),
        ({"Y": VALUES[None], "observed": [[1, 2, 3]], "names": NAMES}, "places in `names`"),
        ({"traces": VALUES, "names": NAMES, "rate": -1}, "frame rate of -1"),
    ):
        np.savez(file, **arrays)
        with pytest.raises(InputError, match=message):
            read(file)


def write_nwb(file, column, containers, letters=False, neuron_ids=()):
    from pynwb import NWBHDF5IO, NWBFile, ophys

    content = NWBFile("synthetic", "one", datetime(2020, 1, 1, tzinfo=UTC))
    plane = content.create_imaging_plane(
        name="plane",
        optical_channel=ophys.OpticalChannel(
            name="green", description="green", emission_lambda=500.0
        ),
        description="head",
        device=content.create_device("microscope"),
        excitation_lambda=488.0,
        indicator="GCaMP",
        location="head",
    )
    module = content.create_processing_module("ophys", "traces")
    module.add(segmentation := ophys.ImageSegmentation())
    cells = segmentation.create_plane_segmentation(
        description="cells", imaging_plane=plane, name="cells"
    )
    cells.add_column(column, "names", index=letters)
    for name in ("VB02", "RIS", "AVAL", "AVAR"):
        cells.add_roi(pixel_mask=[(0, 0, 1.0)], **{column: list(name) if letters else name})
    for kind, fields in containers.items():
        module.add(container := getattr(ophys, kind)())
        rois = cells.create_roi_table_region("traced", region=[2, 3, 0])
        container.create_roi_response_series(name="traces", rois=rois, unit="a.u.", **fields)
    if neuron_ids:
        module.add(neuropal_labels(file.parent)(name="NeuronIDs", labels=neuron_ids))
    with NWBHDF5IO(file, "w") as out:
        out.write(content)


def neuropal_labels(folder):
    """A type like the SegmentationLabels of NeuroPAL's extension of NWB."""
    from pynwb import get_class, load_namespaces, spec

    labels = spec.NWBDatasetSpec("names", "text", name="labels", shape=[None])
    kind = spec.NWBGroupSpec(
        "names",
        datasets=[labels],
        neurodata_type_def="SegmentationLabels",
        neurodata_type_inc="NWBDataInterface",
    )
    builder = spec.NWBNamespaceBuilder("synthetic", "ndx-labels", version="0.1.0")
    builder.include_namespace("core")
    builder.add_spec("labels.yaml", kind)
    builder.export("namespace.yaml", outdir=str(folder))
    load_namespaces(str(folder / "namespace.yaml"))
    return get_class("SegmentationLabels", "ndx-labels")


def test_neuropals_names_in_neuron_ids(tmp_path, read):
    series = {"Fluorescence": {"data": VALUES, "rate": 2.0}}
    names = ["VB02", "RIS", "AVAL", "AVAR"]
    write_nwb(tmp_path / "day1.nwb", "colour", series, neuron_ids=names)
    check(read(tmp_path / "day1.nwb")[0])


def test_nwb(tmp_path, read):
    file = tmp_path / "day1.nwb"
    scaled = {"data": VALUES * 4, "conversion": 0.25, "rate": 2.0}
    write_nwb(file, "neuron_name", {"Fluorescence": scaled})
    check(read(file)[0])

    raw = {"data": VALUES + 100, "timestamps": TIMES}
    write_nwb(file, "ID_labels", {"Fluorescence": raw, "DfOverF": scaled}, letters=True)
    table, notes = read(file)
    check(table)
    assert "Read the series DfOverF/traces" in notes
    check(read(file, sheet="Fluorescence/traces")[0], 2, np.float32(VALUES + 100))
    with pytest.raises(InputError, match="Choose one with --sheet"):
        read(file, sheet="traces")

    write_nwb(file, "colour", {"Fluorescence": scaled})
    with pytest.raises(InputError, match="no column of names"):
        read(file)
    file.write_bytes(file.read_bytes()[:2000])
    with pytest.raises(InputError, match="cannot be read as NWB"):
        read(file)
