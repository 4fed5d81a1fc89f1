"""A condition for stage 2, or for a baseline."""

from collections.abc import Sequence

from torch import Tensor, nn

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.modules.conditions.condition import Condition, Encode


@Condition.register("cues")
class Cues(Condition):
    """Tells the generator which of some `phrases` the last turn holds."""

    reads_text = False

    def __init__(self, phrases: list[str], dim: int = 8) -> None:
        super().__init__()
        self.output_dim = dim
        self.phrases = [phrase.casefold() for phrase in phrases]
        self.project = nn.Linear(len(phrases), dim)

    def forward(self, examples: Sequence[Example], encode: Encode) -> Tensor:
        queries = [example.query.text.casefold() for example in examples]
        found = [[phrase in query for phrase in self.phrases] for query in queries]
        return self.project(self.project.weight.new_tensor(found))
