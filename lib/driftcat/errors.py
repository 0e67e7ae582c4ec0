"""Mistakes that a user can fix. The command line prints them as one message and exits 2."""

from collections.abc import Sequence

MOST_NAMED = 10


class DriftcatError(Exception):
    """A mistake in arguments, settings, input or set-up. The message names the cause and the fix."""


class SettingsError(DriftcatError):
    """An unknown or invalid setting."""


class InputError(DriftcatError):
    """Input that cannot be read, or that no model can be fitted to."""


class StoreError(DriftcatError):
    """A store that is missing, busy, too new, or built with other settings."""


class SetupError(DriftcatError):
    """Java, Spark, a jar or an executor is not as driftcat needs it."""


def named(names: Sequence[str]) -> str:
    """The first few of a list, for a message."""
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
