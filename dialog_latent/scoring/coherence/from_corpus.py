"""A judge for one corpus, learned from nothing but its dialogs."""

import random
from collections.abc import Sequence
from dataclasses import replace

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.errors import UserError
from dialog_latent.scoring.coherence.association import Association
from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.fitting import Preferences, fit_judge
from dialog_latent.scoring.coherence.judge import Judge
from dialog_latent.scoring.coherence.negatives import contrasts, with_loop
from dialog_latent.scoring.coherence.ratings import Rated
from dialog_latent.scoring.language import detect_language

MIN_DIALOGS = 10
MAX_PAIRS = 200_000


def learn_judge(
    dialogs: Sequence[Dialog],
    features: Features,
    contexts: int,
    ratings: Sequence[Sequence[Rated]] = (),
    seed: int = 0,
) -> Judge:
    """Most dialogs teach word association. The weights are fitted on the other fifth, where it
    is no better than it will be on new text."""
    usable = [dialog for dialog in dict.fromkeys(dialogs) if next(pairs([dialog]), None)]
    if len(usable) < MIN_DIALOGS:
        raise UserError(
            f"a judge needs {MIN_DIALOGS} different training dialogs, and there are {len(usable)}"
        )
    rng = random.Random(seed)
    rng.shuffle(usable)
    cut = len(usable) // 5
    texts = [(pair.context[-1].text, pair.references[0].text) for pair in pairs(usable[cut:])]
    queries, replies = zip(*rng.sample(texts, min(len(texts), MAX_PAIRS)), strict=True)
    features = replace(features, association=Association.learn(queries, replies, seed))

    examples = [with_loop(each) for each in contrasts(usable[:cut], contexts, seed)]
    made = Preferences.of_contrasts(features, examples)
    rated = [Preferences.of_ratings(features, each, seed) for each in ratings]
    return fit_judge(features, [made], rated, detect_language(utterances(usable)))
