"""A batch's examples, joined back into the dialogs that they came from."""

from collections.abc import Sequence

from dialog_latent.dataset_readers.fields import Example, Utterance


class Threads:
    """With `join`, an example whose context is the last one's plus its reply extends that thread.

    Then a recurrent network reads each thread once, and each example takes its state at its query.
    """

    def __init__(self, examples: Sequence[Example], join: bool) -> None:
        self.turns: list[Utterance] = []
        """All threads' turns, end to end."""
        self.speaker_changes: list[bool] = []
        self.lengths: list[int] = []
        self.queries: list[int] = []
        """Where each example's query is among `turns`."""
        self.numbers: list[int] = []
        """Each example's thread."""
        expected: list[int] = []
        for example in examples:
            if not (join and [id(turn) for turn in example.context] == expected):
                self.lengths.append(0)
            own = example.own_turns
            for place in range(self.lengths[-1], len(own)):
                self.turns.append(example.context[place])
                self.speaker_changes.append(place > 0 and own[place] != own[place - 1])
            self.lengths[-1] = len(own)
            self.queries.append(len(self.turns) - 1)
            self.numbers.append(len(self.lengths) - 1)
            expected = [id(turn) for turn in (*example.context, *example.references[:1])]
