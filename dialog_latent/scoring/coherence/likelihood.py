"""How likely a language model finds each token of a reply, with its context and without."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from tqdm import tqdm

from dialog_latent.kernels.causal_lm import CausalLm
from dialog_latent.scoring.pretrained import CausalLanguageModel

CONTEXT_TOKENS = 64
REPLY_TOKENS = 24
COMPARED_TOKENS = 12
"""Only these are read a second time, without the context. Later ones would tell no more."""

_TITLE = "An everyday conversation between two people.\n\n"
_NO_CONTEXT = ["..."]
_TOKENS_PER_BATCH = 512
_REPLIES_PER_PROMPT = 32

Ids = tuple[int, ...]
_Group = tuple[Ids, list[Ids]]


class Likelihood:
    """Shows the model a script of `A:` and `B:` lines, in which `B` gives the reply."""

    def __init__(self, name: str, cuda_device: int | None) -> None:
        loaded = CausalLanguageModel(name, cuda_device)
        self.tokenizer, self.model = loaded.tokenizer, CausalLm(loaded.model)
        self.title = (loaded.start, *self._encode(_TITLE))
        self.speakers = self._encode("A:"), self._encode("B:")
        self.line_end = self._encode("\n")

    def __call__(
        self, contexts: Sequence[tuple[str, ...]], replies: Sequence[str]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each reply's log-probabilities after its context, and its first ones' after none."""
        prompts = {context: self._prompt(context) for context in set(contexts)}
        no_context = self._prompt(_NO_CONTEXT)
        tokens = [self._encode(f" {reply}")[:REPLY_TOKENS] for reply in replies]
        given = [(prompts[context], ids) for context, ids in zip(contexts, tokens, strict=True)]
        alone = [(no_context, ids[:COMPARED_TOKENS]) for ids in tokens]
        scores = self._score({*given, *alone})
        return [(scores[one], scores[other]) for one, other in zip(given, alone, strict=True)]

    def _prompt(self, context: Sequence[str]) -> Ids:
        """The end of the query, and as many whole turns before it as fit."""
        script: Ids = ()
        for age, turn in enumerate(reversed(context)):
            ids = self._encode(f" {turn}")[-CONTEXT_TOKENS:]
            line = self.speakers[age % 2] + ids + self.line_end
            if script and len(script + line) > CONTEXT_TOKENS:
                break
            script = line + script
        return self.title + script + self.speakers[1]

    def _encode(self, text: str) -> Ids:
        return tuple(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def _score(self, pairs: set[tuple[Ids, Ids]]) -> dict[tuple[Ids, Ids], np.ndarray]:
        scores = {}
        for batch in tqdm(list(_batches(pairs)), "coherence", leave=False, disable=None, delay=5):
            keys = [(prompt, reply) for prompt, replies in batch for reply in replies]
            joined = self.model.log_probabilities(*zip(*batch, strict=True))
            parts = torch.split(joined.cpu(), [len(reply) for _, reply in keys])
            scores.update({key: part.numpy() for key, part in zip(keys, parts, strict=True)})
        return scores


def _batches(pairs: set[tuple[Ids, Ids]]) -> Iterator[list[_Group]]:
    """Prompts of like length with their replies, in an order that the input's cannot change."""
    replies_to = defaultdict(list)
    for prompt, reply in sorted(pairs):
        replies_to[prompt].append(reply)
    batch: list[_Group] = []
    tokens = 0
    for prompt in sorted(replies_to, key=len):
        for start in range(0, len(replies_to[prompt]), _REPLIES_PER_PROMPT):
            replies = replies_to[prompt][start : start + _REPLIES_PER_PROMPT]
            batch.append((prompt, replies))
            tokens += len(prompt) + sum(map(len, replies))
            if tokens >= _TOKENS_PER_BATCH:
                yield batch
                batch, tokens = [], 0
    if batch:
        yield batch
