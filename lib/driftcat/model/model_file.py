"""All of a store's models in one file: a zip archive of JSON and arrays, with no pickle."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from driftcat.errors import InputError
from driftcat.migrations import FORMAT, current_settings
from driftcat.model.period import Period
from driftcat.model.taxonomy import Taxonomy

MANIFEST = "driftcat.json"
USER_DICTIONARY = "user.dic"
ENCODER = "encoder.npz"


@dataclass(frozen=True)
class ModelFile:
    # The store's run that it was exported from.
    run: int
    categories: list[str]
    # `method`, and the sections that say how text and dates are read.
    settings: dict[str, Any]
    # The tokenizer's identity when the models were fitted.
    tokenizer: dict[str, str]
    # Each as PeriodModel.to_bytes gives it.
    models: dict[Period, bytes]
    user_dictionary: bytes | None
    # As PackedEncoder.to_bytes gives it.
    encoder: bytes | None = None
    taxonomy: Taxonomy = field(default_factory=Taxonomy)

    def write(self, path: Path) -> None:
        manifest = {
            "format": FORMAT,
            "run": self.run,
            "categories": self.categories,
            "settings": self.settings,
            "tokenizer": self.tokenizer,
            "periods": list(self.models),
            "taxonomy": asdict(self.taxonomy),
        }
        members = {MANIFEST: json.dumps(manifest, ensure_ascii=False, indent=2).encode()}
        members |= {_member(period): model for period, model in self.models.items()}
        optional = {USER_DICTIONARY: self.user_dictionary, ENCODER: self.encoder}
        members |= {name: content for name, content in optional.items() if content}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                # A ZipInfo has a fixed date, so equal models give equal files.
                archive.writestr(zipfile.ZipInfo(name), content)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(archive.read(MANIFEST))
                if manifest["format"] > FORMAT:
                    raise InputError(
                        f"{path} has model format {manifest['format']}, and this driftcat reads up to format "
                        f"{FORMAT}. Upgrade driftcat."
                    )
                periods = [Period(*years) for years in manifest["periods"]]
                return cls(
                    manifest["run"],
                    manifest["categories"],
                    current_settings(manifest["settings"], manifest["format"]),
                    manifest["tokenizer"],
                    {period: archive.read(_member(period)) for period in periods},
                    user_dictionary=_optional(archive, USER_DICTIONARY),
                    encoder=_optional(archive, ENCODER),
                    taxonomy=Taxonomy(**manifest.get("taxonomy", {})),
                )
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Name a file from `export model`.") from None
        except (zipfile.BadZipFile, KeyError, ValueError):
            raise InputError(f"{path} is damaged, or is not a driftcat model. Run `export model` again.") from None


def _optional(archive: zipfile.ZipFile, name: str) -> bytes | None:
    return archive.read(name) if name in archive.namelist() else None


def _member(period: Period) -> str:
    return f"models/{period}.npz"
