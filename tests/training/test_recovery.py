import subprocess
import sys
from pathlib import Path


def test_killed_runs_end_with_the_unbroken_runs_weights():
    script = Path(__file__).parents[2] / "benchmarks" / "kill_and_recover.py"
    printed = subprocess.check_output([sys.executable, script, "--kills", "4"], text=True)
    assert printed.endswith("4 of 4 recoveries match the unbroken run\n")
