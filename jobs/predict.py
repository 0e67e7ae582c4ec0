"""spark-submit jobs/predict.py takes the arguments of `driftcat predict`."""

from driftcat.cli.predict import predict

if __name__ == "__main__":
    predict()
