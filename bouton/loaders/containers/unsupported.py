"""Kinds of file that bouton does not read: what each is, and how to convert it."""

import re

from bouton.errors import InputError

_AS_CSV = 'write.csv({}, "table.csv")'
_UNPACK = "Unpack it first."

# The pattern of a file's first bytes, what it is, and what to do. NAME is the file's name.
_KINDS = (
    (
        rb"(?i)\s*<(!doctype html|html)",
        "a web page, such as a site's sign-in page, not data",
        "Download the file itself in a browser.",
    ),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch its data with `git lfs pull`."),
    (
        rb"[XB]\n\0\0\0[\2\3]",
        "an R object (RDS)",
        "Convert it in R: " + _AS_CSV.format('readRDS("NAME")'),
    ),
    (
        rb"RD[XA][23]\n",
        "an R workspace (RData)",
        "Convert a table of it in R: " + _AS_CSV.format('get(load("NAME")[1])'),
    ),
    (
        rb"MATLAB 7\.3",
        "a MATLAB 7.3 file",
        "Convert it in MATLAB: s = load('NAME'); save('converted.mat', '-struct', 's', '-v7')",
    ),
    (
        rb"\x89HDF\r\n",
        "an HDF5 file",
        "Convert its matrix and names in Python, with their own keys: f = h5py.File('NAME'); "
        "numpy.savez('matrix.npz', matrix=f['matrix'][:], names=f['names'].asstr()[:].tolist()). "
        "For a table of pandas: pandas.read_hdf('NAME').to_parquet('table.parquet')",
    ),
    (
        rb"\x80[\2-\5]",
        "a Python pickle, which can run code when it is opened",
        "If you trust it, pass pandas.read_pickle('NAME') to `load` in Python.",
    ),
    (
        rb"SQLite format 3",
        "an SQLite database",
        'Export a table: sqlite3 -header -csv NAME "SELECT * FROM edges" > edges.csv',
    ),
    (
        rb"(?i)\s*\*(vertices|network)\s",
        "a Pajek network",
        "Convert it in Python: networkx.write_graphml(networkx.read_pajek('NAME'), 'net.graphml')",
    ),
    (
        rb"(?s)(\xef\xbb\xbf)?\s*(<.*)?<neuroml",
        "a NeuroML model",
        "Write its projections as a table of pre, post and weight, for instance with libNeuroML.",
    ),
    (
        rb"(\xef\xbb\xbf)?\s*<(\?xml|\w+[\s>])",
        "XML, but neither GraphML nor GEXF",
        "Export it from its program as one of those, or as CSV.",
    ),
    (rb"%PDF", "a PDF document", "Look for the same table as a spreadsheet or CSV file."),
    (rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*", "an image", "Load a table of connections instead."),
    (rb"\xfd7zXZ", "compressed with xz", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb"Rar!", "a RAR archive", _UNPACK),
    (rb"FEA1", "a Feather file of version 1", "Save it again with a current pandas or arrow."),
)


def refuse(where: str, name: str, start: bytes) -> None:
    """Raise an error if a file's first bytes show a kind that is not read."""
    for pattern, what, advice in _KINDS:
        if re.match(pattern, start):
            raise InputError(f"{where} is {what}. {advice.replace('NAME', name)}")
    if name.lower().endswith(".swc"):
        raise InputError(
            f"{where} is a neuron's skeleton (SWC), which holds no connections. "
            "Export a table of synapses or connections instead."
        )
