"""Documents from a table's column, a file of lines or a folder, and the counts of their words."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted, listed, quoted
from planted.graph.columns import find_column, plain
from planted.io.records import Reading, Records, title
from planted.io.sources import PathLike, as_utf8, blaming, read_bytes
from planted.io.table import Table
from planted.io.tables import binary_table, parse_table

TEXT_WORDS = ("text", "body", "content", "document", "message", "review", "comment", "abstract", "description")
TABLES = (".csv", ".tsv")
# From this many documents, a word that is in only one is dropped.
MANY = 200


@dataclass(frozen=True, eq=False)
class Texts:
    documents: list[str]
    source: Records | dict[str, Array]  # What identifies them in the output.

    def with_columns(self, added: dict[str, Array]) -> dict[str, Any]:
        return self.source.with_columns(added) if isinstance(self.source, Records) else self.source | added

    def counts(self) -> tuple[sparse.csr_array, Array]:
        """Return the counts and the words: runs of two or more letters or digits, in lower case."""
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(min_df=2 if len(self.documents) >= MANY else 1)
        try:
            return sparse.csr_array(
                counter.fit_transform(normalize("NFKC", each) for each in self.documents)
            ), counter.get_feature_names_out()
        except ValueError:
            raise InputError("the documents are empty, or share no words.") from None


def read_texts(path: PathLike, reading: Reading, column: str | None = None) -> Texts:
    if path != "-" and Path(path).is_dir():
        return _folder(Path(path), reading)
    with blaming(path):
        data = read_bytes(path)
        if (table := binary_table(data, reading.sheet, reading.notices)) is None:
            data = as_utf8(data, reading.encoding, reading.notices)
            lines = data.decode().split("\n")
            worded = any(plain(cell) in TEXT_WORDS for mark in ",;\t" for cell in lines[0].split(mark))
            if not (column or reading.header or worded or set(TABLES) & {each.lower() for each in Path(path).suffixes}):
                return _lines(lines)
            if plain(lines[0]) in TEXT_WORDS:  # With one column, commas and spaces belong to the text.
                return _lines(["", *(",".join(row) for row in csv.reader(lines[1:]))])
            table = parse_table(data, None, "utf-8", [])
        return _column(reading.headed(table, True), reading, column)


def _lines(lines: list[str]) -> Texts:
    kept = [at for at, line in enumerate(lines) if line.strip()]
    documents = [lines[at] for at in kept]
    return Texts(documents, {"text": np.array(documents, object)})


def _column(table: Table, reading: Reading, column: str | None) -> Texts:
    lengths = [np.mean([len(cell.split()) for cell in table.sample(at)]) for at in range(table.width)]
    named = [at for word in TEXT_WORDS for at in range(table.width) if plain(title(table, at)) == word]
    wordy = named[:1] or [at for at, length in enumerate(lengths) if length > max(lengths) / 2]
    if column is None and len(wordy) != 1:
        raise InputError(
            f"the text could be in {listed([title(table, at) for at in wordy]) or 'no column'}. Choose with --column."
        )
    chosen = wordy[0] if column is None else find_column(table.header, table.width, column)
    if (
        pa.types.is_string((cells := table.columns[chosen]).type)
        and cells.null_count
        and not table.place(0).startswith("row")
    ):
        raise table.refusal(pc.index(cells.is_null(), True).as_py(), "the text is missing.")
    reading.notices.append(f"Read the documents from {quoted(title(table, chosen))}.")
    return Texts(table.text(chosen).fill_null("").to_pylist(), Records(np.zeros((0, 0)), [], table))


def _folder(folder: Path, reading: Reading) -> Texts:
    files = sorted(
        each
        for each in folder.rglob("*")
        if each.is_file() and not any(part[0] == "." for part in each.relative_to(folder).parts)
    )
    documents, names, skipped = [], [], []
    for file in files:
        with blaming(file):
            data = file.read_bytes()
        try:
            documents.append(as_utf8(data, reading.encoding, []).decode() if data else "")
            names.append(file.relative_to(folder).as_posix())
        except InputError:
            skipped.append(file.name)
    if not documents:
        raise InputError(f"{folder}: the folder holds no text files.")
    if skipped:
        reading.notices.append(f"Skipped {counted(len(skipped), 'file')} that held no text: {listed(skipped)}.")
    return Texts(documents, {"file": np.array(names, object)})
