import numpy as np

from driftcat.features.copies import one_per_story, story_of
from driftcat.features.documents import Documents


def stories(texts):
    return story_of(Documents.from_tokens(["\t" + " ".join(words) for words in texts]))


def test_copies_with_a_credit_line_a_cut_or_a_changed_word_are_one_story():
    rng = np.random.default_rng(0)
    originals = [[f"w{word}" for word in rng.integers(5_000, size=30)] for _ in range(300)]
    copies = [edit for words in originals for edit in ([*words, "wire", "staff"], words[:26], ["new", *words[1:]])]
    assert stories(originals + copies).tolist() == [*range(300), *np.repeat(range(300), 3)]


def test_articles_that_share_half_their_terms_or_have_none_stand_alone():
    common = [f"w{word}" for word in range(20)]
    texts = [common + [f"own{article}-{word}" for word in range(20)] for article in range(200)]
    assert stories([[], *texts, []]).tolist() == list(range(202))
    assert stories([]).tolist() == []


def test_the_first_row_asked_for_stands_for_its_story():
    assert one_per_story(np.array([4, 1, 3, 2]), np.array([0, 0, 2, 2, 0])).tolist() == [4, 3]
