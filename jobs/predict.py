"""spark-submit jobs/predict.py takes the arguments of `driftcat predict`."""

from driftcat.cli.predict import predict
from driftcat.runtime.yarn import reporting_mistakes

if __name__ == "__main__":
    with reporting_mistakes():
        predict()
