"""One of two workers: trains each JSON config in a folder, and saves what its replica held."""

import json
import sys
from pathlib import Path

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.training import TrainerCallback

import dialog_latent.plugin  # noqa: F401


@TrainerCallback.register("witness")
class Witness(TrainerCallback):
    def on_batch(self, trainer, *args, is_training, **kwargs):
        if is_training:
            self.noise = torch.rand(3)

    def on_epoch(self, trainer, metrics, **kwargs):
        state = {
            "parameters": {name: each.data for name, each in trainer.model.named_parameters()},
            "noise": self.noise,
            "validation": {k: v for k, v in metrics.items() if k.startswith("validation_")},
        }
        torch.save(state, Path(self.serialization_dir, f"rank{torch.distributed.get_rank()}.pt"))


if __name__ == "__main__":
    root, rank = Path(sys.argv[1]), int(sys.argv[2])
    torch.distributed.init_process_group("gloo", f"file://{root}/meeting", world_size=2, rank=rank)
    for path in sorted(root.glob("*/config.json")):
        config = json.loads(path.read_text())
        del config["evaluation"], config["include_in_archive"]
        config["trainer"] |= {"distributed": True, "world_size": 2, "cuda_device": -1}
        config["trainer"]["callbacks"] = [{"type": "witness"}]
        torch.manual_seed(0)
        run = TrainModel.from_params(Params(config), serialization_dir=path.parent, local_rank=rank)
        run.run()
