"""`titrant fetch-demo`, against a server on this machine that is laid out as PhysioNet is."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

from titrant.cli import app
from titrant.core.errors import TitrantError
from titrant.warehouse import demo


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def url(mimic, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (mimic / "LICENSE.txt").write_text("Open Database License")
    (mimic / "hosp/omr.csv.gz").write_text("a table that titrant does not read")
    sums = [f"{hashlib.sha256(content).hexdigest()} {name}\n" for name, content in contents(mimic).items()]
    (mimic / "SHA256SUMS.txt").write_text("".join(sums))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mimic)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_tables_and_the_licence_arrive(mimic, url, tmp_path):
    assert CliRunner().invoke(app, ["fetch-demo", str(tmp_path / "demo"), "--url", url]).exit_code == 0
    expected = contents(mimic)
    del expected["SHA256SUMS.txt"], expected["hosp/omr.csv.gz"]
    assert contents(tmp_path / "demo") == expected


def test_a_damaged_download_is_not_kept_and_a_rerun_fetches_only_the_rest(mimic, url, tmp_path):
    served = mimic / "icu/chartevents.csv.gz"
    whole = served.read_bytes()
    served.write_bytes(whole[:-1])
    with pytest.raises(TitrantError, match=r"chartevents\.csv\.gz does not match its checksum"):
        demo.fetch_demo(tmp_path / "demo", url)
    served.write_bytes(whole)
    rest = ["icu/chartevents.csv.gz", "hosp/transfers.csv.gz", "hosp/labevents.csv.gz"]
    assert demo.fetch_demo(tmp_path / "demo", url) == rest


def test_a_users_own_file_is_never_replaced(url, tmp_path):
    (tmp_path / "full/icu").mkdir(parents=True)
    (tmp_path / "full/icu/chartevents.csv.gz").write_bytes(b"the full table")
    with pytest.raises(TitrantError, match="is not the demo's file"):
        demo.fetch_demo(tmp_path / "full", url)
    assert contents(tmp_path / "full") == {"icu/chartevents.csv.gz": b"the full table"}


def test_a_wrong_address_is_named(mimic, url, tmp_path):
    with pytest.raises(TitrantError, match=r"Cannot download .*/3\.1/SHA256SUMS\.txt: File not found"):
        demo.fetch_demo(tmp_path / "demo", url + "3.1")
    with pytest.raises(TitrantError, match="must begin with https"):
        demo.fetch_demo(tmp_path / "demo", str(mimic))
    (mimic / "SHA256SUMS.txt").write_text("<html>Log in</html>")
    with pytest.raises(TitrantError, match="is not the MIMIC-IV demo"):
        demo.fetch_demo(tmp_path / "demo", url)
    assert not (tmp_path / "demo").exists()


def test_a_file_past_the_limit_is_refused(url, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "LARGEST_FILE_BYTES", 100)
    with pytest.raises(TitrantError, match="larger than 100 bytes"):
        demo.fetch_demo(tmp_path / "demo", url)
