"""Makes sure that `torch.load` will build only tensors. torch 1.12 has no `weights_only`."""

import io
import pickle
import re
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch

from dialog_latent.errors import UserError

_TENSOR_PARTS = re.compile(
    r"torch\._utils _rebuild_tensor_v2"
    r"|torch (Float|Double|Half|BFloat16|Long|Int|Short|Char|Byte|Bool)Storage"
)


class _StandIn:
    def __init__(self, *arguments: Any) -> None:
        pass


class _DryRun(pickle.Unpickler):
    """A pickle has no branches, so this meets every name that the real load would."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if _TENSOR_PARTS.fullmatch(f"{module} {name}"):
            return _StandIn
        raise UserError(f"weights.th holds pickled code ({module}.{name}), not only tensors")

    def persistent_load(self, storage: Any) -> None:
        return None


def check_weights(path: Path) -> None:
    with path.open("rb") as file:
        # torch takes any other start for a bare pickle, even if a zip file follows.
        if file.read(4) != b"PK\x03\x04":
            raise UserError("weights.th is not in torch's zip format, and may hold pickled code")
        file.seek(0)
        try:
            # torch's own reader, since zipfile might find another data.pkl in the same bytes.
            records = torch._C.PyTorchFileReader(file)
            if any("constants.pkl" in name.lower() for name in records.get_all_records()):
                raise UserError("weights.th holds TorchScript code, not only tensors")
            state = _DryRun(io.BytesIO(records.get_record("data.pkl"))).load()
        except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise UserError("weights.th is damaged") from error
    if not isinstance(state, dict) or not all(type(each) is _StandIn for each in state.values()):
        raise UserError("weights.th is not a table of tensors")
