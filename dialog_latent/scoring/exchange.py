"""The unit that is scored."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

CONDITIONS = ("speaker", "addressee", "speakers", "persona", "situation", "labels", "knowledge")
"""What a reply may depend on besides the turns. `speakers` has a name for each turn."""


class Exchange(NamedTuple):
    """One line of a replies file. All text is as written, not yet cleaned or tokenised."""

    context: Sequence[str]
    """Every turn so far, oldest first. It is empty if unknown, as the references may be."""
    references: Sequence[str]
    responses: Sequence[str]
    conditions: Mapping[str, Any] = {}
    """By key of `CONDITIONS`."""

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict()
        conditions = fields.pop("conditions")
        return {**fields, **conditions}
