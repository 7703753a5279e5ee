"""What the API says of flows and runs."""

from datetime import datetime
from typing import Any

import msgspec


class NewFlow(msgspec.Struct):
    """A flow's document. docs/flows.md has its other fields."""

    slug: str
    steps: list[dict[str, Any]]
    scope: str = "internal"
    auth: str = "token"


class Source(msgspec.Struct):
    source: str  # The document in YAML.


class ListedFlow(msgspec.Struct):
    id: int
    slug: str
    name: str
    scope: str
    auth: str | None
    enabled: bool
    match: int | None
    version: int
    url: str | None
    next_run: datetime | None
    skipped: int


class Flow(ListedFlow):
    key: str | None  # Its token, or the key that signs its requests.
    missing_secrets: list[str]
    source: str


class ListedRun(msgspec.Struct):
    id: str
    flow: int
    version: int
    trigger: str
    parent: str | None
    status: str
    started_at: datetime
    ms: float | None


class StepRecord(msgspec.Struct):
    step: str
    type: str
    attempt: int
    started_at: datetime
    ms: float
    input: Any
    output: Any = None
    error: str | None = None
    printed: str = ""
    runs: dict[str, str] = {}  # Those that it waited for, by branch.


class Failure(msgspec.Struct):
    step: str
    code: str
    message: str


class Run(ListedRun):
    inputs: Any
    output: Any
    error: Failure | None
    current_step: str | None
    steps: list[StepRecord]


class SecretName(msgspec.Struct):
    name: str


class SecretValue(msgspec.Struct):
    value: str
