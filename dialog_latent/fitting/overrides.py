"""Shares one set of overrides among the stages."""

from collections.abc import Sequence

from allennlp.common.from_params import infer_constructor_params

from dialog_latent.errors import UserError
from dialog_latent.training.configs import Config, is_stage_two, model_class

_HELD_OUT_READER = "validation_dataset_reader"
_OF_ONE_READER = ("max_instances", "held_out")


def share_out(overrides: Config, configs: Sequence[Config]) -> list[Config]:
    """A key goes to every stage that can take it, unless it begins with `stage1.` or `stage2.`."""
    shares: list[Config] = [{} for _ in configs]
    stages = {f"stage{number}": share for number, share in enumerate(shares, 1)}
    for key, value in overrides.items():
        if key.partition(".")[0] not in stages:
            takers = [s for s, config in zip(shares, configs, strict=True) if _takes(config, key)]
            if not takers:
                raise UserError(f"the override {key!r} fits no stage's config")
            for share in takers:
                share[key] = value
    for key, value in overrides.items():
        stage, _, rest = key.partition(".")
        if stage in stages:
            stages[stage][rest] = value
    return [
        _mirrored(share) | share if config.get(_HELD_OUT_READER) else share
        for share, config in zip(shares, configs, strict=True)
    ]


def _mirrored(share: Config) -> Config:
    """Validation, the test metrics and `load` must read text as training did."""
    given = [f"{key}." for key in share]
    mirrored = {}
    for key, value in share.items():
        section, _, rest = key.partition(".")
        twin = f"validation_{key}"
        is_given = any(f"{twin}.".startswith(each) or each.startswith(f"{twin}.") for each in given)
        if section != "dataset_reader" or rest in _OF_ONE_READER or is_given:
            continue
        if not rest and isinstance(value, dict):
            value = {k: v for k, v in value.items() if k not in _OF_ONE_READER} | {"held_out": True}
        mirrored[twin] = value
    return mirrored


def _takes(config: Config, key: str) -> bool:
    path = key.split(".")
    if path[0] == "vocabulary" and is_stage_two(config):
        return False
    if path[0] == "model" and len(path) > 1:
        return path[1] in {*config["model"], *infer_constructor_params(model_class(config))}
    return len(path) < 3 or path[1] in (config.get(path[0]) or ())
