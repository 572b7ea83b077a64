import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import pathsieve as ps

GMT_ADDRESS, GMT = "/2024.1.Hs/h.all.v2024.1.Hs.symbols.gmt", b"SET\tna\tTP53\tMYC\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path, 404)
        if isinstance(content, int):
            self.send_error(content)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.bytes_withheld))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *message):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Stands in for every source, so that no test can reach a real one."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.bytes_withheld, server.url = {GMT_ADDRESS: GMT}, 0, f"http://127.0.0.1:{server.server_port}"
    server.stop = lambda: (server.shutdown(), server.server_close())
    for source in ("XENA", "GEO", "MSIGDB", "STRING"):
        monkeypatch.setenv(f"PATHSIEVE_{source}_URL", server.url)
    monkeypatch.setenv("PATHSIEVE_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.stop()


def series(platform):
    return gzip.compress(
        f'!Series_title\t"t"\n!Sample_platform_id\t"{platform}"\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM1"\n"p1"\t7\n!series_matrix_table_end\n'.encode()
    )


def test_a_download_is_recorded_and_then_needs_no_network(run, server, tmp_path):
    server.files = {f"/mirror{GMT_ADDRESS}": GMT}
    command = ("fetch", "msigdb", "hallmark", "--out", tmp_path / "kept", "--base-url", f"{server.url}/mirror/")
    code, output, _ = run(*command)
    path = Path(output.strip())
    assert (code, path.read_bytes(), path.is_relative_to(tmp_path / "kept")) == (0, GMT, True)
    record = json.loads(Path(f"{path}.source.json").read_text())
    assert (record["url"], record["sha256"]) == (f"{server.url}/mirror{GMT_ADDRESS}", hashlib.sha256(GMT).hexdigest())
    server.stop()
    assert run(*command)[:2] == (0, output)
    code, _, messages = run(*command, "--refresh")
    assert (code, "offline" in messages, path.read_bytes()) == (2, True, GMT)


def test_a_damaged_copy_is_downloaded_again():
    (path,) = ps.fetch("msigdb", "h.all")
    path.write_bytes(GMT[:5])
    assert ps.fetch("msigdb", "h.all")[0].read_bytes() == GMT


@pytest.mark.parametrize(
    ("content", "withheld", "cause"),
    [
        (b"OTHER\tna\tEGFR", 9, "failed"),
        (gzip.compress(GMT, mtime=0)[:-4], 0, "incomplete gzip"),
        (b"<!DOCTYPE html><p>Log in", 0, "HTML"),
        (b"", 0, "empty"),
        (503, 0, "server failed"),
        (404, 0, "Is the name right"),
    ],
    ids=range(6),
)
def test_a_failed_download_leaves_the_earlier_one_whole(server, content, withheld, cause):
    (path,) = ps.fetch("msigdb", "h.all")
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    server.files[GMT_ADDRESS], server.bytes_withheld = content, withheld
    with pytest.raises(ps.InputError, match=cause):
        ps.fetch("msigdb", "h.all", refresh=True)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_xena_with_and_without_gzip(server):
    server.files = {
        "/TCGA.LUAD.sampleMap/HiSeqV2.gz": gzip.compress(b"sample\tTCGA-05-4249-01\nTP53\t9.5\n"),
        "/TCGA.LUAD.sampleMap/LUAD_clinicalMatrix.gz": 403,
        "/TCGA.LUAD.sampleMap/LUAD_clinicalMatrix": b"sampleID\tage\nTCGA-05-4249-01\t67\n",
        "/survival/LUAD_survival.txt": b"sample\tOS\nTCGA-05-4249-01\t0\n",
    }
    expression, *tables = ps.fetch("xena", "tcga-luad")
    assert ps.read_expression(expression).to_dict("list") == {"TP53": [9.5]}
    assert [list(ps.read_samples(path)) for path in tables] == [["age"], ["OS"]]


def test_a_geo_series_comes_with_its_platform(server):
    server.files = {
        "/series/GSE50nnn/GSE50081/matrix/GSE50081_series_matrix.txt.gz": series("GPL570"),
        "/platforms/GPLnnn/GPL570/annot/GPL570.annot.gz": gzip.compress(b"^Annotation\nID\tGene symbol\np1\tTP53\n"),
    }
    assert ps.read_expression(ps.fetch("geo", "GSE50081")[0]).to_dict("list") == {"TP53": [7]}


def test_a_geo_series_on_two_platforms_without_annotation(server):
    folder = "/series/GSEnnn/GSE12/matrix/"
    matrices = {f"GSE12-{platform}_series_matrix.txt.gz": series(platform) for platform in ("GPL1", "GPL2")}
    server.files = {folder + name: content for name, content in matrices.items()}
    server.files[folder] = "".join(f'<a href="{name}">{name}</a>' for name in matrices).encode()
    for _ in ("online", "offline"):
        with pytest.warns(ps.PathsieveWarning, match="no annotation file"):
            assert [path.name for path in ps.fetch("geo", "GSE12")] == list(matrices)
        server.stop()


def test_string_comes_with_its_symbols(server):
    parts = {"links": b"protein1 protein2 combined_score\n9606.A 9606.B 900\n", "info": b"9606.A\tTP53\n9606.B\tMDM2\n"}
    for part, content in parts.items():
        server.files[f"/protein.{part}.v12.0/9606.protein.{part}.v12.0.txt.gz"] = gzip.compress(content)
    assert ps.read_network(ps.fetch("string", "human")[0]).genes == ["MDM2", "TP53"]


@pytest.mark.parametrize(
    "arguments",
    ["geo GPL570", "xena LUAD/HiSeq", "string yeast", "msigdb h.all --release latest", "geo GSE1 --base-url here"],
)
def test_a_mistyped_name_is_refused_before_anything_is_written(run, tmp_path, arguments):
    code, _, messages = run("fetch", *arguments.split())
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert arguments.split()[-1] in messages
