from typing import Annotated, ClassVar

import msgspec

from apps.games.options import Options

SHORTEST_BUDGET_S, LONGEST_BUDGET_S = 0.05, 30


class BotOptions(Options, frozen=True):
    section: ClassVar[str] = "bots"
    allowed: bool = True  # For players. The host may always add rivals.
    # How long the clock waits for a bot on each day.
    budget_s: Annotated[float, msgspec.Meta(ge=SHORTEST_BUDGET_S, le=LONGEST_BUDGET_S)] = 1
