"""Every packaged config trains, evaluates and predicts on a GPU."""

import json
import math
from pathlib import Path

import pytest

import dialog_latent
from dialog_latent.commands.main import main
from dialog_latent.settings import config_folder

CORPUS = Path(__file__).parents[2] / "fixtures" / "format1" / "corpus"
FILES = sorted(config_folder().rglob("*.jsonnet"))
CONFIGS = [path.relative_to(config_folder()).with_suffix("").as_posix() for path in FILES]
CONFIGS.remove("multi_gpu")  # Its workers are other processes, and need four GPUs.
SHORT = {"trainer.num_epochs": 1, "data_loader.batch_size": 16}


@pytest.fixture(scope="module")
def archives():
    return {}


@pytest.fixture
def trained(archives, gpu, config, train):
    """Trains a config once on each kind of device, and its stage 1 before it."""

    def archive(name):
        if (name, bool(gpu)) not in archives:
            model = config(name, vae="stage 1")["model"]
            stage_one = Path(name).with_name("vae").as_posix()
            vae = archive(stage_one) if model.get("pretrained_file", None) == "stage 1" else ""
            archives[name, bool(gpu)] = train(name, SHORT, data=CORPUS, vae=vae)
        return archives[name, bool(gpu)]

    return archive


@pytest.mark.parametrize("name", CONFIGS)
def test_train_evaluate_and_predict(trained, tmp_path, name):
    archive, output = str(trained(name)), tmp_path / "output.json"
    options = ["--cuda-device", "0", "--output-file", str(output)]
    few = {"model.replies": {"num_responses": 3, "max_length": 10}}
    replies = hasattr(model := dialog_latent.load(archive), "reply")
    assert model._model.device.type == "cuda"

    overrides = ["--overrides", json.dumps(few if replies else {})]
    assert main(["evaluate", archive, f"{CORPUS}#test", *options, *overrides]) == 0
    metrics = json.loads(output.read_text())
    assert math.isfinite(metrics["asl" if replies else "nll"])

    request = {"context": ["Hello.", "Where can I find the rice?"]} if replies else {"sample": 3}
    (tmp_path / "input.jsonl").write_text(json.dumps(request))
    assert main(["predict", archive, str(tmp_path / "input.jsonl"), *options, *overrides]) == 0
    assert len(json.loads(output.read_text())["responses" if replies else "sentences"]) == 3


@pytest.mark.parametrize("name", ["vae", "baselines/hred"])
def test_training_takes_the_gpu_unasked(gpu, untrained, name):
    assert untrained(name, data=CORPUS).model.device.type == "cuda"


@pytest.mark.parametrize(
    "name", [each for each in CONFIGS if Path(each).name not in ("vae", "retrieval")]
)
def test_no_decoding_step_waits_for_the_host(trained, count_waits, name):
    """Finished replies are dropped between steps, but only after every eighth."""
    model = dialog_latent.load(trained(name))

    def waits(steps):
        options = {"num_responses": 3, "min_length": steps, "max_length": steps}
        return count_waits(lambda: model.reply(["Hello.", "Is it free?"], **options))

    few, many = waits(2), waits(7)
    assert not {place: count for place, count in (many - few).items() if count >= 5}
