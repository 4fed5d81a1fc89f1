"""One node of a distributed run: trains a JSON config, and saves what each replica held."""

import json
import sys
from pathlib import Path

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.training import TrainerCallback

import dialog_latent.plugin  # noqa: F401


@TrainerCallback.register("witness")
class Witness(TrainerCallback):
    def __init__(self, serialization_dir, cut_short: bool):
        super().__init__(serialization_dir)
        self.cut_short = cut_short

    def on_batch(self, trainer, *args, is_training, is_primary, **kwargs):
        if is_training:
            self.noise = torch.rand(3)
        if self.cut_short and is_primary:  # As when one worker reaches a time limit first.
            trainer.data_loader.end_epoch()

    def on_epoch(self, trainer, metrics, **kwargs):
        state = {
            "parameters": {name: each.data for name, each in trainer.model.named_parameters()},
            "noise": self.noise,
            "validation": {k: v for k, v in metrics.items() if k.startswith("validation_")},
        }
        torch.save(state, Path(self.serialization_dir, f"rank{torch.distributed.get_rank()}.pt"))


if __name__ == "__main__":
    config, folder, node = sys.argv[1:]
    train_model(Params(json.loads(Path(config).read_text())), folder, node_rank=int(node))
