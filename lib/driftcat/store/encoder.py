"""A store keeps its own copy of the encoder, so that nights need no hub and its vectors never change unasked."""

from typing import TYPE_CHECKING

from driftcat.encoder.packed import PackedEncoder
from driftcat.store.snapshot import Snapshot

if TYPE_CHECKING:
    from driftcat.store.writing.transaction import Transaction

PART_BYTES = 4 << 20


def stored_encoder(snapshot: Snapshot) -> PackedEncoder | None:
    if not snapshot.settings.method_encoder:
        return None
    parts = sorted((row["part"], row["bytes"]) for row in snapshot.rows("encoder"))
    return PackedEncoder.from_bytes(b"".join(part for _, part in parts))


def install_encoder(working: "Transaction", encoder: PackedEncoder | None) -> None:
    """Vectors are kept if it is the encoder that made them."""
    working.run.versions["encoder"] = identity = encoder.identity if encoder else None
    if identity == working.before.run.versions.get("encoder"):
        return
    content = encoder.to_bytes() if encoder else b""
    parts = [
        {"part": at // PART_BYTES, "bytes": content[at : at + PART_BYTES]} for at in range(0, len(content), PART_BYTES)
    ]
    working.overwrite("encoder", working.frame_of("encoder", parts))
    if working.has("embeddings"):
        working.overwrite("embeddings", working.frame_of("embeddings", []))
