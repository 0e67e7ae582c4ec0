"""Articles on a few lasting subjects, and on one that is new, as tokens."""

import numpy as np

OLD_SUBJECTS = ("sport", "bank", "vote", "film")
NEW_SUBJECT = "virus"


def subject_terms(subject):
    return [f"{subject}{letter}" for letter in "abcdefghijkl"]


def text_on(subject, random):
    common = [f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in random.integers(200, size=8)]
    return " ".join([*random.choice(subject_terms(subject), 5), *common])


def news(month, size, new=0, seed=0):
    """The first `new` of them are on the new subject."""
    random = np.random.default_rng([seed, *map(int, month.split("-"))])
    subjects = [NEW_SUBJECT] * new + [OLD_SUBJECTS[n % len(OLD_SUBJECTS)] for n in range(size - new)]
    return [
        {
            "id": f"{month}-{seed}-{n}",
            "date": f"{month}-15",
            "text": text_on(subject, random),
            "category": subject,
        }
        for n, subject in enumerate(subjects)
    ]
