from apps.flows.steps import command, control, http, notify, script, sql  # noqa: F401
from apps.flows.steps.kinds import KINDS

__all__ = ["KINDS"]
