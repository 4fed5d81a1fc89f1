"""Cached, checksummed downloads of the two public corpora."""

import os
from pathlib import Path
from typing import NamedTuple

from dialog_latent.errors import UserError


class Download(NamedTuple):
    url: str
    sha256: str


_ZHAO = (
    "https://raw.githubusercontent.com/snakeztc/NeuralDialog-CVAE/"
    "6376dbeb8a9d052f671cf23ac2ccda175ab27687/data/json_data"
)
DOWNLOADS = {
    "dailydialog": [
        Download(
            "https://aclanthology.org/attachments/I17-1099.Datasets.zip",
            "2de93416a95060057d8b95ef9e2ab9b17a317906f1e352414001a1887f081193",
        )
    ],
    "switchboard": [
        Download(
            "https://github.com/cgpotts/swda/raw/03ee170a8a0cc76e3229deedbf61d36a064890ee/swda.zip",
            "0a08b8dd3992b446c8a920cacf7d246abe1e8a092a1ef7b5a2ed0352de9ccad2",
        ),
        Download(
            f"{_ZHAO}/valid.jsonl",
            "8b4c482ebae50dd22358135502fe46015f278aa1640df004dcffbddd71b05bd3",
        ),
        Download(
            f"{_ZHAO}/test.jsonl",
            "455529e3c7d6fc7924f3fc1c6a284510689d9542633b50fc55099519cf189e16",
        ),
    ],
}


def fetch(corpus: str) -> list[Path]:
    """The corpus's files, under `DIALOG_CACHE` or else in the user's cache folder."""
    import pooch

    folder = Path(os.environ.get("DIALOG_CACHE") or pooch.os_cache("dialog_latent")) / corpus
    paths = []
    for url, sha256 in DOWNLOADS[corpus]:
        try:
            path = pooch.retrieve(url, f"sha256:{sha256}", url.rpartition("/")[2], folder)
        except (OSError, ValueError) as error:
            cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
            raise UserError(
                f"could not download {url} to {folder} ({cause}).\n"
                f"Get {corpus} another way, and set DIALOG_DATA to its folder or zip."
            ) from error
        paths.append(Path(path))
    return paths
