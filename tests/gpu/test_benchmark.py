import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_gpu_check_trains_times_and_compares(gpu, capsys):
    benchmark = runpy.run_path(str(ROOT / "benchmarks/gpu.py"))
    del benchmark["PROMPTS"][2:]
    arguments = [str(ROOT / "fixtures/format1/corpus"), "--size", "tiny", "--no-tests"]
    assert benchmark["main"](arguments) == 0
    printed = capsys.readouterr().out
    assert printed.count("s for 3 epochs") == 2 and printed.endswith("Passed\n")
