"""Follows a config as AllenNLP will build it, to find the strings that it would import or open.

AllenNLP takes a string with a dot for a class to import wherever it expects a component, and some
of its own components load the file or hub model that an argument names. Any other string is text.
"""

import inspect
import re
from collections.abc import Iterator
from types import UnionType
from typing import Any, Union, get_args, get_origin

from allennlp.common import Lazy, Registrable
from allennlp.common.from_params import infer_constructor_params

from dialog_latent.archives.paths import PATH_KEY, REMOVED, is_local_path
from dialog_latent.errors import UserError

_LIBRARIES = ("allennlp", "allennlp_models", "torch", "transformers")
_WORD = re.compile(r"[\w+-]*")
_OUTWARD_KEY = re.compile(rf"{PATH_KEY.pattern}|(.*_)?model_name|pretrained_model|vocab|reader")
_LIBRARY_OUTWARD_KEY = re.compile(rf"{_OUTWARD_KEY.pattern}|.*_name|.*kwargs")


def check_component(settings: Any, base: type, place: str) -> type:
    """Refuses settings that reach outside the archive. Returns the class that they choose."""
    settings = {"type": settings} if isinstance(settings, str) else settings
    if not isinstance(settings, dict):
        raise UserError(f"{place} is not an object")
    chosen, constructor = _resolve(base, settings, place)
    parameters = infer_constructor_params(chosen, constructor)
    for key, value in settings.items():
        if key in parameters:
            package = (constructor or _declarer(chosen, key)).__module__.partition(".")[0]
            _check_argument(value, parameters[key].annotation, package, place, key)
        else:
            _check_words(value, place, key)
    return chosen


def _resolve(base: type, settings: dict[str, Any], place: str) -> tuple[type, Any]:
    if not issubclass(base, Registrable) or not Registrable._registry.get(base):
        return base, None
    name = settings.get("type", base.default_implementation)
    _check_words(name, place, "type")
    if name not in base.list_available():
        raise UserError(
            f"{place}.type {name!r} is unknown: upgrade dialog_latent, or name the package that "
            "registers it with --include-package"
        )
    chosen, constructor = base.resolve_class_name(name)
    return chosen, constructor and getattr(chosen, constructor)


def _declarer(chosen: type, key: str) -> type:
    """The class whose constructor takes `key`. Subclasses pass it on in `**kwargs`."""
    constructors = {each: vars(each).get("__init__") for each in chosen.__mro__}
    return next(
        each
        for each, constructor in constructors.items()
        if constructor and key in inspect.signature(constructor).parameters
    )


def _check_argument(value: Any, kind: Any, package: str, place: str, key: str) -> None:
    _check_key(value, _OUTWARD_KEY, place, key)
    if package in _LIBRARIES and key == "language":  # spaCy imports the package of that name.
        raise _outside(place, key)
    if _holds_components(kind):
        _check_components(value, kind, place, key)
    elif package in _LIBRARIES or (package == "dialog_latent" and Any in _parts(kind)):
        _check_words(value, place, key)
    elif package != "dialog_latent":
        _check_plugin_option(value, place, key)


def _check_components(value: Any, kind: Any, place: str, key: str) -> None:
    origin, inner = get_origin(kind), list(filter(_holds_components, get_args(kind)))
    if value is None:
        return
    if hasattr(kind, "from_params"):
        check_component(value, origin or kind, f"{place}.{key}")
    elif len(inner) != 1:  # There is no telling which of them would be built.
        _check_words(value, place, key)
    elif origin in (Lazy, Union, UnionType):
        _check_components(value, inner[0], place, key)
    elif isinstance(value, list):
        for each in value:
            _check_components(each, inner[0], place, key)
    elif isinstance(value, dict) and hasattr(origin, "values"):
        for name, each in value.items():
            _check_components(each, inner[0], f"{place}.{key}", name)
    else:
        _check_words(value, place, key)


def _check_words(value: Any, place: str, key: str) -> None:
    """For what a library may read in any way: every string must be a single word."""
    for outer, name, each in _walk(value, place, key):
        _check_key(each, _LIBRARY_OUTWARD_KEY, outer, name)
        for text in [each] if isinstance(each, str) else each if isinstance(each, dict) else []:
            if not _WORD.fullmatch(text):
                raise UserError(
                    f"{outer}.{name} has {text!r:.80}, which could name code or a file outside it"
                )


def _check_plugin_option(value: Any, place: str, key: str) -> None:
    for outer, name, each in _walk(value, place, key):
        _check_key(each, _OUTWARD_KEY, outer, name)
        if name == "type":
            _check_words(each, outer, name)
        if isinstance(each, str) and (each == REMOVED or is_local_path(each, name)):
            raise _outside(outer, name)


def _check_key(value: Any, outward: re.Pattern[str], place: str, key: str) -> None:
    # AllenNLP loads any argument that has the key `_pretrained` from another archive.
    borrowed = isinstance(value, dict) and "_pretrained" in value
    if borrowed or (outward.fullmatch(key) and isinstance(value, str | list | dict)):
        raise _outside(place, key)


def _outside(place: str, key: str) -> UserError:
    return UserError(
        f"{place}.{key} names something outside the archive. A part must keep the files that it "
        "needs in the run's assets folder"
    )


def _walk(value: Any, place: str, key: str) -> Iterator[tuple[str, str, Any]]:
    yield place, key, value
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _walk(each, f"{place}.{key}", name)
    elif isinstance(value, list):
        for each in value:
            yield from _walk(each, place, key)


def _holds_components(kind: Any) -> bool:
    return any(hasattr(part, "from_params") for part in _parts(kind))


def _parts(kind: Any) -> list[Any]:
    return [kind, *(part for argument in get_args(kind) for part in _parts(argument))]
