import bz2
import functools
import gzip
import io
import lzma
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pandas as pd
import pyarrow as pa
import pytest

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import load_dataset
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables import limits
from bakeoff.tasks.tables.table import read_table


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return written(write)


def workbook(sheets, **options):
    def write(buffer):
        with pd.ExcelWriter(buffer, engine="openpyxl") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False, **options)

    return written(write)


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def as_arff(frame):
    header = """% A comment
        @RELATION orders
        @attribute price REAL
        @attribute weight integer [1, 5000]
        @attribute 'city' {Köln, 'São Paulo' , "Paris, TX"}
        @attribute shipped date "dd.MM.yyyy"
        @attribute gift {True,False}
        @attribute label string
        @data
    """
    return header + frame.to_csv(index=False, header=False, quotechar="'", date_format="%d.%m.%Y")


FILES = {
    "t.csv.gz": lambda t: gzip.compress(as_csv(t)),
    "t.CSV.BZ2": lambda t: bz2.compress(as_csv(t)),
    "t.csv.xz": lambda t: lzma.compress(as_csv(t)),
    "t.csv.zst": lambda t: pa.compress(as_csv(t), "zstd", asbytes=True),
    "t.zip": lambda t: zipped({"data/t.csv": as_csv(t), "__MACOSX/._t.csv": "x"}),
    "t.parquet": lambda t: t.to_parquet(),
    "no_suffix": lambda t: t.astype({"city": "category", "weight": "Int32"}).to_parquet(),
    "t.feather": lambda t: written(t.to_feather),
    "t.xlsx": lambda t: workbook({"Orders": t}, startrow=2, startcol=1),
    "t.jsonl": lambda t: t.to_json(orient="records", lines=True, date_format="iso"),
    "t.json": lambda t: t.to_json(orient="records", date_format="iso"),
    "t.arff": as_arff,
    "t.arff.gz": lambda t: gzip.compress(as_arff(t).encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_data_set(name, orders, load):
    clean, other = load(orders), load(FILES[name](orders), name)
    pd.testing.assert_frame_equal(other.features, clean.features, check_exact=True)
    assert other.fingerprint == clean.fingerprint


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_off_is_refused(name, orders, read):
    content = FILES[name](orders)
    with pytest.raises(InputError, match="cut off"):
        read(content[: len(content) // 2], name)


@pytest.mark.parametrize("name", FILES)
def test_a_table_past_the_limit_is_refused(name, orders, read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    with pytest.raises(InputError, match="rows, and the limit is 50"):
        read(FILES[name](orders), name)


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(read):
    with pytest.raises(InputError, match="500 times its size"):
        read(gzip.compress(b"0,0\n" * 250_000) * 150, "t.csv.gz")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="4,000,000,000 bytes"):
        read_table(tmp_path / "t.csv")


def test_a_missing_file_is_answered_with_its_likely_name(saved):
    with pytest.raises(InputError, match=r'Did you mean "churn\.csv"'):
        read_table(saved("a\n1\n", "churn.csv").replace("churn.csv", "chrun.csv"))


def test_the_table_is_found_among_notes_and_two_tables_need_a_sheet(orders, read):
    notes = pd.DataFrame({"Read me": ["Exported today"]})
    assert len(read(workbook({"Notes": notes, "Orders": orders}), "t.xlsx").frame) == 60
    book = workbook({"Few": orders[:9], "All": orders})
    with pytest.raises(InputError, match="--sheet"):
        read(book, "t.xlsx")
    assert len(read(book, "t.xlsx", sheet="few").frame) == 9
    assert read(book, "t.xlsx", sheet="2").place(0) == "row 2"


def test_nested_objects_and_absent_keys_become_columns(read):
    frame = read('{"a": 1, "b": {"c": "x"}}\n\n{"b": {"c": "y"}, "d": 2.5}\n', "t.jsonl").frame
    assert frame.fillna(0).to_dict("list") == {"a": [1, 0], "b.c": ["x", "y"], "d": [0, 2.5]}


SPARSE = "@relation r\n@attribute x numeric\n@attribute y {no, 'oh, yes'}\n@attribute z numeric\n@data\n"


def test_a_sparse_row_leaves_out_zeros_and_first_levels(read):
    frame = read(SPARSE + "{0 1.5}\n{}\n{1 'oh, yes', 2 ?}\n", "t.arff").frame
    assert frame.fillna(-1).to_dict("list") == {
        "x": [1.5, 0, 0],
        "y": ["no", "no", "oh, yes"],
        "z": [0, 0, -1],
    }


@pytest.mark.parametrize("row", ["1,maybe,2", "one,no,2", "1,no", "{3 1}", "{0 1", "1,no,2,{5}"])
def test_an_arff_row_that_breaks_its_header_is_refused_by_line(row, read):
    with pytest.raises(InputError, match="line 7"):
        read(f"{SPARSE}1,no,2 % fine\n{row}\n", "t.arff")


def test_bundled_sets_need_no_target():
    data = load_dataset("wine", DatasetSpec(path="sklearn:wine"))
    assert data.features.shape == (178, 13)
    assert data.rows.target.class_counts().tolist() == [59, 71, 48]
    with pytest.raises(InputError, match='Did you mean "iris"'):
        read_table("sklearn:irish")


def test_a_table_is_read_from_an_fsspec_url(orders):
    with fsspec.open("memory://tables/orders.csv.gz", "wb") as file:
        file.write(gzip.compress(as_csv(orders)))
    assert read_table("memory://tables/orders.csv.gz").frame.shape == orders.shape


@pytest.fixture
def server(tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{running.server_port}"
        running.shutdown()


def test_credentials_in_a_url_reach_no_name_or_message(orders, saved, server):
    saved(orders.to_parquet(), "orders.parquet")
    table = read_table(f"http://ann:s3cret@{server}/orders.parquet?sig=s3cret")
    assert (table.name, len(table.frame)) == ("orders.parquet", 60)
    with pytest.raises(InputError, match="HTTP 404") as refusal:
        read_table(f"http://ann:s3cret@{server}/absent.csv?sig=s3cret")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("text", ["A\rB\r", "# exported today\nA\nB\n", "```json\nA\nB\n```\n"])
def test_json_lines_may_have_comments_and_any_line_ends(text, read):
    assert read(text.replace("A", '{"x": 1}').replace("B", '{"x": 2}'), "t.jsonl").frame.x.tolist() == [1, 2]
