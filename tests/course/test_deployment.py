"""What must hold where users run Chambers, tried without those machines."""

import runpy
import zipfile
from pathlib import Path

import pytest
from classroom import TEN, Classroom
from support import lay_out
from traitlets.config import Config

from bpl_kernel.course.lms import Export, export
from bpl_kernel.course.student import client
from bpl_kernel.interpreter import confinement

CONFIG = Path(__file__).parents[2] / "deploy/jupyterhub_config.py"


@pytest.mark.parametrize(
    ("settings", "address", "is_contained"),
    [
        ({}, "http://127.0.0.1:8000", False),
        ({"HUB_ADDRESS": "http://:9000/class"}, "http://127.0.0.1:9000/class", False),
        (
            {"HUB_ADDRESS": "https://:443", "STUDENT_ADDRESS": "https://hub.example/"},
            "https://hub.example",
            False,
        ),
        ({"HUB_ADDRESS": "http://0.0.0.0:9000", "HUB_HOST": "hub"}, "http://hub:9000", True),
    ],
)
def test_students_are_given_an_address_that_they_can_reach(monkeypatch, settings, address, is_contained):
    for name, value in settings.items():
        monkeypatch.setenv(f"CHAMBERS_{name}", value)
    config = runpy.run_path(CONFIG, {"get_config": Config})["c"]
    assert config.Spawner.environment["CHAMBERS_SERVICE"] == f"{address}/services/chambers"
    assert config.JupyterHub.bind_url == settings.get("HUB_ADDRESS", address)
    assert (config.Spawner.cmd == ["jupyterhub-singleuser"]) == is_contained
    assert (config.JupyterHub.get("hub_connect_ip") == "hub") == is_contained


def test_the_autograder_pins_only_the_interpreter(tmp_path):
    export("gradescope", Export(str(Classroom(tmp_path, TEN).chamber.folder), tmp_path / "a.zip"))
    lines = zipfile.ZipFile(tmp_path / "a.zip").read("requirements.txt").decode().split()
    assert [line.partition("==")[0] for line in lines if "==" in line] == ["basedpl"]
    assert any(line.startswith("numpy>=") for line in lines)


def test_the_interpreter_is_copied_off_a_windows_drive(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    lay_out(tmp_path, {"c/bpl": "program", "mounts": f"/dev/sda / ext4 rw 0 0\nC: {tmp_path}/c 9p rw 0 0\n"})
    copy = confinement.confinable(tmp_path / "c/bpl", "bpl-1", tmp_path / "mounts")
    assert (copy.parent, copy.read_text()) == (tmp_path / "cache/chambers", "program")
    assert confinement.confinable(copy, "bpl-2", tmp_path / "mounts") == copy


def test_https_has_certificates_where_python_has_none(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    (handler,) = (
        handler for handler in client._opener("https://a").handlers if hasattr(handler, "https_open")
    )
    assert handler._context.cert_store_stats()["x509_ca"] > 0
