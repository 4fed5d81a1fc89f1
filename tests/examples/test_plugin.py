"""The example package, used as docs/extending.md says. It runs in other processes, so that what it
registers does not reach the other tests.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from dialog_latent.commands.main import main

ROOT = Path(__file__).parents[2]


def test_it_installs_trains_and_chats(tmp_path, capsys):
    source = shutil.copytree(ROOT / "examples/plugin", tmp_path / "source")
    installed, work = tmp_path / "installed", tmp_path / "work"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [installed, ROOT]))}
    configs = shutil.copytree(source / "configs", work)

    def run(*command, typed=""):
        options = {"cwd": work, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, "-m", *command], input=typed, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    run("pip", "install", *offline, "--target", installed, source)
    shutil.rmtree(source)

    stages = [configs / "pooled_vae.jsonnet", configs / "cued_cgan.jsonnet"]
    fit = ["fit", ROOT / "fixtures/format1/corpus", "-s", "mine", "--configs", *stages]
    run("dialog_latent", *fit, "--epochs", "2", "--include-package", "dialog_extras")
    assert 0 <= json.loads((work / "mine/test_metrics.json").read_text())["asks"] <= 1

    assert main(["chat", str(work / "mine")]) == 1
    assert "--include-package" in capsys.readouterr().err

    (work / ".allennlp_plugins").write_text("dialog_extras\n")
    printed = run("dialog_latent", "chat", "mine", typed="How much is it?\nThank you.\n")
    assert len(printed.strip().splitlines()) == 2
