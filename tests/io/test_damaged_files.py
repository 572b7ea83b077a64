"""Whatever happens to a file, the result is usable or the error is our own."""

import contextlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pathsieve as ps

pytestmark = pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")

FRAME = pd.DataFrame({"s1": [1.5, 3], "s2": [2, 4.0]}, pd.Index(["TP53", "MYC"], name="gene"))
FRAME.to_excel(_workbook := io.BytesIO())
FILES = {
    "a.csv": b'"",s1,s2\n"TP53",1.5,2\n2-Sep,"3,5",NA\n',
    "a.tsv": b"sample\tclass\tage\nTCGA-AA-0001\tx\t1\nTCGA-AA-0002\ty\t\n",
    "a.gct": b"#1.3\n1\t2\t1\t1\nid\tname\ts1\ts2\nage\tna\t5\t6\np1\tTP53\t1\t2\n",
    "a.cls": b"2 2 1\n# x y\n0 1\n",
    "series.txt": b'!Sample_geo_accession\t"s1"\t"s2"\n!Sample_characteristics_ch1\t"a: 1"\t"b: 2"\n'
    b'!series_matrix_table_begin\n"ID_REF"\t"s1"\t"s2"\n"p1"\t1\t2\n!series_matrix_table_end\n',
    "firehose.txt": b"Hybridization REF\ts1\ts1\ngene\traw_count\tRPKM\nTP53\t1\t2\nMYC\t3\t4\n",
    "star.tsv": b"# v36\ngene_id\tunstranded\tstranded_first\nN_unmapped\t1\t1\nTP53\t2\t3\n",
    "a.counts": b"TP53\t1\nMYC\t2\n__no_feature\t3\n",
    "a.chip": b"Probe\tGene Symbol\tTitle\nTP53\tA /// B\tt\nMYC\tC\tt\n",
    "a.gmt": b"A\tna\tTP53\tMYC\nB\t\tEGFR\n",
    "a.gmx": b"A\tB\nna\tna\nTP53\tMYC\nEGFR\t\n",
    "pairs.csv": b"set,gene\nA,TP53\nA,MYC\n",
    "a.sif": b"A pp B C\nB pd D\nE\n",
    "edges.tsv": b"#node1\tnode2\tscore\nA\tB\t0.5\nB\tC\t0.9\n",
    "links.txt": b"protein1 protein2 combined_score\n1.A 1.B 700\n1.B 1.C 150\n",
    "a.xlsx": _workbook.getvalue(),
    "a.parquet": FRAME.to_parquet(),
}
PIECES = st.sampled_from([*(bytes([byte]) for byte in b'\t\n\r ,;"#!.-0\0\xff'), b"", b"1e999", b"NA", "²".encode()])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 9, 10_000]), PIECES), min_size=1, max_size=3)


def damaged(content, edits):
    for where, length, piece in edits:
        start = int(where * len(content))
        content = content[:start] + piece + content[start + length :]
    return content


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=25)
@given(edits=EDITS)
def test_every_reader_on_a_damaged_file(tmp_path_factory, name, edits):
    folder = tmp_path_factory.getbasetemp()
    (path := folder / name).write_bytes(damaged(FILES[name], edits))
    FRAME.to_csv(clean := folder / "clean.csv")
    for source, probes in [(path, None), (clean, path)]:
        with contextlib.suppress(ps.InputError):
            X = ps.read_expression(source, probes=probes)
            assert X.size and X.index.is_unique and X.columns.is_unique and not np.isinf(X.to_numpy()).any()
    with contextlib.suppress(ps.InputError):
        samples = ps.read_samples(path)
        assert len(samples) and samples.index.is_unique and samples.columns.is_unique
    with contextlib.suppress(ps.InputError):
        assert all(ps.read_gene_sets(path).values())
    with contextlib.suppress(ps.InputError):
        assert len(ps.read_network(path))


MODELS = sorted((Path(__file__).parents[1] / "domain" / "version_1").glob("*.json"))
VALUES = st.sampled_from([None, True, 0, -1, 1e308, -1e308, 1e-320, 10**30, "", "rank", "log-cpm", [], [0], [""], {}])


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node[:2]) if isinstance(node, list) else ():
        yield node, key
        yield from places(child)


def patient_for(signature):
    preprocessing = signature.preprocessing
    means = dict(zip(preprocessing.clinical.names, preprocessing.clinical.centre, strict=True))
    clinical = {one.name: (one.levels or [means.get(one.name, 1.0)])[0] for one in preprocessing.covariates}
    strata = dict.fromkeys(signature.clinical_columns, next(iter(getattr(signature.outcome, "baselines", "")), ""))
    centres = dict(zip(signature.genes, preprocessing.genes.centre, strict=True))
    return pd.DataFrame([dict.fromkeys(signature.required_genes, 1.0) | centres | strata | clinical])


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
@settings(max_examples=120)
@given(data=st.data())
def test_an_edited_model_is_refused_or_predicts_finite_numbers(tmp_path_factory, model, data):
    content = json.loads(model.read_bytes())
    every_place = list(places(content))
    node, key = every_place[data.draw(st.integers(0, len(every_place) - 1))]
    if data.draw(st.booleans()):
        node[key] = data.draw(VALUES)
    else:
        del node[key]
    (path := tmp_path_factory.getbasetemp() / "model.json").write_text(json.dumps(content))
    with contextlib.suppress(ps.InputError):
        signature, patient = ps.load(path), patient_for(ps.load(model))
        assert np.isfinite(signature.linear_predictor(patient)).all()
        assert not signature.predict_frame(patient).filter(regex="^p_|^risk$").isna().any(axis=None)
        signature.explain(patient)


def test_a_model_whose_numbers_overflow_gives_no_prediction(write):
    content = json.loads(MODELS[0].read_bytes())
    content["preprocessing"]["genes"]["scale"][0] = 1e-320
    signature = ps.load(write(json.dumps(content)))
    with pytest.raises(ps.InputError, match="model is damaged"):
        signature.predict(patient_for(signature).assign(**{signature.genes[0]: signature.preprocessing.genes.upper[0]}))


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
@given(edits=EDITS)
def test_a_damaged_model_is_refused_or_can_be_saved_again(tmp_path_factory, model, edits):
    (path := tmp_path_factory.getbasetemp() / "model.json").write_bytes(damaged(model.read_bytes(), edits))
    try:
        signature = ps.load(path)
    except ps.InputError:
        return
    signature.save(path)
    assert ps.load(path) == signature
