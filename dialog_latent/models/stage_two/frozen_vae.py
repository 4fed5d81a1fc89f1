"""Builds stage 1 inside stage 2, so that stage 2's archive stands alone."""

import logging
import os
from pathlib import Path
from typing import cast

from allennlp.common import Params
from allennlp.common.params import remove_keys_from_params
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.models.archival import load_archive

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.opening import unpacked
from dialog_latent.errors import UserError
from dialog_latent.files import read_json, sha256, write_json
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.run_folders import choose_stage_one

logger = logging.getLogger(__name__)


def load_stage_one(
    archive: str | None, vocab: Vocabulary, serialization_dir: str, allow_other_data: bool
) -> Vae:
    """The frozen VAE. Without `archive` it is built empty, to take stage 2's saved weights."""
    assets = Assets(serialization_dir)
    record_path = assets.folder / "stage_one.json"
    if archive is None:
        params = Params(read_json(record_path)["model"])
        empty = Model.from_params(params, vocab=vocab, serialization_dir=serialization_dir)
        return cast(Vae, empty).requires_grad_(False).eval()

    if (chosen := choose_stage_one(archive, serialization_dir, assets.manifest())) != archive:
        logger.warning("Stage 1 is %s. Set DIALOG_VAE to choose another.", os.path.relpath(chosen))
        archive = chosen
    if not Path(archive).exists():
        raise UserError(f"{archive}: no such archive. Train stage 1 first, or set DIALOG_VAE")
    with unpacked(archive) as folder:
        loaded = load_archive(folder)
        if not isinstance(vae := loaded.model, Vae):
            raise UserError(f"{archive} is not a stage 1 archive: set DIALOG_VAE to one")
        assets.inherit(Assets(folder), str(archive), allow_other_data)
        weights = sha256(folder / "weights.th")
    if record_path.exists() and read_json(record_path)["weights"] != weights:
        raise UserError(f"{archive} has changed since {serialization_dir} was started")

    params = loaded.config["model"]
    remove_keys_from_params(params)
    write_json(record_path, {"model": params.as_dict(quiet=True), "weights": weights})
    assets.private_folder.mkdir(exist_ok=True)
    write_json(assets.stage_one_source, {"archive": str(Path(archive).absolute())})
    vocab.extend_from_vocab(vae.vocab)
    if vocab.get_index_to_token_vocabulary() != vae.vocab.get_index_to_token_vocabulary():
        raise UserError("stage 2 takes its vocabulary from stage 1: set vocabulary.type to empty")
    return vae.requires_grad_(False).eval()
