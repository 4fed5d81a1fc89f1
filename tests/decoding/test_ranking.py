from dialog_latent.decoding.ranking import Candidate, WeightedRanker


def candidate(words, match, finished=True):
    return Candidate(words, match, affinity=0, perplexity=1, finished=finished)


def test_picks_trade_score_for_novelty_and_duplicates_go_last():
    candidates = list(map(candidate, [[2, 3, 4], [2, 3, 4], [2, 3, 5], [6, 7, 8]], [9, 9, 8, 7]))
    assert WeightedRanker(redundancy_weight=0).pick(candidates, [[9]], 4) == [0, 2, 3, 1]
    assert WeightedRanker(redundancy_weight=5).pick(candidates, [[9]], 4) == [0, 3, 2, 1]


def test_echoes_and_unfinished_sentences_lose_to_any_other():
    candidates = [candidate([2, 3, 4], 50), candidate([5, 6], 40, False), candidate([7], -40)]
    assert WeightedRanker().pick(candidates, [[7], [4, 3, 2, 9]], 1) == [2]
