import numpy as np

from driftcat.features.documents import Documents
from driftcat.report.moves import Owner, moved_terms
from made_up_facts import filed

YEARS = range(2000, 2008)


def moves(articles, **options):
    """Of (text, category, year) triples."""
    texts, labels, years = zip(*articles, strict=True)
    documents = Documents.from_tokens([f"\t{text}" for text in texts])
    return moved_terms(filed(documents, labels, years, "abc", **options), limit=10)


def with_a_move(term="quake", holders=10, years=YEARS):
    def text(category, year, number):
        return f"the own{category}" + f" {term}" * (number < holders and category == (0 if year < 2005 else 2))

    return [(text(c, year, n), c, year) for c in range(3) for year in years for n in range(30)]


def test_a_move_is_found_with_its_year_and_its_counts():
    (move,) = moves(with_a_move())
    assert move[:4] == ("quake", 2005, Owner("a", 50, 50, False), Owner("c", 30, 30, False))


def test_a_move_into_years_with_no_labels_is_found_and_called_an_estimate():
    (move,) = moves(with_a_move(), labelled_until=2004)
    assert (move.before.is_estimate, move.after) == (False, Owner("c", 30, 30, True))


def test_neither_a_function_word_nor_a_handful_of_articles_makes_a_move():
    assert not moves(with_a_move("whether"))
    assert not moves(with_a_move(holders=9, years=range(2000, 2006)))


def test_a_category_that_grows_attracts_no_terms():
    sizes = {year: (200, 20) if year < 2004 else (20, 200) for year in YEARS}
    assert not moves(
        [("day" if n % 2 else "week", c, year) for year in YEARS for c in (0, 1) for n in range(sizes[year][c])]
    )


def test_a_renamed_category_moves_no_terms():
    renamed = [("goal" if n % 2 else "match", int(year >= 2004), year) for year in YEARS for n in range(40)]
    assert not moves(renamed + [("vote", 2, year) for year in YEARS for _ in range(40)])


def test_chance_moves_nothing():
    random = np.random.default_rng(0)
    texts = (" ".join(f"w{n}" for n in random.zipf(1.2, 30) % 5000) for _ in range(4000))
    assert not moves([(text, random.integers(3), random.choice(YEARS)) for text in texts])
