import os
import subprocess
import sys
from pathlib import Path


def test_killed_runs_end_with_the_unbroken_runs_weights(few_dialogs):
    script = Path(__file__).parents[2] / "benchmarks" / "kill_and_recover.py"
    environment = {**os.environ, "DIALOG_DATA": str(few_dialogs)}
    command = [sys.executable, script, "--kills", "2"]
    printed = subprocess.check_output(command, text=True, env=environment)
    assert printed.endswith("2 of 2 recoveries match the unbroken run\n")
