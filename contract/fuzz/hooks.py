"""What schemathesis does before and after each request. `run.ts` starts it with this file."""

import os
from typing import Any

import schemathesis
from harmless import Harmless
from schemathesis import Case, CheckContext, HookContext, Response

HARMLESS = Harmless(os.environ["FUZZ_UPSTREAM"], os.environ["FUZZ_PROVIDER"])
SHAPE_CODES = ("wrong_type", "unknown_field")
# These take what an earlier answer gave, in a shape that is the backend's own.
OPAQUE = ("cursor", "after")


@schemathesis.hook
def before_call(context: HookContext, case: Case[Any], kwargs: dict[str, Any]) -> None:
    # Raw bytes come wrapped in an empty `str`.
    body = getattr(case.body, "data", case.body)
    if (rewritten := HARMLESS.rewrite(body)) != body:
        case.body = rewritten
    # The document says in prose that an empty parameter is an absent one, which no schema can.
    query = {name: value for name, value in (case.query or {}).items() if value not in ("", {})}
    case.query = HARMLESS.rewrite(query)


@schemathesis.check
def documented_shape_is_read(context: CheckContext, response: Response, case: Case[Any]) -> None:
    """Input that fits the document may break a rule that no schema can state, but not its shape."""
    fits = case.meta is not None and case.meta.generation.mode.is_positive
    if fits and response.status_code == 422:
        errors = response.json().get("errors", [])
        misread = [it for it in errors if it["code"] in SHAPE_CODES and it["field"] not in OPAQUE]
        assert not misread, f"Input that fits openapi.json was refused: {misread}"
