import json
import logging
import shutil
import sys

import pytest
import torch

import dialog_latent
from dialog_latent import UserError
from dialog_latent.commands.main import main
from dialog_latent.files import read_json
from dialog_latent.fitting.options import FitOptions
from dialog_latent.fitting.run import fit_folder, make_plan

STAGES = ["vae", "cgan"]
QUICK = {"model.metrics": {"names": ["bleu", "ppl"]}, "model.replies.num_responses": 2}


@pytest.fixture
def fit(few_dialogs, tmp_path):
    def run(name="run", **options):
        options = {"data": few_dialogs, "epochs": 1, "overrides": QUICK, **options}
        return fit_folder(FitOptions(serialization_dir=tmp_path / name, **options))

    return run


@pytest.fixture
def plan(few_dialogs, tmp_path):
    given = {"data": few_dialogs, "serialization_dir": tmp_path / "run", "configs": STAGES}
    return lambda **options: make_plan(FitOptions(**given | options))


def test_the_function_returns_a_model_and_leaves_the_callers_logging(few_dialogs, tmp_path):
    options = {"epochs": 1, "minutes": 50, "overrides": QUICK}
    before = list(logging.getLogger().handlers), logging.getLogger().level, sys.excepthook
    model = dialog_latent.fit(few_dialogs, tmp_path, configs=STAGES, **options)
    assert len(model.reply("Hello.", num_responses=2)) == 2
    assert (logging.getLogger().handlers, logging.getLogger().level, sys.excepthook) == before
    again = tmp_path / "again.json"
    assert (
        main(["evaluate", str(tmp_path), f"{few_dialogs}#test", "--output-file", str(again)]) == 0
    )
    assert read_json(again)["ppl"] == read_json(tmp_path / "test_metrics.json")["ppl"]

    first, second = (read_json(tmp_path / f"stage{n}/config.json")["trainer"] for n in (1, 2))
    spent = read_json(tmp_path / "stage1/metrics.json")["seconds_spent"] / 60
    assert first["minutes"] == 35 and 35 < second["minutes"] <= 50 - spent
    dialog_latent.fit(few_dialogs, tmp_path, **options)  # It remembers its configs.


def test_the_seed_changes_the_weights_and_not_the_split(fit):
    runs = [
        fit(name, configs="vae", overrides=None, seed=seed)
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    ]
    a, b, c = (read_json(run / "test_metrics.json")["nll"] for run in runs)
    assert a == b != c
    assert read_json(runs[0] / "fit.json")["data"] == read_json(runs[2] / "fit.json")["data"]


def test_a_sample_of_the_test_split_is_the_same_for_every_model(fit):
    slow = QUICK | {"trainer.test_contexts": 3}
    runs = (
        fit("a", configs="baselines/hred", overrides=slow),
        fit("b", configs="baselines/retrieval", test_contexts=3),
    )
    first, second = (
        [
            json.loads(line)["context"][-1]
            for line in (run / "replies.jsonl").read_text().splitlines()
        ]
        for run in runs
    )
    assert first == second and len(first) == 3
    assert read_json(runs[0] / "test_metrics.json")["sample"].startswith("3 of ")


def test_an_edited_config_is_refused_once_its_stage_has_trained(fit, tmp_path):
    first, second = tmp_path / "first.jsonnet", tmp_path / "second.jsonnet"
    first.write_text("\ufeff(import 'vae.jsonnet')\r\n{ model+: { latent_dim: 8 } }")
    second.write_text("(import 'training_config/cgan.jsonnet') { model+: { rankr: 1 } }")
    with pytest.raises(UserError, match="rankr"):
        fit(configs=[first, second])
    trained = (tmp_path / "run/stage1/model.tar.gz").stat().st_mtime_ns

    first.write_text(first.read_text().replace("8", "9"))
    with pytest.raises(UserError, match=r"model\.latent_dim = 8, and that is now 9"):
        fit(configs=[first, second])
    first.write_text(first.read_text().replace("9", "8"))
    second.write_text("import 'cgan.jsonnet'")
    moved = shutil.move(tmp_path / "run", tmp_path / "moved")
    fit("moved", configs=[first, second])
    assert (moved / "stage1/model.tar.gz").stat().st_mtime_ns == trained

    second.write_text("(import 'cgan.jsonnet') { model+: { adversarial_weight: 7 } }")
    with pytest.raises(UserError, match="adversarial_weight"):
        fit("moved", configs=[first, second])


def test_a_format_1_run_is_held_to_the_users_own_keys_alone(few_dialogs, tmp_path):
    old = few_dialogs.parent
    folder = shutil.copytree(old / "interrupted_fit", tmp_path / "run")
    configs = [old / "small_vae.jsonnet", old / "small_cgan.jsonnet"]
    given = {"data": few_dialogs, "serialization_dir": folder, "configs": configs}
    plan = make_plan(FitOptions(**given))
    assert plan.config_of(plan.stages[1])["trainer"]["validation_metric"] == "+keyword_relevance"
    with pytest.raises(UserError, match="code_guidance"):
        make_plan(FitOptions(**given, overrides={"model.code_guidance": 7}))


def test_each_override_goes_to_the_stages_that_take_it(plan):
    overrides = {"model.latent_dim": 8, "model.ranker.candidates": 2, "trainer.patience": 3}
    overrides |= {"stage2.trainer.patience": 4, "vocabulary.max_vocab_size": 50}
    first, second = (stage.config for stage in plan(overrides=json.dumps(overrides)).stages)
    assert first["model"]["latent_dim"] == 8 and "latent_dim" not in second["model"]
    assert second["model"]["ranker"]["candidates"] == 2 and "ranker" not in first["model"]
    assert (first["trainer"]["patience"], second["trainer"]["patience"]) == (3, 4)
    assert "max_vocab_size" not in second["vocabulary"]


def test_an_override_of_the_reader_reaches_held_out_data_too(plan):
    overrides = {"stage2.dataset_reader.max_turns": 2, "dataset_reader.max_instances": 9}
    overrides |= {"dataset_reader.shuffle_history": True, "dataset_reader.held_out": False}
    overrides |= {"validation_dataset_reader.shuffle_history": False}
    first, second = (
        s.config["validation_dataset_reader"] for s in plan(overrides=overrides).stages
    )
    assert second["max_turns"] == 2 and "max_turns" not in first
    assert second["held_out"] and not second["shuffle_history"] and "max_instances" not in second

    whole = {"dataset_reader": {"type": "custom", "max_instances": 9}}
    (stage,) = plan(configs="baselines/hred", overrides=whole).stages
    assert stage.config["validation_dataset_reader"] == {"type": "custom", "held_out": True}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"configs": ["cgan", "vae"]}, "not a stage 1 and then a stage 2"),
        ({"configs": ["vae"], "base": "gpt2"}, "--base would be ignored"),
        ({"configs": ["vae"], "epochs": [1, 2]}, "more numbers"),
        ({"overrides": {"model.latent_size": 3}}, "fits no stage"),
        ({"overrides": "{oops"}, "not JSON"),
        ({"minutes": float("nan")}, "more than 0"),
        ({"from_archive": "nowhere"}, "no such archive"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(plan, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        plan(**options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "name", ["cgan", "pretrained_cgan", "baselines_dialogwae", "baselines_retrieval"]
)
def test_a_finished_model_carries_on_with_new_words(fit, few_dialogs, tmp_path, name):
    archive = few_dialogs.parent / "archives" / f"{name}.tar.gz"
    new = tmp_path / "new.txt"
    new.write_text("\n\n".join(f"Is the zebra in {n}?\nThe zebra is, quokka." for n in range(40)))
    still = {} if "retrieval" in name else {"trainer.optimizer": {"type": "sgd", "lr": 0}}
    run = fit(data=new, from_archive=archive, overrides=QUICK | still)

    old, tuned = (dialog_latent.load(path)._model for path in (archive, run))
    known, words = (each.vocab.get_token_to_index_vocabulary() for each in (old, tuned))
    assert known.items() < words.items() and {"zebra", "quokka"} <= words.keys() - known.keys()
    after = dict(tuned.named_parameters())
    for key, before in old.named_parameters() if still else ():
        torch.testing.assert_close(after[key][: len(before)], before, msg=key)


def test_placeholders_stay_on_when_the_new_corpus_is_public(fit, tmp_path):
    own = tmp_path / "own.txt"
    own.write_text(
        "\n\n".join(f"Where is order {70000 + n}?\n{70000 + n} ships." for n in range(40))
    )
    first = fit("first", data=own, configs="baselines/retrieval")
    tuned = dialog_latent.load(fit("tuned", data=None, from_archive=first, test_contexts=2))
    assert tuned._model.manifest.corpus == "sample" and tuned._model.manifest.private
    assert tuned.reply("Where is order 81234?")[0] == "81234 ships."


def test_a_base_implies_the_pretrained_model_which_carries_on_without_it(fit, llama, tmp_path):
    base = shutil.copytree(llama, tmp_path / "base")
    short = QUICK | {"model.replies.max_length": 4, "model.max_length": 4}
    first = fit("first", base=base, overrides=short, test_contexts=2)
    shutil.rmtree(base)
    tuned = fit("tuned", from_archive=first, overrides=short, test_contexts=2)
    assert read_json(tuned / "fit.json")["configs"] == ["pretrained/vae", "pretrained/cgan"]
    assert len(dialog_latent.load(tuned).reply("Hello.", num_responses=1)) == 1
