"""What a user would write without driftcat: TF-IDF and LinearSVC on all the labels, old and new alike.

It shares no code with driftcat. Japanese is split by Sudachi in the usual way, and English by scikit-learn.
"""

import re
from functools import cache

from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC
from sudachipy import Dictionary

KANA = re.compile("[ぁ-ヿ]")
# Sudachi refuses more than 49,149 bytes.
MOST_CHARACTERS = 12_000


def peer_guesses(task):
    """The test articles' categories under each of four settings: with and without word pairs and class weights."""
    labelled = task.labels >= 0
    for longest in (1, 2):
        counts = _counts(task.corpus, longest)
        train, test = counts[task.train[labelled]], counts[task.test]
        repeated = train.getnnz(axis=0) >= 2
        tfidf = TfidfTransformer(sublinear_tf=True)
        train, test = tfidf.fit_transform(train[:, repeated]), tfidf.transform(test[:, repeated])
        for class_weight in (None, "balanced"):
            svm = LinearSVC(C=0.5, class_weight=class_weight, dual=True, random_state=task.seed)
            yield svm.fit(train, task.labels[labelled]).predict(test)


@cache
def _counts(corpus, longest):
    """Raw counts learn nothing, so all of a corpus's tasks can share them."""
    texts, pattern = _spaced(corpus)
    return CountVectorizer(token_pattern=pattern, ngram_range=(1, longest), min_df=2).fit_transform(texts)


@cache
def _spaced(corpus):
    """The texts with spaces between their words, and the pattern of a word."""
    texts = corpus.articles.title.fillna("") + "\n" + corpus.articles.text
    if texts.str.contains(KANA).mean() < 0.5:
        return texts, CountVectorizer().token_pattern
    sudachi = Dictionary().tokenizer()
    return [" ".join(m.normalized_form() for m in sudachi.tokenize(text[:MOST_CHARACTERS])) for text in texts], r"\S+"
