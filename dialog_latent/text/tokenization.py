"""Text to the ids that a model reads and writes, and back."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

from tokenizers import Tokenizer

from dialog_latent.errors import UserError
from dialog_latent.text import marks
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import Cleaning
from dialog_latent.text.mending import mend

if TYPE_CHECKING:
    from allennlp.data import Vocabulary

_UNKNOWN_WORD = "@@UNKNOWN@@"


class Tokenization:
    """Owns the special ids. `spelling` says how a turn's text is treated:

    - `exact`: its case and spacing are kept.
    - `mended`: loose spacing is made normal first.
    - `plain`: words are only cleaned, with no special tokens.
    """

    end: int
    """Ends every turn."""
    unknown: int | None

    def __init__(self, cleaning: Cleaning, spelling: str) -> None:
        self.cleaning = cleaning
        self._spelling = spelling

    @property
    def start(self) -> int:
        """What a decoder reads before a turn: the end of the one before."""
        return self.end

    @property
    def size(self) -> int:
        raise NotImplementedError

    @property
    def never_written(self) -> tuple[int, ...]:
        """The ids that no reply may hold. `end` is not among them."""
        raise NotImplementedError

    def encode(self, text: str) -> list[int]:
        """A turn's ids, without `end`."""
        return self.index(self.split(text))

    def decode(self, ids: Sequence[int]) -> str:
        raise NotImplementedError

    def split(self, text: str) -> Sequence[Any]:
        """A turn's tokens. This much of `encode` needs no vocabulary."""
        raise NotImplementedError

    def index(self, tokens: Sequence[Any], vocab: "Vocabulary | None" = None) -> list[int]:
        raise NotImplementedError

    def count(self, tokens: Sequence[Any], counter: dict[str, dict[str, int]]) -> None:
        """Counts the tokens towards AllenNLP's vocabulary, if they need one."""

    def prepare(self, text: str) -> str:
        """The text as the model is to read and write it."""
        return mend(text) if self._spelling == "mended" else text


class Words(Tokenization):
    """Lower-cased words, numbered by AllenNLP's vocabulary, whose padding index ends a turn."""

    end = 0
    unknown = 1

    def __init__(
        self, cleaning: Cleaning, spelling: str, casing: Casing, vocab: "Vocabulary | None" = None
    ) -> None:
        super().__init__(cleaning, spelling)
        self.casing = casing
        self._vocab = vocab
        self.first_counts: dict[str, int] = {}
        """What counting starts from. Equally frequent words keep this order in the vocabulary."""

    @property
    def size(self) -> int:
        return len(self._words)

    @property
    def never_written(self) -> tuple[int, ...]:
        return (self.unknown,)

    def split(self, text: str) -> Sequence[str]:
        if self._spelling == "plain":
            return self.cleaning.tokenize(text)
        if self._spelling == "exact" and self.cleaning.name == "readable":
            tokens: Sequence[str] = marks.split(text, self.casing)
        else:
            tokens = marks.split_around_specials(self.prepare(text), self.cleaning.tokenize)
        if "<" in text:
            return [_UNKNOWN_WORD if token.lower() == "<unk>" else token for token in tokens]
        return tokens

    def index(self, tokens: Sequence[str], vocab: "Vocabulary | None" = None) -> list[int]:
        self._vocab = vocab or self._vocab  # A reader is made before there is a vocabulary.
        assert self._vocab is not None
        known = self._vocab.get_token_to_index_vocabulary()
        if self._spelling == "exact":
            tokens = [token for token in tokens if token in known or token not in marks.MARKS]
        return list(map(known.get, tokens, repeat(self.unknown)))

    def count(self, tokens: Sequence[str], counter: dict[str, dict[str, int]]) -> None:
        counts = counter["tokens"]
        if not counts:
            counts.update(self.first_counts)
        for token in tokens:
            counts[token] += 1

    def decode(self, ids: Sequence[int]) -> str:
        words = self._words
        tokens = ["<unk>" if each == self.unknown else words[each] for each in ids]
        if self.cleaning.name != "readable":
            return self.cleaning.detokenize(tokens)
        if self._spelling == "plain":
            return self.cleaning.detokenize(self.casing.restore(tokens))
        return self.prepare(marks.join(tokens, self.casing))

    def prepare(self, text: str) -> str:
        """The paper's cleanings are of the text as it was published."""
        return super().prepare(text) if self.cleaning.name == "readable" else text

    @property
    def _words(self) -> dict[int, str]:
        assert self._vocab is not None
        return self._vocab.get_index_to_token_vocabulary()


class Pieces(Tokenization):
    """A pretrained model's pieces. A turn is a space and its text, and a newline ends it."""

    def __init__(self, cleaning: Cleaning, spelling: str, tokenizer_json: str) -> None:
        super().__init__(cleaning, spelling)
        try:
            self.tokenizer = Tokenizer.from_str(tokenizer_json)
        except Exception as error:  # The library raises nothing narrower.
            raise UserError(f"tokenizer.json is not a tokenizer: {error}") from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # Typed ones are then plain text.
        line = self.encode_raw("a\n")
        if not line or self.tokenizer.decode(line[-1:]) != "\n":
            raise UserError("this tokenizer has no piece for a newline, which ends each turn")
        self.end = line[-1]
        adds_space = self.tokenizer.id_to_token(line[0]).startswith("▁")
        self._space = "" if adds_space else " "
        unknown = getattr(self.tokenizer.model, "unk_token", None)
        self.unknown = self.tokenizer.token_to_id(unknown) if unknown else None

    @property
    def size(self) -> int:
        return self.tokenizer.get_vocab_size()

    @cached_property
    def never_written(self) -> tuple[int, ...]:
        texts = self.tokenizer.decode_batch([[each] for each in range(self.size)])
        banned = {each for each, text in enumerate(texts) if "\n" in text or "\r" in text}
        added = self.tokenizer.get_added_tokens_decoder()
        banned.update(each for each, token in added.items() if token.special)
        if self.unknown is not None:
            banned.add(self.unknown)
        return tuple(sorted(banned - {self.end}))

    def encode_raw(self, text: str) -> list[int]:
        """The pieces of any text as it stands, such as a prompt around the turns."""
        whole = text.encode(errors="replace").decode()  # The library refuses half a character.
        return self.tokenizer.encode(whole, add_special_tokens=False).ids

    def split(self, text: str) -> list[int]:
        text = " ".join(self.prepare(text).split())
        return self.encode_raw(self._space + text) if text else []

    def index(self, tokens: Sequence[int], vocab: "Vocabulary | None" = None) -> list[int]:
        return list(tokens)

    def decode(self, ids: Sequence[int]) -> str:
        # A reply that was cut short may end inside a character.
        return " ".join(self.tokenizer.decode(list(ids)).replace("\ufffd", "").split())
