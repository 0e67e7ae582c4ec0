"""Taking up each new model while the last good one goes on answering."""

import logging
import time

from driftcat.errors import DriftcatError
from driftcat.model.predictor import Model
from driftcat.serve.messages import Health
from driftcat.serve.sources import ModelSource
from driftcat.store.runs import timestamp

log = logging.getLogger(__name__)

POLL_SECONDS = 1
# A failure may have been the disk's, so the same run or file is tried again.
RETRY_SECONDS = 10


class ServedModel:
    """A request reads `model` once, so it is answered wholly by the old model or wholly by the new."""

    model: Model
    health: Health

    def __init__(self, source: ModelSource) -> None:
        self._source = source
        self._stamp = source.stamp()
        self._failed_at: float | None = None
        self._load()

    def refresh(self) -> None:
        try:
            # Taken before reading, so that a change during the read is seen next time.
            stamp = self._source.stamp()
            retry = self._failed_at is not None and time.monotonic() - self._failed_at >= RETRY_SECONDS
            if stamp != self._stamp or retry:
                self._stamp = stamp
                self._load()
        except Exception as error:
            cause = str(error) if isinstance(error, DriftcatError) else f"{type(error).__name__}: {error}"
            if cause != self.health.error:
                log.warning("Still serving run %d. %s", self.model.run, cause)
            self._failed_at = time.monotonic()
            self.health = self.health.model_copy(update={"status": "stale", "error": cause})

    def _load(self) -> None:
        model = Model(self._source.read())
        # This unpacks every period and opens Sudachi, so that no request waits for either or meets a fault in them.
        years = [period.last for period in model.periods]
        model.predict(["新しい記事 A new article"] * len(years), years)
        self.model, self._failed_at = model, None
        self.health = Health(status="ok", run=model.run, loaded_at=timestamp(), error=None)
        log.info("Serving run %d", model.run)
