"""Fetches the `tokenizer.json` that a run keeps among its assets."""

import tarfile
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.scoring.metric import Unavailable
from dialog_latent.scoring.pretrained import from_hub_or_folder

_MEMBER = "assets/tokenizer.json"
_MAX_BYTES = 200_000_000


def fetch_tokenizer(source: str) -> str:
    """From a pretrained model's hub name or folder, or from an earlier run's archive or folder."""
    path = Path(source).expanduser()
    if (path / _MEMBER).is_file():
        return (path / _MEMBER).read_text(encoding="utf-8")
    for archive in (path, path / "model.tar.gz"):
        if archive.is_file():
            return _from_archive(archive)
    if source.endswith(".tar.gz"):
        raise UserError(f"{source}: no such archive. Train stage 1 first, or set DIALOG_VAE")
    from transformers import AutoTokenizer

    try:
        tokenizer = from_hub_or_folder(AutoTokenizer, source, trust_remote_code=False)
        return tokenizer.backend_tokenizer.to_str()
    except (Unavailable, AttributeError) as error:
        raise UserError(f"{source}: its tokenizer cannot be loaded: {error}") from error


def _from_archive(path: Path) -> str:
    try:
        with tarfile.open(path, "r:gz") as archive:
            for member in archive:
                if member.name == _MEMBER and member.isfile() and member.size <= _MAX_BYTES:
                    file = archive.extractfile(member)
                    assert file is not None
                    return file.read().decode()
    except (tarfile.TarError, OSError, EOFError, UnicodeError) as error:
        raise UserError(f"{path}: cannot be opened: {error}") from error
    raise UserError(f"{path} reads words, and this config needs a pretrained model's pieces")
