from types import SimpleNamespace

import numpy as np
import torch

from dialog_latent.modules.conditions.topics import Bags, TopicModel

WORDS = SimpleNamespace(end=0, never_written=(1,))
CPU = torch.device("cpu")


def test_a_bag_holds_each_known_word_once_with_its_first_weight():
    sentences = [np.array([5, 1, 5, 0]), np.array([5, 6, 0]), np.array([7, 0])]
    bags = Bags.of(sentences, WORDS, CPU, rows=[0, 0, 2], weights=[1, 0.5, 1], count=4)
    assert [each.tolist() for each in bags] == [[5, 6, 7], [1, 0.5, 1], [0, 0, 2], [0, 2, 2, 3]]


def test_keywords_are_learnt_by_association_and_by_copying():
    """Word n is answered by word n + 10, or by itself."""
    torch.manual_seed(0)
    queries = [np.array([n]) for n in range(2, 10)] * 2
    replies = [query + 10 for query in queries[:8]] + queries[:8]
    model, extra = TopicModel(20, 1, 0, 8, dropout=0), torch.zeros(16, 0)
    context, wanted = Bags.of(queries, WORDS, CPU), Bags.of(replies, WORDS, CPU)
    model.start_from(wanted, Bags.of([np.append(q, q + 10) for q in queries], WORDS, CPU))
    optimizer = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(60):
        optimizer.zero_grad()
        affinity = model(context, model.vector(context, extra))
        (-model.gain(affinity, wanted)).backward()
        optimizer.step()
    best_two = model.keywords(affinity)[0][:8, :2].sort().values
    assert best_two.tolist() == [[n, n + 10] for n in range(2, 10)]


def test_fine_tuning_keeps_learned_vectors_and_places_new_words_by_their_company():
    passages = [np.array([2, n, n + 1]) for n in range(4, 16, 2) for _ in range(n)]
    old, new = TopicModel(16, 1, 0, 5), TopicModel(17, 1, 0, 5)
    old.start_from(*[Bags.of(passages, WORDS, CPU)] * 2)
    with torch.no_grad():
        new.vectors[:16], new.rarity[:16] = old.vectors, old.rarity
    new.start_fine_tuning(old)
    assert not new.has_started
    new.start_from(*[Bags.of([*passages, np.array([2, 6, 7, 16])], WORDS, CPU)] * 2)
    assert new.vectors[:16].equal(old.vectors) and new.rarity[16] > new.rarity[6]
    assert (new.vectors[:16] @ new.vectors[16]).argmax() in (6, 7)
