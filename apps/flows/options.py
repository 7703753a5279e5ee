from typing import ClassVar

from apps.games.envelopes import Instruction
from apps.games.options import Options
from apps.games.running import RunningMatch


class FlowOptions(Options, frozen=True):
    section: ClassVar[str] = "flows"
    outbound_http: bool = False  # Whether players' flows may call other sites.


class SetFlowOptions(Instruction):
    options: FlowOptions

    def run(self, match: RunningMatch) -> FlowOptions:
        match.set_options(self.options)
        return self.options
