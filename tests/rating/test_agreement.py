import random
from collections import Counter

import pytest
from nltk.metrics.agreement import AnnotationTask

from dialog_latent.rating.agreement import ordinal_alpha


def test_equals_nltk_with_the_ordinal_distance_when_ratings_are_missing():
    made_up = random.Random(0)
    items = [
        [min(5, level + made_up.randrange(3)) for _ in range(made_up.randint(1, 4))]
        for level in made_up.choices(range(1, 5), k=40)
    ]
    counts = Counter(rating for ratings in items if len(ratings) > 1 for rating in ratings)

    def distance(a, b):
        between = sum(counts[rating] for rating in range(min(a, b), max(a, b) + 1))
        return (between - (counts[a] + counts[b]) / 2) ** 2

    data = [(who, n, rating) for n, item in enumerate(items) for who, rating in enumerate(item)]
    assert ordinal_alpha(items) == pytest.approx(AnnotationTask(data, distance).alpha())


@pytest.mark.parametrize(
    ("items", "alpha"),
    [([[1, 1], [5, 5]], 1), ([[1, 2], [2, 1]], -0.5), ([[3, 3], [3, 3]], None), ([[1], [2]], None)],
)
def test_extremes(items, alpha):
    assert ordinal_alpha(items) == pytest.approx(alpha)
