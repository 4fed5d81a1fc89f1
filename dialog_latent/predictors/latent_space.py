"""A look into the latent space of a VAE, alone or inside a two-stage model."""

import math
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
import torch
from allennlp.common.util import lazy_groups_of
from numpy.typing import ArrayLike
from torch import Tensor

from dialog_latent.errors import UserError
from dialog_latent.models.reply_options import MAX_RESPONSES, check_number
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.predictors.json_predictor import texts
from dialog_latent.text.placeholders import Placeholders, fill

_SENTENCES_AT_ONCE = 256


class LatentSpace:
    """Methods for a predictor. A sentence that is decoded from a bare code keeps any placeholders,
    since there is nothing to fill them from.
    """

    _model: Any

    @property
    def _vae(self) -> Vae:
        vae = getattr(self._model, "vae", self._model)
        if not isinstance(vae, Vae):
            raise UserError("this model has no sentence VAE")
        return vae

    def encode(self, sentences: str | Sequence[str]) -> np.ndarray:
        """A row for each sentence: the mean of its posterior."""
        found = checked_sentences(sentences, "encode")
        codes = self._means([self._mask(each, Placeholders()) for each in found])
        return codes.float().cpu().numpy()

    def decode(self, codes: ArrayLike) -> list[str]:
        """A sentence for each row."""
        size = self._vae.latent_dim
        try:
            rows = np.atleast_2d(np.asarray(codes, np.float32))
        except (TypeError, ValueError):
            rows = np.empty(0, np.float32)
        if rows.shape[1:] != (size,) or not np.isfinite(rows).all():
            raise UserError(f"codes must be rows of {size} finite numbers")
        return self._sentences(torch.tensor(rows, device=self._vae.device))

    @overload
    def reconstruct(self, sentence: str) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def reconstruct(self, sentence: Sequence[str]) -> list[str]: ...

    def reconstruct(self, sentence: str | Sequence[str]) -> str | list[str]:
        """One sentence for one, and a list for a list."""
        originals = checked_sentences(sentence, "reconstruct")
        decoded = self.decode(self.encode(originals))
        filled = [self._fill(new, [old]) for new, old in zip(decoded, originals, strict=True)]
        return filled[0] if isinstance(sentence, str) else filled

    def sample(self, count: int = 10, seed: int = 0) -> list[str]:
        check_sample(count, seed)
        return self._sentences(self._vae.noise([""], seed, count))

    def interpolate(self, start: str, end: str, steps: int = 7) -> list[str]:
        check_interpolation([start, end], steps)
        placeholders = Placeholders()
        first, last = self._means([self._mask(each, placeholders) for each in (start, end)])
        line = torch.lerp(first, last, torch.linspace(0, 1, steps, device=first.device)[:, None])
        return [self._fill(sentence, [start, end]) for sentence in self._sentences(line)]

    @torch.no_grad()
    def _means(self, sentences: list[str]) -> Tensor:
        groups = lazy_groups_of(map(self._vae.utterance, sentences), _SENTENCES_AT_ONCE)
        return torch.cat([self._vae.encode(group).mean for group in groups])

    @torch.no_grad()
    def _sentences(self, codes: Tensor) -> list[str]:
        return self._vae.decode_to_text(codes) if len(codes) else []

    def _mask(self, sentence: str, placeholders: Placeholders) -> str:
        return placeholders.mask(sentence) if self._vae.manifest.placeholders else sentence

    def _fill(self, sentence: str, originals: list[str]) -> str:
        placeholders = Placeholders()
        for original in originals:
            placeholders.mask(original)
        return fill(sentence, placeholders.values(originals)) or sentence


def checked_sentences(value: Any, task: str) -> list[str]:
    sentences = texts({task: value}, task)
    if not sentences or not all(sentence.strip() for sentence in sentences):
        raise UserError(f'"{task}" has an empty sentence')
    return sentences


def check_sample(count: Any, seed: Any) -> None:
    check_number("sample", count, 1, MAX_RESPONSES)
    check_number("seed", seed, -math.inf, math.inf)


def check_interpolation(ends: Any, steps: Any) -> None:
    if len(checked_sentences(ends, "interpolate")) != 2:
        raise UserError('"interpolate" takes two sentences')
    check_number("steps", steps, 2, MAX_RESPONSES)
