"""What the stored terms depend on. When any of it changes, articles must be tokenised again."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path

from driftcat.errors import SettingsError
from driftcat.settings.text import TextSettings


def tokenizer_identity(settings: TextSettings) -> dict[str, str]:
    return {
        "algorithm": str(settings.rules),
        "sudachipy": version("sudachipy"),
        "dictionary": version("sudachidict-core"),
        "analysis": settings.analysis,
        "split_mode": settings.split_mode,
        "words": settings.words or "all",
        "stop_words": json.dumps(sorted(set(settings.stop_words)), ensure_ascii=False),
        "user_dictionary": _digest(settings.user_dictionary) if settings.user_dictionary else "",
    }


def _digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError as error:
        raise SettingsError(f"Cannot read text.user_dictionary {path}: {error.strerror}. Check the path.") from error
