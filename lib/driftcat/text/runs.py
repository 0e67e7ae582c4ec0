"""Analyse each distinct run of one script once, and remember the result."""

from codecs import utf_32_le_decode
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftcat.text.scripts import CONTENT, GAP, HIRAGANA, JOINER, LETTER, MARK, PARTICLE, scripts_of

REMEMBERED_RUNS = 1_000_000
LONGEST_REMEMBERED = 40
_BYTES_PER_CHARACTER = 4
_ENDING = MARK + 1


class _Memory(dict[bytes, bytes]):
    """Each run's terms in UTF-8, worked out when first asked for. An LRU cache is slower, and holds far fewer."""

    def __init__(self, analyse: Callable[[str], list[str]]) -> None:
        self._analyse = analyse

    def __missing__(self, run: bytes) -> bytes:
        terms = self._analyse(utf_32_le_decode(run, "surrogatepass", True)[0])
        joined = (" ".join(terms) + " ").encode() if terms else b""
        if len(run) <= LONGEST_REMEMBERED * _BYTES_PER_CHARACTER:
            self[run] = joined
        return joined

    def recall(self, runs: list[bytes]) -> list[bytes]:
        """Once it is full, it keeps only runs that were just asked for. A large batch has the common ones."""
        terms = list(map(self.__getitem__, runs))
        if len(self) > REMEMBERED_RUNS:
            kept = [pair for pair in zip(runs[: REMEMBERED_RUNS // 2], terms, strict=False) if pair[0] in self]
            self.clear()
            self.update(kept)
        return terms


class RunAnalyser:
    """Cuts a batch of texts into runs with array operations, so Python only sees each distinct run."""

    def __init__(self, analyse: Callable[[str], list[str]]) -> None:
        self._memory = _Memory(analyse)

    def __call__(self, texts: Sequence[str]) -> pa.Array:
        """Each text's terms, joined by spaces."""
        runs, first_runs = _cut(texts)
        encoded = runs.dictionary_encode()
        distinct = self._memory.recall(encoded.dictionary.to_pylist())
        # The runs' terms lie end to end in one buffer, so new offsets are all it takes to join them.
        _, offsets, data = pa.array(distinct, pa.large_binary()).take(encoded.indices).buffers()
        text_offsets = np.frombuffer(offsets, np.int64, len(runs) + 1)[first_runs]
        joined = pa.Array.from_buffers(pa.large_string(), len(texts), [None, pa.py_buffer(text_offsets), data])
        return pc.ascii_rtrim(joined, " ")


def _cut(texts: Sequence[str]) -> tuple[pa.Array, np.ndarray]:
    """All the texts' runs in UTF-32, and the position of each text's first run followed by the total."""
    data = "".join(texts).encode("utf-32-le", "surrogatepass")
    text_starts = np.cumsum([0, *map(len, texts)])
    scripts = scripts_of(np.frombuffer(data, np.uint32))
    _join_letters(scripts, text_starts)
    _mark_endings(scripts, text_starts)
    if (marks := scripts == MARK).any():
        scripts = _attach_marks(scripts, marks, text_starts)
    starts = np.ones(len(scripts) + 1, bool)
    starts[1:-1] = (scripts[1:] != scripts[:-1]) & (scripts[1:] != _ENDING)
    starts[text_starts] = True
    run_starts = np.flatnonzero(starts)
    buffers = [None, pa.py_buffer(run_starts * _BYTES_PER_CHARACTER), pa.py_buffer(data)]
    runs = pa.Array.from_buffers(pa.large_binary(), len(run_starts) - 1, buffers)
    return runs, np.searchsorted(run_starts, text_starts)


def _join_letters(scripts: np.ndarray, text_starts: np.ndarray) -> None:
    """Keep U.K and R&D in one run each."""
    last = text_starts[text_starts > 0] - 1
    scripts[last[scripts[last] == JOINER]] = GAP
    joiners = np.flatnonzero(scripts == JOINER)
    before, after = (scripts.take(joiners + step, mode="clip") == LETTER for step in (-1, 1))
    scripts[joiners] = np.where(before & after, LETTER, GAP)


def _mark_endings(scripts: np.ndarray, text_starts: np.ndarray) -> None:
    """Keep one kana with the kanji before it, unless it is a particle: 増え tells Sudachi the verb, and 増 does not."""
    endings = np.zeros(len(scripts) + 1, bool)
    endings[1:-1] = (scripts[:-1] == CONTENT) & (scripts[1:] == HIRAGANA)
    endings[text_starts] = False
    scripts -= (scripts == PARTICLE) * np.uint8(PARTICLE - HIRAGANA)
    scripts += endings[:-1] * np.uint8(_ENDING - HIRAGANA)


def _attach_marks(scripts: np.ndarray, marks: np.ndarray, text_starts: np.ndarray) -> np.ndarray:
    """Give each mark the script of the character that it sits on, which is never in another text."""
    positions = np.flatnonzero(marks)
    scripts[np.intersect1d(positions, text_starts)] = GAP
    positions = positions[scripts[positions] == MARK]
    follows_base = np.diff(positions, prepend=-2) > 1
    scripts[positions] = scripts[np.maximum.accumulate(np.where(follows_base, positions - 1, 0))]
    return scripts
