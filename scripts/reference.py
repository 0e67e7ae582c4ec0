"""Write docs/commands.md and docs/settings.md from the code. `make docs` runs this, and a test checks the result."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from driftcat.cli.main import main
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS
from driftcat.settings.section import Section

DOCS = Path(__file__).resolve().parent.parent / "docs"
GENERATED = "<!-- Written by scripts/reference.py. Change the code, and run `make docs`. -->"
SHARED_OPTIONS = ("config", "assignments", "verbose")
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
KINDS = {"integer": "whole number", "string": "text", "boolean": "`true` or `false`", "object": "table"}


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield "`driftcat COMMAND --help` prints the same. On a cluster, use `spark-submit jobs/command.py COMMAND`."
    summaries = [(f"[`{name}`](#{name})", each.get_short_help_str(200)) for name, each in main.commands.items()]
    yield table(("Command", "What it does"), summaries)
    yield "Every command takes these options, and exits with [status 0, 1 or 2](operating.md#exit-status)."
    yield options_table(main.commands["status"], shared=True)
    for name, command in main.commands.items():
        yield f"## {name}"
        yield f"```\ndriftcat {name} {' '.join(command.collect_usage_pieces(click.Context(command)))}\n```"
        for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
            yield f"```{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
        yield options_table(command, shared=False)


def options_table(command: click.Command, shared: bool) -> str:
    options = [each for each in command.params if isinstance(each, click.Option)]
    records = [
        each.get_help_record(click.Context(command)) for each in options if (each.name in SHARED_OPTIONS) == shared
    ]
    return table(("Option", "Meaning"), [(f"`{usage}`", meaning) for usage, meaning in filter(None, records)])


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Give settings in a TOML file with `--config FILE`, as in [conf/local.toml](../conf/local.toml), or one at a "
        "time with `--set KEY=VALUE`. `--set` wins over the file, and `--set KEY=` unsets an optional one.\n"
        "A store remembers all but `[spark]` and `[evaluate]`, so a night needs none. "
        "[Operating](operating.md#changing-a-setting) says what a change costs."
    )
    yield from section_tables(Settings(), "")
    yield "## Methods"
    yield table(("`method`", "What it is"), [(f"`{name}`", method.summary) for name, method in METHODS.items()])


def section_tables(section: Section, prefix: str) -> Iterator[str]:
    schemas, defaults = section.model_json_schema()["properties"], section.model_dump(mode="json")
    parts = {name: value for name, value in section if isinstance(value, Section)}
    rows = [
        (f"`{prefix}{name}`", written(defaults[name]), accepted(schema), schema["description"])
        for name, schema in schemas.items()
        if name not in parts
    ]
    yield table(("Setting", "Default", "Takes", "Meaning"), rows)
    for name, part in parts.items():
        yield f"## [{prefix}{name}]"
        yield inspect.cleandoc(part.__doc__ or "")
        yield from section_tables(part, f"{prefix}{name}.")


def written(default: Any) -> str:
    return "unset" if default is None else f"`{json.dumps(default, ensure_ascii=False)}`"


def accepted(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(accepted(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema["type"] == "array":
        return f"list: {accepted(schema['items'])}"
    bounds = " and ".join(f"{sign} {schema[key]:g}" for key, sign in BOUNDS.items() if key in schema)
    return f"{KINDS.get(schema['type'], schema['type'])} {bounds}".strip()


def table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [heads, ("---",) * len(heads), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in line) + " |" for line in lines
    )


def pages() -> dict[Path, str]:
    made = {"commands.md": commands_page(), "settings.md": settings_page()}
    return {DOCS / name: "\n\n".join([GENERATED, *blocks]) + "\n" for name, blocks in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
