import runpy
import socket
import sys
from pathlib import Path

import pytest

from dialog_latent import serving
from dialog_latent.commands.main import main


def test_without_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve", "model.tar.gz"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert message.endswith("pip install fastapi uvicorn")


def test_a_port_in_use(capsys):
    pytest.importorskip("fastapi")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "model.tar.gz", "--port", str(taken.getsockname()[1])]) == 1
    assert "choose another with --port" in capsys.readouterr().err


def test_it_listens_on_loopback(cgan_archive, monkeypatch, capsys):
    uvicorn = pytest.importorskip("uvicorn")
    bound = []
    monkeypatch.setattr(uvicorn.Server, "run", lambda _, each: bound.append(each[0].getsockname()))
    assert main(["serve", str(cgan_archive), "--port", "0"]) == 0
    assert f"http://127.0.0.1:{bound[0][1]}" in capsys.readouterr().out
    assert bound[0][0] == "127.0.0.1"


def test_every_module_imports_without_the_extra(monkeypatch):
    """`--include-package` imports them all."""
    for name in {"fastapi", "starlette", "uvicorn", *sys.modules}:
        if name.partition(".")[0] in ("fastapi", "starlette", "uvicorn"):
            monkeypatch.setitem(sys.modules, name, None)
    for path in Path(serving.__file__).parent.glob("*.py"):
        runpy.run_path(str(path))
