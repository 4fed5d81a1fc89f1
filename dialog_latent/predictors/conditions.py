"""What a reply may depend on, from a predictor's input."""

from typing import Any

from allennlp.common import JsonDict

from dialog_latent.corpora.dialog import Conditions, Fact, Labels
from dialog_latent.errors import UserError
from dialog_latent.predictors.json_predictor import texts


def read_conditions(inputs: JsonDict) -> Conditions:
    given = {key: inputs[key] for key in Conditions._fields if inputs.get(key) is not None}
    for key in ("speaker", "addressee", "situation"):
        if not isinstance(given.get(key, ""), str):
            raise UserError(f'"{key}" must be a string')
    if "persona" in given:
        given["persona"] = tuple(texts(given, "persona"))
    if "labels" in given:
        given["labels"] = tuple(sorted(_fields(given["labels"], '"labels"')))
    if "knowledge" in given:
        facts = given["knowledge"]
        given["knowledge"] = tuple(
            map(_fact, facts if isinstance(facts, list | tuple) else [facts])
        )
    return Conditions(**given)


def _fact(fact: Any) -> Fact:
    return fact if isinstance(fact, str) else _fields(fact, 'a fact in "knowledge", if not text,')


def _fields(record: Any, what: str) -> Labels:
    if not isinstance(record, dict) or not all(
        isinstance(value, str | int | float) for value in record.values()
    ):
        raise UserError(f"{what} must be an object whose values are strings or numbers")
    return tuple((str(name), str(value)) for name, value in record.items())
