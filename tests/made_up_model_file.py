"""An exported model of two periods, in which 地震 changes its category."""

from driftcat.model.model_file import ModelFile
from driftcat.model.period import Period
from driftcat.settings.text import TextSettings
from driftcat.text.versions import tokenizer_identity
from made_up_models import model_that_knows

FILE = ModelFile(
    run=3,
    categories=["science", "society", "sports"],
    settings={"method": "svm", "text": {}, "read": {"time_zone": "Asia/Tokyo"}},
    tokenizer=tokenizer_identity(TextSettings()),
    models={
        period: model_that_knows(terms, period).to_bytes()
        for period, terms in {
            Period(2000, 2010): {"地震": "science", "学校": "society"},
            Period(2011, 2020): {"地震": "society", "病院": "society", "実験": "science", "試合": "sports"},
        }.items()
    },
    user_dictionary=None,
)
