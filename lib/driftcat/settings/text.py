from typing import Literal

from pydantic import Field

from driftcat.settings.section import Section

# Raise this with any change to text/ that gives other terms for the same text, and keep the older rules working.
LATEST_RULES = 2


class TextSettings(Section):
    """How text becomes terms."""

    analysis: Literal["runs", "sentences"] = Field(
        default="runs",
        description="Whether Sudachi reads each distinct run of one script once, or every sentence whole.",
    )
    words: Literal["nouns", "all"] | None = Field(
        default=None,
        description="Which words become terms. Unset, it is `nouns` for the papers' methods and otherwise `all`.",
    )
    split_mode: Literal["A", "B", "C"] = Field(
        default="A",
        description="Sudachi's unit, from short to long: 選挙 管理 委員 会, 選挙 管理 委員会, 選挙管理委員会.",
    )
    user_dictionary: str | None = Field(default=None, description="A dictionary file built by `sudachipy ubuild`.")
    stop_words: tuple[str, ...] = Field(
        default=(), description="Words to drop, in any spelling that the dictionary unifies."
    )
    rules: int = Field(
        default=LATEST_RULES,
        ge=1,
        le=LATEST_RULES,
        description="The version of the tokenising rules. A store keeps its own until `reindex --full`.",
    )
