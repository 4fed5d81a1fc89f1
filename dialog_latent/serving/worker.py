"""The served models, and the one thread that runs them."""

import json
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, cast

from allennlp.predictors import Predictor

from dialog_latent.archives.opening import open_archive
from dialog_latent.errors import UserError
from dialog_latent.hardware import resolve_cuda_device
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.predictors.json_predictor import JsonPredictor
from dialog_latent.serving.limits import check_limits


class ServedModel(NamedTuple):
    predictors: dict[str, JsonPredictor]
    """By task: `reply`, `sentence`, or both."""
    defaults: dict[str, Any]


class Worker:
    """Answers requests one at a time, so that none can change another's answer."""

    def __init__(self, archives: Sequence[Path], cuda_device: int | None = None) -> None:
        device = resolve_cuda_device(cuda_device)
        self.models: dict[str, ServedModel] = {}
        for path in archives:
            self.models[self._new_name(path)] = _load(path, device)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def submit(self, model: str, task: str, body: bytes) -> Future[str]:
        """Queues a request for its output as JSON. One that is refused does not wait its turn."""
        predictor = self.models[model].predictors[task]
        inputs = _checked(predictor, body)
        return self._thread.submit(lambda: json.dumps(predictor.predict_json(inputs)))

    def _new_name(self, path: Path) -> str:
        """The run folder's name, or the file's if it was renamed. Visitors see no path."""
        path = path.absolute()
        base = path.parent.name if path.name == "model.tar.gz" else path.name
        name = base = base.removesuffix(".tar.gz") or "model"
        copies = 1
        while name in self.models:
            copies += 1
            name = f"{base}-{copies}"
        return name


def _load(path: Path, device: int) -> ServedModel:
    archive = open_archive(path, device)
    predictors, defaults = {}, {}
    if isinstance(archive.model, ReplyModel):
        predictors["reply"] = cast(JsonPredictor, Predictor.from_archive(archive))
        defaults = asdict(archive.model.options)
    sentences = cast(JsonPredictor, Predictor.from_archive(archive, "sentence"))
    with suppress(UserError):  # Some reply models have no VAE.
        sentences.check({"sample": 1})
        predictors["sentence"] = sentences
    return ServedModel(predictors, defaults)


def _checked(predictor: JsonPredictor, body: bytes) -> dict[str, Any]:
    try:
        inputs = json.loads(body.decode("utf-8-sig"))
        json.dumps(inputs, allow_nan=False)  # The output repeats the input.
    except (ValueError, RecursionError) as error:
        raise UserError(f"not valid JSON in UTF-8: {error}") from None
    if not isinstance(inputs, dict):
        raise UserError('expected an object, such as {"context": ["Hello."]}')
    check_limits(inputs)  # First, since the predictor's check tokenizes the text.
    predictor.check(inputs)
    return inputs
