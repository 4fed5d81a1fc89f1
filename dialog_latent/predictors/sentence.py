"""A VAE's operations, as JSON."""

from collections.abc import Callable
from functools import partial

from allennlp.common import JsonDict
from allennlp.predictors import Predictor

from dialog_latent.errors import UserError
from dialog_latent.predictors.json_predictor import JsonPredictor
from dialog_latent.predictors.latent_space import (
    LatentSpace,
    check_interpolation,
    check_sample,
    checked_sentences,
)


@Predictor.register("sentence")
class SentencePredictor(JsonPredictor, LatentSpace):
    """Repeats the input with `"sentences"` added. The input is one of:

    - `{"reconstruct": "a sentence"}`, or a list of sentences
    - `{"sample": 5, "seed": 0}`
    - `{"interpolate": ["from", "to"], "steps": 7}`

    It also works on a two-stage reply model, whose VAE it then uses.
    """

    def check(self, inputs: JsonDict) -> Callable[[], list[str]]:
        """Returns the function that gives the sentences."""
        _ = self._vae
        match [task for task in ("reconstruct", "sample", "interpolate") if task in inputs]:
            case ["reconstruct"]:
                sentences = checked_sentences(inputs["reconstruct"], "reconstruct")
                return lambda: self.reconstruct(sentences)
            case ["sample"]:
                count, seed = inputs["sample"], inputs.get("seed", 0)
                check_sample(count, seed)
                return partial(self.sample, count, seed)
            case ["interpolate"]:
                ends, steps = inputs["interpolate"], inputs.get("steps", 7)
                check_interpolation(ends, steps)
                return partial(self.interpolate, ends[0], ends[1], steps)
        raise UserError('a VAE takes one of "reconstruct", "sample" and "interpolate"')

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        jobs = list(map(self.check, inputs))
        return [{**request, "sentences": job()} for request, job in zip(inputs, jobs, strict=True)]
