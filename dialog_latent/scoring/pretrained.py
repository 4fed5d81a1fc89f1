"""Pretrained Hugging Face models as functions from texts to rows of numbers."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

HUB_TIMEOUT_SECONDS = 4
MAX_TOKENS = 256


class Unavailable(Exception):
    """A metric cannot be computed here. The message says why, and what would fix it."""


def short_name(model: str | Path) -> str:
    """The same for a model's hub name and for its folder, and free of this machine's paths."""
    return Path(model).absolute().name


class _Pretrained:
    auto_class: str
    tokens_per_batch: int

    def __init__(self, name: str) -> None:
        try:
            self._load(name, local_files_only=True)
        except Unavailable:
            if Path(name).exists():
                raise
            _check_hub(name)
            self._load(name, local_files_only=False)

    def _load(self, name: str, local_files_only: bool) -> None:
        try:
            import torch
            import transformers

            options = {"local_files_only": local_files_only}
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
            model = getattr(transformers, self.auto_class).from_pretrained(name, **options)
        except Exception as error:  # What a failed load raises depends on the library's version.
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise Unavailable(f"cannot load {short_name(name)}: {cause}") from error
        self.model = model.float().eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self.max_tokens = min(MAX_TOKENS, getattr(model.config, "max_position_embeddings", 10**9))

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

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        starts = [
            i for i in (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id) if i is not None
        ]
        if not starts:
            raise Unavailable(
                f"{short_name(self.model.name_or_path)} is not a causal language model"
            )
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return [[starts[0], *ids][: self.max_tokens] for ids in encoded]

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
