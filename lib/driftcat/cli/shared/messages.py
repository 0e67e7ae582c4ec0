"""What a command says when it ends."""

import logging
from typing import TYPE_CHECKING

from driftcat.errors import InputError

if TYPE_CHECKING:
    from driftcat.store.runs import Run

log = logging.getLogger(__name__)

MOST_PROBLEMS_SHOWN = 20


def records_read(counts: dict[str, int]) -> str:
    passed_over = f" + {counts['passed_over']:,} passed over" if counts["passed_over"] else ""
    return "{read:,} records read = {kept:,} kept + {rejected:,} rejected".format(**counts) + passed_over + "."


def fail_on(problems: list[str]) -> None:
    if problems:
        more = len(problems) - MOST_PROBLEMS_SHOWN
        raise InputError("\n".join(problems[:MOST_PROBLEMS_SHOWN] + [f"And {more:,} more files."] * (more > 0)))


def log_run(run: "Run", summary: str, unless: list[str] | None = None) -> None:
    for warning in run.warnings:
        if warning not in (unless or []):
            log.warning("%s", warning)
    log.info("Run %d: %s", run.run, summary)
