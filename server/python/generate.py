"""Prints utf/operations.py from the schemas of the `utf` in UTF_BINARY. Run it in this folder, with ruff on PATH."""

import keyword
import subprocess
import textwrap
from pathlib import Path
from typing import Any

from utf._client import _Server

Schema = dict[str, Any]

_SIMPLE = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_HEAD = '''"""A function for each tool. generate.py writes this file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, cast

from utf._client import call

Text = str | os.PathLike[str]
'''


def _annotation(schema: Schema | bool, definitions: Schema, *, is_input: bool) -> str:
    """Objects inside a result stay plain dictionaries."""
    if not isinstance(schema, dict):
        return "Any"
    if "$ref" in schema:
        return _annotation(definitions.get(schema["$ref"].rpartition("/")[2], True), {}, is_input=is_input)
    kinds = schema.get("type", [])
    choices = [{**schema, "type": kind} for kind in kinds] if isinstance(kinds, list) else []
    choices += [*schema.get("anyOf", []), *schema.get("oneOf", [])]
    if choices:
        return " | ".join(dict.fromkeys(_annotation(choice, definitions, is_input=is_input) for choice in choices))
    if kinds == "array":
        items = _annotation(schema.get("items", True), definitions, is_input=is_input)
        return f"Sequence[{items}]" if is_input else f"list[{items}]"
    if kinds == "object":
        return "Mapping[str, Any]" if is_input else "dict[str, Any]"
    return "Text" if is_input and kinds == "string" and "enum" not in schema else _SIMPLE.get(str(kinds), "Any")


def _function(tool: Schema) -> str:
    name, given, result = tool["name"], tool["inputSchema"], tool["outputSchema"]
    result_name = f"{name.title().replace('_', '')}Result"
    members = {
        key: _annotation(schema, result.get("$defs", {}), is_input=False)
        for key, schema in result.get("properties", {}).items()
    }
    assert not any(map(keyword.iskeyword, [*members, *given["properties"]])), name
    required = given.get("required", [])
    parameters = [
        f"{key}: {_annotation(schema, {}, is_input=True)}{'' if key in required else ' | None = None'},"
        for key, schema in sorted(given["properties"].items(), key=lambda item: item[0] not in required)
        if not schema.get("deprecated")
    ]
    # Only the main argument may go by its position, so that others can be added anywhere.
    parameters[1:1] = ["*,"] if len(parameters) > 1 else []
    fields = "".join(f"    {key}: {annotation}\n" for key, annotation in members.items())
    declaration = (
        f"class {result_name}(TypedDict, total=False):\n{fields}" if fields else f"{result_name} = dict[str, Any]"
    )
    description = "\n    ".join(textwrap.wrap(tool["description"], 110))
    return f'''
{declaration}

def {name}({"".join(parameters)}) -> {result_name}:
    """{description}"""
    return cast({result_name}, call("{name}", locals()))
'''


def main() -> None:
    server = _Server()
    tools = server.request("tools/list", {})["tools"]
    server.stop()
    source = _HEAD + f"\n__all__ = {sorted(tool['name'] for tool in tools)}\n" + "".join(map(_function, tools))
    settings = Path(__file__).resolve().parents[2] / ".ruff.toml"
    subprocess.run(["ruff", "format", "--config", settings, "-"], input=source, text=True, check=True)


main()
