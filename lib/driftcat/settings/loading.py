"""Settings from a store's memory, a TOML file and --set, each overruling the one before."""

import copy
import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from driftcat.errors import SettingsError
from driftcat.settings import Settings

# The path to a setting, and its value.
Override = tuple[tuple[str, ...], Any]

NOT_REMEMBERED = {"spark", "evaluate"}


def overrides_from_file(path: str | Path) -> list[Override]:
    try:
        return overrides_from_mapping(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not valid TOML in UTF-8: {error}.") from error


def overrides_from_mapping(values: Mapping[str, Any]) -> list[Override]:
    """Sections may be nested mappings or dotted keys. A setting that is itself a table is replaced whole."""
    overrides: list[Override] = []
    for key, value in values.items():
        if isinstance(value, Mapping) and "." not in key:
            overrides += [((key, name), setting) for name, setting in value.items()]
        else:
            overrides.append((tuple(key.split(".", 2)), value))
    return overrides


def override_from_text(assignment: str) -> Override:
    """`KEY=VALUE`, where a list or a table is written as in TOML and an empty value unsets."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise SettingsError(f"--set takes KEY=VALUE, but got {assignment!r}.")
    value: Any = text or None
    if text.startswith(("[", "{", '"')):
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError as error:
            raise SettingsError(f'The value of {key} is not valid TOML; a list looks like ["a", "b"].') from error
    return tuple(key.split(".", 2)), value


def resolve(overrides: Sequence[Override], remembered: Mapping[str, Any] | None = None) -> Settings:
    values = copy.deepcopy(dict(remembered or {}))
    defaults = flattened(Settings().model_dump())
    for path, value in overrides:
        key = ".".join(path[:2])
        if key not in defaults:
            raise _unknown(key, list(defaults))
        table = values
        for name in path[:-1]:
            if not isinstance(table.get(name), dict):
                table[name] = {}
            table = table[name]
        table[path[-1]] = copy.deepcopy(value)
    # Tomorrow's run may start in another folder.
    for section, name in (("text", "user_dictionary"), ("categories", "taxonomy")):
        if file := values.get(section, {}).get(name):
            values[section][name] = str(Path(str(file)).absolute())
    if (encoder := values.get("encoder", {}).get("model")) and Path(str(encoder)).is_dir():
        values["encoder"]["model"] = str(Path(str(encoder)).absolute())
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        for problem in error.errors():
            if problem["type"] == "extra_forbidden":
                *parents, _ = map(str, problem["loc"])
                siblings = [".".join([*parents, name]) for name in defaults[".".join(parents)]]
                raise _unknown(".".join(map(str, problem["loc"])), siblings) from None
        problems = (f"{'.'.join(map(str, e['loc']))} = {e['input']!r}: {e['msg']}" for e in error.errors())
        raise SettingsError(f"Invalid setting {'; '.join(problems)}.") from error


def to_remember(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude=NOT_REMEMBERED)


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting under its dotted key."""
    return {".".join(path): value for path, value in overrides_from_mapping(values)}


def _unknown(key: str, known: list[str]) -> SettingsError:
    """Names the likeliest key, also for one that was written without its section."""

    def likeness(candidate: str) -> float:
        forms = (candidate, candidate.rpartition(".")[2])
        return max(difflib.SequenceMatcher(None, key, form).ratio() for form in forms)

    return SettingsError(f"There is no setting {key}. The nearest is {max(known, key=likeness)}.")
