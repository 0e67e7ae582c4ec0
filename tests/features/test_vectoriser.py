from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser


def random_tokens(articles):
    rng = np.random.default_rng(0)
    return ["\t" + " ".join(f"w{word}" for word in rng.zipf(1.5, rng.integers(30))) for _ in range(articles)]


def named_values(vectoriser, tokens):
    row = vectoriser.transform(Documents.from_tokens([tokens]))
    return sorted(zip(vectoriser.names(row.indices), row.data.tolist(), strict=True))


def test_when_words_do_not_fit_those_that_mark_a_category_come_before_the_commonest():
    tokens = [f"\town{n % 3} " + " ".join(f"common{k}" for k in range(10)) for n in range(12)]
    documents, members = Documents.from_tokens(tokens), sparse.csr_array(np.arange(12)[:, None] % 3 == np.arange(3))
    assert Vectoriser.fit(documents, 8, members).terms.to_pylist() == ["common0", "own0", "own1", "own2"]
    assert Vectoriser.fit(documents, 8).terms.to_pylist() == [f"common{k}" for k in range(4)]


def test_words_agree_with_scikit_learn_over_several_batches():
    tokens = random_tokens(5000)
    tfidf = TfidfVectorizer(analyzer=str.split, min_df=20, sublinear_tf=True).fit(tokens)
    vectoriser = Vectoriser(pa.array(tfidf.get_feature_names_out()), tfidf.idf_.astype(np.float32))
    assert abs(vectoriser.transform(Documents.from_tokens(tokens)) - tfidf.transform(tokens)).max() < 1e-6


def test_raw_frequencies_leave_out_unknown_and_unweighted_terms():
    vectoriser = Vectoriser(pa.array(["a", "b", "c"]), np.float32([1, 2, 0]), sublinear=False, unit_length=False)
    assert named_values(vectoriser, "a\tb a c z") == [("a", 2), ("b", 2)]


def test_words_opening_and_pairs_each_have_their_share_of_the_length():
    vectoriser = Vectoriser.fit(Documents.from_tokens(["\ta b", "\ta b"]), 100)
    word, opening, pair = np.array([0.5**0.5, 0.45 * 0.5**0.5, 0.5]) / (1 + 0.45**2 + 0.5**2) ** 0.5
    names, values = zip(*named_values(vectoriser, "\ta b"), strict=True)
    assert names == ("a", "a", "a b", "b", "b")
    assert values == pytest.approx([opening, word, pair, opening, word])


def test_the_opening_is_the_title_and_twelve_terms_and_an_unknown_word_parts_a_pair():
    vectoriser = Vectoriser.fit(Documents.from_tokens(["\ta b", "\ta b"]), 100)
    assert [name for name, _ in named_values(vectoriser, "z z\t" + "z " * 11 + "a z b")] == ["a", "a", "b"]


def test_a_row_is_the_same_alone_and_in_a_batch():
    tokens = random_tokens(300)
    vectoriser = Vectoriser.fit(Documents.from_tokens(tokens), 1000)
    together = vectoriser.transform(Documents.from_tokens(tokens)).toarray()
    alone = [vectoriser.transform(Documents.from_tokens([one])).toarray()[0] for one in tokens[:40]]
    assert np.array_equal(together[:40], alone)


def test_columns_are_capped():
    vectoriser = Vectoriser.fit(Documents.from_tokens(random_tokens(300)), 40)
    assert (len(vectoriser.terms), len(vectoriser.weights)) == (20, 40)


def test_no_articles_and_no_terms():
    vectoriser = Vectoriser.fit(Documents.from_tokens(["\t"]), 10)
    assert vectoriser.transform(Documents.from_tokens(["\ta"])).shape == (1, 0)
    assert vectoriser.transform(Documents.from_tokens([])).shape == (0, 0)


def test_an_article_gets_the_same_row_alone_as_in_a_batch():
    tokens = random_tokens(2000)
    vectoriser = Vectoriser.fit(Documents.from_tokens(tokens), 1000)
    together = vectoriser.transform(Documents.from_tokens([*tokens, "\tunknown w1"]))
    for row, text in [*enumerate(tokens[:20]), (2000, "\tunknown w1")]:
        assert (vectoriser.transform(Documents.from_tokens([text])) != together[[row]]).nnz == 0


def test_threads_give_the_same_columns_and_rows():
    documents = Documents.from_tokens(random_tokens(7_000))
    alone = Vectoriser.fit(documents, 500).transform(documents)
    with ThreadPoolExecutor(3) as pool:
        together = Vectoriser.fit(documents, 500, each=pool.map).transform(documents, pool.map)
    assert alone.nnz and (alone != together).nnz == 0
