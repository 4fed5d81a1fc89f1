"""Takes people's details out of a dialog."""

from dialog_latent.corpora.dialog import Dialog, Fact
from dialog_latent.text.placeholders import Placeholders


def masked(dialog: Dialog) -> tuple[Dialog, Placeholders]:
    """Details are numbered in an order that a reply cannot change: the situation, the knowledge,
    and then the turns. Personas come last, since whoever replies knows only their own.
    """
    placeholders = Placeholders()
    mask = placeholders.mask

    def mask_fact(fact: Fact) -> Fact:
        return mask(fact) if isinstance(fact, str) else tuple((k, mask(v)) for k, v in fact)

    return dialog._replace(
        situation=mask(dialog.situation),
        knowledge=tuple(map(mask_fact, dialog.knowledge)),
        turns=tuple(turn._replace(text=mask(turn.text)) for turn in dialog.turns),
        references=tuple(turn._replace(text=mask(turn.text)) for turn in dialog.references),
        personas=tuple((name, tuple(map(mask, about))) for name, about in dialog.personas),
    ), placeholders
