import itertools
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from bouton.loaders import Options, read
from bouton.loaders.tidy import COLUMNS

KEYS = {"neurons": 1, "cells": 1, "synapses": 0}


class Loaded(dict):
    """Each tidy table's rows as dictionaries, checked against the contract."""

    def __init__(self, reading):
        self.reading, self.notes = reading, " ".join(reading.notes)
        for kind, path in reading.tables.items():
            table = pq.read_table(path)
            assert tuple(table.column_names[: len(COLUMNS[kind])]) == COLUMNS[kind]
            assert set(map(str, table.schema.types)) <= {"string", "int64", "double", "bool"}
            self[kind] = table.to_pylist()
            if keys := COLUMNS[kind][: KEYS.get(kind, 2)]:
                assert len(table.group_by(keys).aggregate([])) == len(table), "keys repeat"

    def pairs(self, kind="connections"):
        """The third column by the first two, such as the weight by the two cells."""
        a, b, value = COLUMNS[kind]
        return {(row[a], row[b]): row[value] for row in self[kind]}

    def cells(self, kind="neurons"):
        return {row["name"]: row for row in self[kind]}


@pytest.fixture
def load(tmp_path):
    """Read a source. Text and bytes are first saved as a file called `name`."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def load(source, name="table.csv", **options):
        folder = next(folders)
        if isinstance(source, str | bytes):
            folder.mkdir()
            Path(folder / name).write_bytes(source.encode() if isinstance(source, str) else source)
            source = folder / name
        return Loaded(read(source, Options(**options), folder / "tidy"))

    return load


@pytest.fixture
def workbook(tmp_path):
    """Save sheets of rows as an Excel file."""

    def workbook(**sheets):
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook
