"""Stage 1 on GPT-2 with the corpus's own words, whose decoder also reads the earlier turns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.archives.format1.weight_names import rename_weights
from dialog_latent.dataset_readers.fields import PASSAGE_TOKENS, Example, Passage, Utterance
from dialog_latent.decoding.search import Decoded, SearchOptions, search
from dialog_latent.errors import UserError
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.modules.decoders.continuation import Continuation
from dialog_latent.modules.decoders.dialog_decoder import DialogDecoder, Turns
from dialog_latent.modules.decoders.gpt2 import calibrate, load_gpt2
from dialog_latent.modules.encoders.pooling import PoolingEncoder
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.text import readable

_CALIBRATION_PASSAGES = 32
_ROWS_PER_GROUP, _GROUPS_AT_ONCE = 32, 16
"""The replies that share one copy of their context's keys, and the most copies held at once."""
_USUAL_LENGTH = 40


@Model.register("pretrained_vae")
class PretrainedVae(Vae):
    """The encoder pools the frozen lower layers' reading of a sentence alone. The decoder is the
    whole model, and learns all the turns of a passage in one pass.

    # Parameters

    pretrained_file : A GPT-2 model's hub name or folder. It is read only when training starts.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[PoolingEncoder],
        decoder: Lazy[DialogDecoder],
        pretrained_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.decoder = decoder.construct(
            num_words=vocab.get_vocab_size(), latent_dim=self.latent_dim
        )
        dim = self.decoder.transformer.dim
        self.encoder = encoder.construct(input_dim=dim, latent_dim=self.latent_dim)
        self._source = pretrained_file
        self.register_load_state_dict_pre_hook(rename_weights)

    def start_training_run(self, fields: Sequence[Passage]) -> None:
        super().start_training_run(fields)
        if self.decoder.transformer.words.any():
            return
        if self._source is None:
            raise UserError("model.pretrained_file must name a GPT-2 model")
        utterances = [turn for passage in fields for turn in passage.turns]
        load_gpt2(self.decoder, self._source, self._spellings(utterances))
        ids = np.concatenate([each.ids for each in utterances])
        sample = _turns(fields[:: max(1, len(fields) // _CALIBRATION_PASSAGES)])
        calibrate(self.decoder, sample, np.bincount(ids, minlength=self.vocab.get_vocab_size()))

    def forward(self, passages: list[Passage]) -> dict[str, Any]:
        learned = [each for passage in passages for each in passage.learned]
        return self.autoencode(
            [turn for passage in passages for turn in passage.turns],
            lambda codes: self.decoder(codes, _turns(passages), learned),
            [context for passage in passages for context in passage.contexts()],
        )

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        return self.encoder(self.decoder.transformer, [each.ids for each in utterances])

    def decode(
        self, codes: Tensor, options: SearchOptions, contexts: Sequence[Example] = ()
    ) -> Decoded:
        passages = list(map(_latest_turns, contexts)) or [Passage([], [])]
        draws = len(codes) // len(passages)

        def start(rows: slice) -> Continuation:
            counts = Counter(row // draws for row in range(rows.start, rows.stop))
            groups = [
                (passages[number], min(_ROWS_PER_GROUP, count - first))
                for number, count in counts.items()
                for first in range(0, count, _ROWS_PER_GROUP)
            ]
            read, sizes = zip(*groups, strict=True)
            turns = [turn for passage in read for turn in passage.turns]
            means = self.encode(turns).mean if turns else codes[:0]
            limit = options.max_length
            return Continuation(
                self.decoder, _turns(read, ends_in_reply=False), means, codes[rows], sizes, limit
            )

        groups = _GROUPS_AT_ONCE * _USUAL_LENGTH // max(options.max_length, _USUAL_LENGTH)
        at_once = groups * min(draws, _ROWS_PER_GROUP)
        return search(start, len(codes), codes.device, self.tokenization, options, at_once)

    def log_probabilities(
        self, codes: Tensor, utterances: Sequence[Utterance], contexts: Sequence[Example] = ()
    ) -> Tensor:
        befores = list(map(_latest_turns, contexts)) or [Passage([], [])] * len(utterances)
        passages = [
            Passage([*before.turns, utterance], [*before.speakers, True])
            for before, utterance in zip(befores, utterances, strict=True)
        ]
        parts = []
        for first in range(0, len(passages), _GROUPS_AT_ONCE):
            chosen = passages[first : first + _GROUPS_AT_ONCE]
            turns, own = _turns(chosen), slice(first, first + len(chosen))
            means = self.encode([turn for passage in chosen for turn in passage.turns]).mean
            last = np.cumsum(turns.counts) - 1
            states = self.decoder.states(
                means.index_copy(0, torch.as_tensor(last, device=codes.device), codes[own]), turns
            ).split([len(sentence) for sentence in turns.sentences])
            targets = np.concatenate([utterance.ids for utterance in utterances[own]])
            parts.append(
                self.decoder.softmax.log_probabilities_of(
                    torch.cat([states[turn] for turn in last]),
                    torch.as_tensor(targets, device=codes.device),
                )
            )
        return torch.cat(parts)

    def preview(self, fields: Sequence[Passage]) -> list[str]:
        turns = [passage.turns[-1] for passage in fields]
        return self.reconstructions(turns, [passage.contexts()[-1] for passage in fields])

    def _spellings(self, utterances: Sequence[Utterance]) -> list[Counter[str]]:
        """The pretrained model knows words with their case."""
        written = Counter(token for each in utterances for token in readable.split(each.text))
        found: dict[str, Counter[str]] = {}
        for spelling, count in written.items():
            found.setdefault(spelling.lower(), Counter())[spelling] = count
        words = self.vocab.get_index_to_token_vocabulary().values()
        return [found.get(word) or Counter([word]) for word in words]


def _turns(passages: Sequence[Passage], ends_in_reply: bool = True) -> Turns:
    """The replier is a passage's last speaker, or else the one whom a context marks as `True`."""
    repliers = [passage.speakers[-1] if ends_in_reply else True for passage in passages]
    return Turns(
        [turn.ids for passage in passages for turn in passage.turns],
        [
            speaker == own
            for passage, own in zip(passages, repliers, strict=True)
            for speaker in passage.speakers
        ],
        [len(passage.turns) for passage in passages],
    )


def _latest_turns(example: Example) -> Passage:
    """The query, and as many turns before it as training saw together."""
    totals = np.cumsum([len(turn.ids) for turn in reversed(example.context)])
    count = max(1, int((totals <= PASSAGE_TOKENS).sum()))
    return Passage(example.context[-count:], example.own_turns[-count:])
