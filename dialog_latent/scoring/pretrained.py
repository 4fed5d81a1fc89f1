"""Pretrained Hugging Face models as functions from texts to rows of numbers."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.metric import Unavailable
from dialog_latent.scoring.sentences import Sentences
from dialog_latent.text.cleaning import get_cleaning

HUB_TIMEOUT_SECONDS = 4
MAX_TOKENS = 256


def short_name(model: str | Path) -> str:
    """The same for a model's hub name and for its folder, and free of this machine's paths."""
    return Path(model).absolute().name


def load_pretrained(name: str, auto_class: str, cuda_device: int | None = None) -> tuple[Any, Any]:
    """The tokenizer and the model, in float32 on the device. A cached copy needs no network."""
    import transformers

    from dialog_latent.hardware import resolve_cuda_device

    device = resolve_cuda_device(cuda_device)
    tokenizer = from_hub_or_folder(transformers.AutoTokenizer, name)
    model = from_hub_or_folder(getattr(transformers, auto_class), name)
    return tokenizer, model.float().eval().to("cpu" if device < 0 else f"cuda:{device}")


def from_hub_or_folder(auto_class: Any, name: str, **options: Any) -> Any:
    """What `from_pretrained` gives, with no request if it is cached and no long wait if offline."""
    name = os.path.expanduser(name)
    try:
        return _load(auto_class, name, local_files_only=True, **options)
    except Unavailable:
        if Path(name).exists():
            raise
        _check_hub(name)
        return _load(auto_class, name, local_files_only=False, **options)


def _load(auto_class: Any, name: str, **options: Any) -> Any:
    try:
        return auto_class.from_pretrained(name, **options)
    except Exception as error:  # What a failed load raises depends on the library's version.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise Unavailable(f"cannot load {short_name(name)}: {cause}") from error


class RowLookup:
    """Runs a model once on each distinct cleaned text. An empty text gives zeros."""

    def __init__(self, model: Callable[[Sequence[str]], np.ndarray], cleaning: str) -> None:
        self.model, self.detokenize = model, get_cleaning(cleaning).detokenize
        self.outputs = {"": np.zeros_like(model(["."])[0])}

    def __call__(self, sentences: Sentences, rows: np.ndarray) -> np.ndarray:
        texts = {row: self.detokenize(sentences.tokens(row)) for row in set(rows.tolist())}
        if new := list(set(texts.values()) - self.outputs.keys()):
            self.outputs.update(zip(new, self.model(new), strict=True))
        return np.array([self.outputs[texts[row]] for row in rows.tolist()], float)


class _Pretrained:
    auto_class: str
    tokens_per_batch: int

    def __init__(self, name: str, cuda_device: int | None = None) -> None:
        self.tokenizer, self.model = load_pretrained(name, self.auto_class, cuda_device)
        positions = getattr(self.model.config, "max_position_embeddings", MAX_TOKENS)
        self.max_tokens = min(MAX_TOKENS, positions)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        from dialog_latent.hardware import training_dtype

        device = self.model.device
        lower = training_dtype(device) == torch.bfloat16
        token_ids = self._tokenize(list(texts))
        batches = list(self._batches(texts, token_ids))
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=lower):
            outputs = [
                self._forward(torch.tensor([token_ids[i] for i in batch], device=device))
                for batch in batches
            ]
        return torch.cat(outputs).cpu().numpy()[np.argsort(np.concatenate(batches))]

    def _batches(self, texts: Sequence[str], token_ids: list[list[int]]) -> Iterator[list[int]]:
        """Texts of equal length, so nothing is padded, in an order that their own cannot change."""
        order = sorted(range(len(texts)), key=lambda i: (len(token_ids[i]), texts[i]))
        for length, group in groupby(order, key=lambda i: len(token_ids[i])):
            members, size = list(group), max(1, self.tokens_per_batch // length)
            for start in range(0, len(members), size):
                yield members[start : start + size]

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        raise NotImplementedError

    def _forward(self, token_ids: Any) -> Any:
        raise NotImplementedError


class SentenceEncoder(_Pretrained):
    """Each text's mean-pooled unit vector."""

    auto_class = "AutoModel"
    tokens_per_batch = 2048

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        encoded = self.tokenizer(texts, truncation=True, max_length=self.max_tokens)["input_ids"]
        return [ids or [0] for ids in encoded]

    def _forward(self, token_ids: Any) -> Any:
        mask = token_ids.new_ones(token_ids.shape)
        encoder = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
        pooled = encoder(input_ids=token_ids, attention_mask=mask)[0].float().mean(dim=1)
        return pooled / pooled.norm(dim=1, keepdim=True).clamp(min=1e-12)


class CausalLanguageModel(_Pretrained):
    """Each text's negative log-likelihood, and its number of tokens."""

    auto_class = "AutoModelForCausalLM"
    tokens_per_batch = 512

    def __init__(self, name: str, cuda_device: int | None = None) -> None:
        super().__init__(name, cuda_device)
        starts = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id)
        self.start: Any = next((token for token in starts if token is not None), None)
        if self.start is None or self._is_half() or self._looks_ahead():
            raise UserError(
                f"{short_name(name)} is not a causal language model, so it gives no perplexity: "
                "name one that reads from left to right, such as distilbert/distilgpt2"
            )

    def _is_half(self) -> bool:
        """Whether it is the decoder of a model such as BART, opened without its encoder."""
        saved_as = self.model.config.architectures or []
        return (
            hasattr(self.model.config, "encoder_layers")
            and type(self.model).__name__ not in saved_as
        )

    def _looks_ahead(self) -> bool:
        """transformers opens a masked model as a causal one too, so only a trial tells."""
        import torch

        token_ids = torch.tensor([[self.start, 3, 4], [self.start, 5, 6]], device=self.model.device)
        with torch.no_grad():
            first, second = (
                self.model(input_ids=row[None], attention_mask=torch.ones_like(row[None])).logits
                for row in token_ids
            )
        return bool((first - second)[0, 0].abs().max() > 1e-5 * first[0, 0].abs().max())

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return [[self.start, *ids][: self.max_tokens] for ids in encoded]

    def _forward(self, token_ids: Any) -> Any:
        import torch

        mask = token_ids.new_ones(token_ids.shape)
        # Shape: (batch, length - 1, vocabulary)
        logits = self.model(input_ids=token_ids, attention_mask=mask).logits[:, :-1].float()
        losses = logits.logsumexp(dim=2) - logits.gather(2, token_ids[:, 1:, None])[:, :, 0]
        return torch.stack([losses.sum(dim=1), torch.ones_like(losses).sum(dim=1)], dim=1)


def _check_hub(name: str) -> None:
    """One quick request: the hub's own client can wait and retry for minutes when offline."""
    problem = f"{short_name(name)} is neither a folder nor cached"
    advice = "connect once to download it, or pass a folder that holds it"
    for variable in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        if os.environ.get(variable, "").upper() in ("1", "ON", "YES", "TRUE"):
            raise Unavailable(f"{problem}, and {variable} is set; {advice}")
    import requests

    try:
        endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
        requests.head(f"{endpoint}/{name}/resolve/main/config.json", timeout=HUB_TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise Unavailable(f"{problem}, and the hub is unreachable; {advice}") from error
