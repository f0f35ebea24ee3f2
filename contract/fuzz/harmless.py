"""Rewrites generated input so that it names no real address and nothing to run."""

import json
import re
from typing import Any

SOURCE = "export function add(a, b) {\n  return a + b;\n}\n"
ADDRESS = re.compile(r"https?(:|%3a)|://", re.IGNORECASE)


class Harmless:
    """Only text is replaced. A value of the wrong type stays, for the backend to refuse."""

    def __init__(self, upstream: str, provider: str) -> None:
        self.upstream = upstream
        self.fixed = {
            "url": upstream,
            "baseUrl": provider,
            "issuer": provider,
            "command": "true",
            "language": "javascript",
            "source": SOURCE,
            "path": "/nonexistent",
        }

    def rewrite(self, value: Any, field: str = "") -> Any:
        if isinstance(value, bytes):
            return b"\xff" if is_json(value) else value
        if isinstance(value, str):
            # A field that is not listed above may still take an address.
            return self.fixed.get(field, self.upstream if ADDRESS.search(value) else value)
        if isinstance(value, list):
            # serde reads a struct from an array too, where no name says which item is the command.
            has_no_text = field in ("args", "packages") or "stdio" in value or "script" in value
            return [self.rewrite(it) for it in value if not (has_no_text and isinstance(it, str))]
        if isinstance(value, dict):
            return {
                key: self.rewrite(it, key)
                for key, it in value.items()
                if not (field == "env" and isinstance(it, str))
            }
        return value


def is_json(body: bytes) -> bool:
    try:
        json.loads(body)
    except ValueError:
        return False
    return True
