"""A look into the VAE's latent space."""

import math
from collections.abc import Callable
from functools import partial

import torch
from allennlp.common import JsonDict
from allennlp.predictors import Predictor
from torch import Tensor

from dialog_latent.dataset_readers.fields import Utterance
from dialog_latent.errors import UserError
from dialog_latent.models.reply_options import MAX_RESPONSES, check_number
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.predictors.json_predictor import JsonPredictor, texts


@Predictor.register("sentence")
class SentencePredictor(JsonPredictor):
    """Repeats the input with `"sentences"` added. The input is one of:

    - `{"reconstruct": "a sentence"}`, or a list of sentences
    - `{"sample": 5, "seed": 0}`
    - `{"interpolate": ["from", "to"], "steps": 7}`

    It also works on a two-stage reply model, whose VAE it then uses.
    """

    @property
    def _vae(self) -> Vae:
        vae = getattr(self._model, "vae", self._model)
        if not isinstance(vae, Vae):
            raise UserError("this model has no sentence VAE")
        return vae

    def reconstruct(self, sentence: str) -> str:
        return self.predict_json({"reconstruct": sentence})["sentences"][0]

    def sample(self, count: int = 10, seed: int = 0) -> list[str]:
        return self.predict_json({"sample": count, "seed": seed})["sentences"]

    def interpolate(self, start: str, end: str, steps: int = 7) -> list[str]:
        return self.predict_json({"interpolate": [start, end], "steps": steps})["sentences"]

    def check(self, inputs: JsonDict) -> Callable[[], Tensor]:
        """Returns the function that gives the codes to decode."""
        tasks = [task for task in ("reconstruct", "sample", "interpolate") if task in inputs]
        if len(tasks) != 1:
            raise UserError('a VAE takes one of "reconstruct", "sample" and "interpolate"')
        if tasks == ["sample"]:
            count, seed = inputs["sample"], inputs.get("seed", 0)
            check_number("sample", count, 1, MAX_RESPONSES)
            check_number("seed", seed, -math.inf, math.inf)
            return partial(self._vae.noise, [""], seed, count)
        sentences = texts(inputs, tasks[0])
        if not sentences or not all(sentence.strip() for sentence in sentences):
            raise UserError(f'"{tasks[0]}" has an empty sentence')
        if tasks == ["reconstruct"]:
            return partial(self._means, sentences)
        if len(sentences) != 2:
            raise UserError('"interpolate" takes two sentences')
        steps = inputs.get("steps", 7)
        check_number("steps", steps, 2, MAX_RESPONSES)
        return partial(self._line, sentences, steps)

    @torch.no_grad()
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        codes = [self.check(request)() for request in inputs]
        decoded = iter(self._vae.decode_to_text(torch.cat(codes)))
        return [
            {**request, "sentences": [next(decoded) for _ in range(len(own))]}
            for request, own in zip(inputs, codes, strict=True)
        ]

    def _means(self, sentences: list[str]) -> Tensor:
        utterances = [Utterance(sentence, self._vae.cleaning) for sentence in sentences]
        for utterance in utterances:
            utterance.index(self._vae.vocab)
        return self._vae.encode(utterances).mean

    def _line(self, ends: list[str], steps: int) -> Tensor:
        start, end = self._means(ends)
        return torch.lerp(start, end, torch.linspace(0, 1, steps, device=start.device)[:, None])
