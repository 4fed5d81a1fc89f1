"""Input checks that both predictors share."""

import json
from collections.abc import Collection
from typing import Any

from allennlp.common import JsonDict
from allennlp.predictors import Predictor

from dialog_latent.errors import UserError


class JsonPredictor(Predictor):
    """Checks each line as it is read. A subclass has `check` and `predict_batch_json`."""

    _lines_read = 0

    def check(self, inputs: JsonDict) -> Any:
        """Raises `UserError` unless the input can be answered."""
        raise NotImplementedError

    def parse(self, line: str) -> JsonDict:
        try:
            inputs = json.loads(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise UserError(f"not valid JSON: {getattr(error, 'msg', error)}") from None
        if not isinstance(inputs, dict):
            raise UserError('expected an object, such as {"context": ["Hello."]}')
        self.check(inputs)
        return inputs

    def load_line(self, line: str) -> JsonDict:
        self._lines_read += 1
        try:
            return self.parse(line)
        except UserError as error:
            # AllenNLP tells a predictor neither the file's name nor of the blank lines it skips.
            raise UserError(f"input file, non-blank line {self._lines_read}: {error}") from None

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]


def texts(inputs: JsonDict, key: str) -> list[str]:
    """The value at `key`: a string or a list of strings."""
    value = inputs.get(key)
    found = [value] if isinstance(value, str) else value
    if not isinstance(found, list | tuple) or not all(isinstance(each, str) for each in found):
        raise UserError(f'"{key}" must be a string or a list of strings')
    return list(found)


def refuse_unknown(options: Collection[str], known: Collection[str]) -> None:
    for name in options:
        if name not in known:
            raise UserError(f"unknown option {name!r}: choose from {', '.join(known)}")
