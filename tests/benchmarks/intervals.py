"""How often the interval of macro-F holds the true figure, over 64 made-up populations.

PYTHONPATH=tests python tests/benchmarks/intervals.py
"""

from itertools import product

import numpy as np

from made_up_confusions import coverage_and_width, made_up_population

DRAWS = 300


def main():
    rng = np.random.default_rng(1)
    shapes = product((2, 5, 20, 50), (0.3, 0.6, 0.85, 0.97), (0, 0.5, 1, 1.5))
    populations = [made_up_population(rng, *shape) for shape in shapes]
    print("labels  mean coverage  least coverage  mean width")
    for labels in (21, 60, 200, 1000):
        coverage, width = np.array([coverage_and_width(shares, labels, DRAWS, rng) for shares in populations]).T
        print(f"{labels:6}{coverage.mean():15.3f}{coverage.min():16.3f}{width.mean():12.2f}", flush=True)


if __name__ == "__main__":
    main()
