"""What each step of `adaptive` adds to macro-F1 with a few new labels. Runs without Spark.

python tests/benchmarks/ablation.py CORPORA [--seeds 0]
"""

from itertools import pairwise

from drift_tasks import PublicCorpus, points, print_table, task_parser

from driftcat.settings import Settings

# Each step, with the settings that switch it off. A row has its own step and those above it.
STEPS = {
    "Balanced SVM on words": {},
    "Other years count less": {"other_years_weight": 1},
    "Word pairs and openings": {"word_pairs": False},
    "Chi-square profiles": {"chi_square": False},
    "TrAdaBoost rounds": {"boosting_rounds": 0},
    "Category shares from unlabelled articles": {"estimate_shares": False},
    "Self-labelling": {"self_labelling_rounds": 0},
    "LDA labels": {"topic_labels": False},
}


def compared_settings():
    for position, step in enumerate(STEPS):
        later = list(STEPS.values())[position + 1 :]
        yield step, Settings(adaptive={key: value for off in later for key, value in off.items()})
    yield "The same, tokenising whole sentences", Settings(text={"analysis": "sentences"})


def main():
    args, rows = task_parser(__doc__).parse_args(), []
    for name in args.corpora:
        corpus = PublicCorpus(args.folder, name)
        for task in (corpus.task("few", seed) for seed in args.seeds):
            scores = [(step, task.macro_f1(task.predict(settings)[0])) for step, settings in compared_settings()]
            rows += [
                {"corpus": name, "step": step, "gain": now - before} for (_, before), (step, now) in pairwise(scores)
            ]
    print("Change in macro-F1 from the row above, in points, mean over the seeds\n")
    print_table(rows, ["step"], "gain", form=points)


if __name__ == "__main__":
    main()
