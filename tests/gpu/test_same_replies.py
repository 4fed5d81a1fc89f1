import pytest

from tests.archives.test_format1 import ANSWERS, FIXTURES, answers_now, outputs


@pytest.mark.parametrize(
    "name", ["cgan", "pretrained_cgan", "baselines_seq2seq", "baselines_seq2seq_mmi"]
)
def test_a_gpu_gives_the_cpus_replies_in_float32(gpu, precision, name):
    precision("float32")
    name = f"archives/{name}.tar.gz"
    assert outputs(answers_now(FIXTURES / name, name, cuda_device=0)) == outputs(ANSWERS[name])
