"""Trains the configs that the tables need, once each.

A name is CONFIG, or CONFIG+VARIANT. A variant either trains stage 2 anew with its overrides, or
evaluates CONFIG's model with them.
"""

import argparse
from pathlib import Path
from typing import Any

from dialog_latent.settings import config_folder, find_config

BASELINES = sorted(f"baselines/{p.stem}" for p in (config_folder() / "baselines").glob("*.jsonnet"))
CLEANING = {"dailydialog": "paper", "switchboard": "wordpunct", "sample": "paper"}
"""Under which all models of a corpus are scored."""
_SEEDS = ("random_seed", "numpy_seed", "pytorch_seed")
TRAINED_VARIANTS: dict[str, dict[str, Any]] = {
    "seed_2": dict.fromkeys(_SEEDS, 2),
    "seed_3": dict.fromkeys(_SEEDS, 3),
    "no_adversarial_loss": {"model.adversarial_weight": 0},
    # Adam does not mind a loss's scale, so this all but removes the other term.
    "no_energy_score": {"model.adversarial_weight": 10_000},
    "no_mismatch_loss": {"model.mismatch_weight": 0},
}
EVALUATED_VARIANTS: dict[str, dict[str, Any]] = {
    "shuffled_history": {"validation_dataset_reader.shuffle_history": True},
    "no_history": {"validation_dataset_reader.max_turns": 1},
    "length_matched": {"model.replies.min_length": 14},
    "no_keyword_steering": {"model.keyword_guidance": 0},
    "no_generator": {"model.code_guidance": 0},
    "no_ranking": {"model.ranker.candidates": 1},
    **{
        f"no_{term}_term": {f"model.ranker.{term}_weight": 0}
        for term in ("match", "topic", "fluency", "redundancy")
    },
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", choices=CLEANING)
    add("--data", default="", help="a local copy of the corpus")
    add("--minutes", type=float, default=20, help="each baseline's training time (default: 20)")
    add("--runs", type=Path, default=Path("runs"))


def train(args: argparse.Namespace, name: str) -> Path:
    """The archive, which is trained first unless it is finished."""
    from allennlp.common import Params

    from dialog_latent.training.pipeline import train_to_the_end

    config, _, variant = name.partition("+")
    if variant in EVALUATED_VARIANTS:
        return train(args, config)
    variables = {"DIALOG_CORPUS": args.corpus, "DIALOG_DATA": args.data}
    stage_one = Path(config).with_name("vae").as_posix()
    if config not in BASELINES and config != stage_one:
        variables["DIALOG_VAE"] = str(train(args, stage_one))
    overrides = TRAINED_VARIANTS[variant] if variant else {}
    params = Params.from_file(find_config(config), overrides, variables)
    if config in BASELINES and "callbacks" in (trainer := params.params["trainer"]):
        trainer["callbacks"].append({"type": "time_limit", "minutes": args.minutes})
        trainer.update(num_epochs=1000, patience=1000)
    return train_to_the_end(params, args.runs / args.corpus / name, name)


def open_variant(archive: Path, name: str) -> Any:
    """The archive, set up to reply as `name` does, and to leave scoring to the caller."""
    from dialog_latent.archives.opening import open_archive
    from dialog_latent.hardware import default_cuda_device

    overrides = EVALUATED_VARIANTS.get(name.partition("+")[2], {})
    return open_archive(
        archive, default_cuda_device(), {"model.metrics": {"names": ["asl"]}, **overrides}
    )
