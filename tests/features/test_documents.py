import pyarrow as pa
import pytest

from driftcat.features import documents as module
from driftcat.features.documents import Documents

TOKENS = ["z\tb a b", "\t", "\tc", "a a\t", "d\tz"]


@pytest.mark.parametrize("form", [list, pa.array, lambda tokens: pa.chunked_array([tokens[:1], tokens[1:]])])
def test_articles_parsed_in_pieces_share_one_sorted_vocabulary(form, monkeypatch):
    monkeypatch.setattr(module, "PARSED_AT_ONCE", 2)
    documents = Documents.from_tokens(form(TOKENS))
    assert documents.terms.to_pylist() == ["a", "b", "c", "d", "z"]
    assert documents.terms.take(documents.term_ids).to_pylist() == " ".join(TOKENS).split()
    assert documents.title_lengths.tolist() == [1, 0, 0, 2, 1]
    assert documents.frequencies().toarray().tolist() == [
        [1, 2, 0, 0, 1],
        [0, 0, 0, 0, 0],
        [0, 0, 1, 0, 0],
        [2, 0, 0, 0, 0],
        [0, 0, 0, 1, 1],
    ]


def test_no_articles_have_no_terms():
    assert Documents.from_tokens([]).frequencies().shape == (0, 0)


def test_only_the_first_terms_can_be_taken():
    taken = Documents.from_tokens(TOKENS).take([3, 1, 0], most_terms=1)
    assert taken.terms.take(taken.term_ids).to_pylist() == ["a", "z"]
    assert (taken.offsets.tolist(), taken.title_lengths.tolist()) == ([0, 1, 1, 2], [1, 0, 1])
