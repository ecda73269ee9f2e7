import bz2
import csv
import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planted
from planted import InputError, read_graph
from planted.io import sources
from planted.io.labels import read_labels

FORMS = Path(__file__).parent / "forms"


def table(name):
    with (FORMS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def edges_of(graph):
    edges = graph.merged_edges()
    return {frozenset(graph.nodes[[a, b]]): w for a, b, w in zip(edges.source, edges.target, edges.weight, strict=True)}


@pytest.mark.parametrize("row", table("expected.csv"), ids=lambda row: row["file"])
def test_every_good_form_is_the_same_graph(row):
    western = {"李明": "Björk", "Ольга": "François"}
    names = {
        each["name"]: {
            "names": each["name"],
            "western": western.get(each["name"], each["name"]),
            "numbers0": each["number0"],
            "numbers1": str(int(each["number0"]) + 1),
        }[row["ids"]]
        for each in table("truth.csv")
    }
    weighted = row["total_weight"] != "102"
    expected = {
        frozenset([names[e["source"]], names[e["target"]]]): float(e["weight"]) if weighted else 1
        for e in table("good/header.csv")
    }
    graph = read_graph(FORMS / "good" / row["file"])
    assert (graph.n_nodes, graph.total_weight) == (24, float(row["total_weight"]))
    assert edges_of(graph) == expected


@pytest.mark.parametrize("row", table("bad.csv"), ids=lambda row: row["file"])
def test_every_bad_form_is_refused_with_its_cause_and_line(row, command):
    outcome = command("communities", FORMS / "bad" / row["file"])
    cause = outcome.stderr.splitlines()[-1].split(row["file"])[1]
    assert outcome.exit_code == 2
    assert all(word in cause for word in row["cause"].split())
    assert not row["line"] or f"line {row['line']}:" in cause


PATH = {frozenset(["ann", "bob"]): 1.5, frozenset(["bob", "cy"]): 2000}
SAME = [
    "ann,bob,1.5\nbob,cy,2000",
    "ann|bob|1.5\rbob|cy|2e3\r",
    "  ann   bob\t1.5 \n\n# a comment\nbob cy 2000\n",
    "sep=;\nFrom;To;Weight\nann;bob;1,5\nbob;cy;2.000,0\n",
    'weight,target,source\n1.5,bob,ann\n"2,000",cy,bob\n',
    "Exported,2024\n\n,source,target,weight\n0,ann,bob,1.5\n1,bob,cy,2000\n",
    "source,target,weight\nann,bob,1.5\nsource,target,weight\nbob,cy,2 000\n",
    'gene_a, gene_b, hours\n"ann", "bob", 1.5\n"bob", "cy", 2000\n',
    "source,target,weight,note\nann,bob,1.5\nbob,cy,2000,new,,\n",
    "date,source,target,weight\n2024-01-01,ann,bob,1.5\n2024-01-02,bob,cy,2000\n",
    "ann bob {'weight': 1.5}\nbob cy {'weight': 2000}\n",
    ",ann,bob,cy\ncy,0,2000,0\nann,0,1.5,\nbob,1.5,0,2000\n",
    "ann bob cy\nann 0 1.5 0\nbob 1.5 0 2000\ncy 0 2000 0\n",
    "ann,bob,cy\n0,1.5,0\n1.5,0,2000\n0,2000,0\n",
    '% net\n*vertices 3\n1 ann 0.1 0.2\n2 "bob"\n3 cy\n*Arcs\n1 2 1.5 c Blue\n*Edges\n3 2 2000\n',
    "*Vertices 3\n1 ann\n2 bob\n3 cy\n*Matrix\n0 1.5 0\n0 0 2000\n0 0 0\n",
    '{"nodes": [{"name": "ann"}, {"name": "bob"}, {"name": "cy"}],'
    ' "links": [{"source": 0, "target": 1, "value": 1.5}, {"source": 1, "target": 2, "value": 2000}]}',
    'Creator "x"\ngraph\n[ node [ id 1 label "ann" ] node [ id 2 label "bob" ] node [ id 3 label "cy" ]\n'
    "edge [ source 1 target 2 value 1.0 ] edge [ source 1 target 2 value 0.5 ] edge [ source 2 target 1 value 1 ]\n"
    "edge [ source 2 target 3 value 2000 ] ]",
]


@pytest.mark.parametrize("text", SAME)
def test_other_ways_to_save_one_graph(text, saved):
    assert edges_of(read_graph(saved(text, "graph"))) == PATH


def test_files_that_other_libraries_write(tmp_path):
    graph = nx.Graph([("ann", "bob", {"weight": 1.5}), ("bob", "cy", {"weight": 2000.0})])
    frame, other = nx.to_pandas_edgelist(graph), igraph.Graph.TupleList(graph.edges(data="weight"), weights=True)
    writers = [
        *(lambda path, w=w: w(graph, path) for w in (nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek)),
        lambda path: other.write_graphml(str(path)),
        lambda path: other.write_gml(str(path)),
        lambda path: path.write_text(json.dumps(nx.node_link_data(graph, edges="edges"))),
        lambda path: frame.to_excel(path, startrow=2, startcol=1, engine="openpyxl"),
        lambda path: frame.set_index("source").to_parquet(path),
        lambda path: nx.to_pandas_adjacency(graph).to_parquet(path),
        lambda path: path.write_bytes(bz2.compress(SAME[0].encode())),
        lambda path: frame.to_csv(path, compression={"method": "zip", "archive_name": "edges.csv"}),
    ]
    for at, write in enumerate(writers):
        write(tmp_path / f"{at}.xlsx")
        assert edges_of(read_graph(tmp_path / f"{at}.xlsx")) == PATH, at


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nc,d\n",
        "#ai,#ml\n#ml,#data\n",
        "ann,bob\ncy,dee\n",
        "node1,node2\nnode3,node4\n",
        "1 2\n2 3\n",
        "u,v\nv,w\n",
        "x,7\n1,2\n",
    ],
)
def test_a_headerless_file_keeps_its_first_edge(text, saved):
    assert read_graph(saved(text)).n_edges == 2


NAMES = st.text(st.characters(codec="utf-8", categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=8)


@given(
    st.lists(st.tuples(NAMES, NAMES).map(lambda pair: [f"{pair[0].strip()}a", f"{pair[1].strip()}b"]), min_size=1),
    st.sampled_from(",;\t"),
)
def test_names_survive_exactly(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("names") / "edges.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([["source", "target"], *rows])
    graph = read_graph(path)
    assert graph.nodes.tolist() == list(dict.fromkeys(name for row in rows for name in row))
    assert graph.nodes[np.column_stack([graph.edges.source, graph.edges.target])].tolist() == rows


def test_many_names_are_numbered_in_order_of_appearance(saved):
    ends = np.random.default_rng(0).integers(150_000, size=(200_000, 2)).astype(str)
    graph = read_graph(saved("".join(f"n{a},n{b}\n" for a, b in ends)))
    codes, names = pd.factorize(ends.ravel())
    assert graph.nodes.tolist() == [f"n{name}" for name in names]
    assert np.array_equal(np.column_stack([graph.edges.source, graph.edges.target]).ravel(), codes)


def test_merging_rules_and_their_notices(saved):
    graph = read_graph(saved("a,b,1\na,b,2\nb,a,2.5\nc,c,1\nd,e,0\n"))
    assert (graph.nodes.tolist(), edges_of(graph), len(graph.edges)) == (list("abcde"), {frozenset("ab"): 3}, 5)
    for words in "1 repeated row", "both directions", "1 self-loop", "weight 0", "column 3":
        assert any(words in notice for notice in graph.notices)


def test_gset_keeps_its_lone_nodes_and_its_signs(saved):
    graph = read_graph(saved("4 2 \n1 2 1\n2 3 -1\n"))
    assert (graph.nodes.tolist(), graph.edges.weight.tolist()) == (list("1234"), [1, -1])


@pytest.mark.parametrize(
    ("text", "message", "options", "total"),
    [
        ("a,b,1700000000\nb,c,1700000500\n", "timestamps.*--unweighted", {"unweighted": True}, 2),
        ("source,target,calls,minutes\na,b,1,7\nb,c,2,9\n", '"calls" or "minutes"', {"weight": "Minutes"}, 16),
        ("1700000000 5 6\n1700000020 6 7\n", "--source", {"source": 2, "target": 3, "unweighted": True}, 2),
        ("a;b;1,250\nb;c;2,500\n", "line 1.*--decimal", {"decimal": ","}, 3.75),
        (",x,y,z,w\na,1,0,1,0\nb,0,1,1,1\n", "not square.*--bipartite", {"bipartite": True}, 5),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, message, options, total, saved):
    with pytest.raises(InputError, match=message):
        read_graph(saved(text))
    assert read_graph(saved(text), **options).total_weight == total


def test_sheets_and_encodings_can_be_chosen(tmp_path, saved):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, count in ("Old", 2), ("New", 3):
            pd.DataFrame({"from": range(count), "to": range(1, count + 1)}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r'"Old", "New".*--sheet'):
        read_graph(tmp_path / "book.xlsx")
    assert read_graph(tmp_path / "book.xlsx", sheet="new").nodes.tolist() == list("0123")
    assert read_graph(saved("from,to\n東京,大阪\n".encode("shift_jis")), encoding="shift_jis").nodes.tolist() == [
        "東京",
        "大阪",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\na,b\n\nc,\n", "line 4: the source or the target is missing"),
        ("source,target\na,b\nb,c\nOkafor, Ada,c\n", "line 4: the row has 3 fields"),
        ('source,target\na,"b\nb,c\nc,d\n', "line 2.*quote"),
        ("a,b,heavy\nb,c,1\nc,a,2\n", 'line 1: the weight "heavy"'),
        ("a,b,1\nb,c,inf\n", "line 2: the weight is infinite"),
        ("p edge 3 1\ne 1 4\n", "line 2: there is no node 4"),
        ("p edge 3 5\ne 1 2\n", "truncated"),
        ("p edge 1000000000000 1\ne 1 2\n", "above the limit"),
        ("*Vertices 1000000000000\n*Edges\n1 2\n", "above the limit"),
        ("1000000000000 1\n1 2 1\n", "above the limit"),
        ("%%MatrixMarket matrix coordinate real general\n1000000000000 1000000000000 1\n1 2 1\n", "above the limit"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1000000000000\n1 2 1\n", "far more than the file holds"),
        ("<graphml><graph><node id='a'/><edge source='a' target='b'/></graph></graphml>", "not declared"),
    ],
)
def test_faults_are_named(text, message, saved):
    with pytest.raises(InputError, match=message):
        read_graph(saved(text))


def test_compressed_files_that_expand_too_far_are_refused(saved, monkeypatch):
    rows = b"a,b\n" * 2_000_000
    assert read_graph(saved(gzip.compress(rows))).total_weight == 2_000_000
    monkeypatch.setattr(sources, "ALWAYS_ALLOWED", 1_000_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("edges.csv", rows)
    for data in gzip.compress(rows), packed.getvalue():
        with pytest.raises(InputError, match="expands past the limit"):
            read_graph(saved(data))


@pytest.mark.parametrize("row", table("expected.csv"), ids=lambda row: row["file"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(row, saved):
    original, rng = (FORMS / "good" / row["file"]).read_bytes(), random.Random(0)
    for _ in range(25):
        at = rng.randrange(rng.choice([60, len(original)]))
        patch = rng.choice([b"", b'"', b"\n", b",", b" ", b"-", b"9", b"#", b"\xff", b"\t", b"]"])
        damaged = original[:at] + patch + original[at + rng.choice([0, 1, 9, len(original)]) :]
        try:
            graph = read_graph(saved(damaged))
        except InputError:
            continue
        assert isinstance(graph, planted.Graph)
        assert np.isfinite(graph.adjacency.data).all()


@pytest.mark.parametrize("text", ["target,weight\na,1.5\nb,2\n", "source,target,weight\n,a,1.5\n,b,2\n"])
def test_weights_are_never_read_as_nodes(text, saved):
    with pytest.raises(InputError, match="only one column of nodes"):
        read_graph(saved(text))


def test_a_label_typed_in_several_ways_is_one_label(saved):
    file, notices = saved("node,group\na,Sales\nb,Sales\nc,SALES.\nd,X\ne,x\n"), []
    assert read_labels(file, np.array(list("abcde")), notices) == ["Sales", "Sales", "Sales", "X", "x"]
    assert 'read the label "SALES." as "Sales"' in notices[0]
