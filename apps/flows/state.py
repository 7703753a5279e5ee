"""Where a run is in its flow, and how a step's output or failure moves it. No I/O."""

from dataclasses import dataclass, field, replace
from typing import Any

from apps.flows import limits
from apps.flows.definition import MAIN, ON_ERROR, Definition, Step
from apps.flows.values import pack, unpack


@dataclass
class Frame:
    block: str
    at: int = 0
    names: dict[str, Any] = field(default_factory=dict)
    items: list[Any] | None = None
    results: list[Any] = field(default_factory=list)
    is_error_path: bool = False


@dataclass
class State:
    inputs: Any
    previous: Any
    language: str
    frames: list[Frame] = field(default_factory=lambda: [Frame(MAIN)])
    outputs: dict[str, Any] = field(default_factory=dict)
    failure: dict[str, Any] | None = None  # Once set, the run fails whatever else it does.
    depth: int = 0
    is_branch: bool = False
    steps: int = 0
    seconds: float = 0
    most_steps: int = limits.STEPS_IN_A_RUN
    most_seconds: float = limits.WORK_IN_A_RUN_S
    serial: int = 0  # Counts the steps that ended, and so names the one under way.
    # The rest is of the step under way.
    attempt: int = 1
    claims: int = 0
    not_before: float = 0
    waiting_since: float | None = None
    children: dict[str, str] = field(default_factory=dict)  # Run ids, by branch.

    def packed(self) -> bytes:
        return pack(vars(self) | {"frames": [vars(frame) for frame in self.frames]})

    @classmethod
    def of(cls, packed: bytes | memoryview) -> State:
        data = unpack(packed)
        return cls(**data | {"frames": [Frame(**frame) for frame in data["frames"]]})

    @property
    def is_spent(self) -> bool:
        return self.steps >= self.most_steps or self.seconds >= self.most_seconds

    def step(self, flow: Definition) -> Step:
        return flow.blocks[self.frames[-1].block][self.frames[-1].at]

    def names(self) -> dict[str, Any]:
        own = {"inputs": self.inputs, "previous": self.previous, "steps": self.outputs}
        return own | self.inner_names()

    def inner_names(self) -> dict[str, Any]:
        return {name: value for frame in self.frames for name, value in frame.names.items()}

    def enter(self, block: str, items: list[Any] | None = None) -> None:
        self._leave_step()
        self.frames.append(Frame(block, items=items))
        if items:
            self._next_item()

    def succeed(self, flow: Definition, output: Any) -> None:
        """A block's last output is the output of the step that holds the block."""
        self._leave_step()
        self.previous = output
        while self.frames:
            frame, step = self.frames[-1], self.step(flow)
            if step.is_named:
                self.outputs[step.id] = self.previous
            frame.at += 1
            if frame.at < len(flow.blocks[frame.block]):
                return
            if frame.items:
                frame.results.append(self.previous)
                if len(frame.results) < len(frame.items):
                    self._next_item()
                    return
                self.previous = frame.results
            self.frames.pop()

    def fail(self, flow: Definition, error: dict[str, Any]) -> None:
        """Takes the nearest error path. The flow's own runs last, and the run still fails."""
        self._leave_step()
        path_was_taken = False
        while self.frames:
            if not path_was_taken and (path := self.step(flow).blocks.get(ON_ERROR)):
                self._take_error_path(path, error)
                return
            path_was_taken = self.frames.pop().is_error_path
        if self.failure is None:
            self.failure = error
            if ON_ERROR in flow.blocks and not self.is_branch:
                self._take_error_path(ON_ERROR, error)

    def for_branch(self, block: str, among: int) -> State:
        frames = [Frame(block, names=self.inner_names())]
        shared = self._shared(self.inputs, self.previous, among)
        return replace(shared, frames=frames, outputs=self.outputs, is_branch=True)

    def for_subflow(self, inputs: Any) -> State:
        return self._shared(inputs, inputs, 1)

    def _shared(self, inputs: Any, previous: Any, among: int) -> State:
        child = State(inputs, previous, self.language, depth=self.depth + 1)
        child.most_steps = (self.most_steps - self.steps) // among
        child.most_seconds = (self.most_seconds - self.seconds) / among
        return child

    def _take_error_path(self, block: str, error: dict[str, Any]) -> None:
        self.frames.append(Frame(block, names={"error": error}, is_error_path=True))

    def _next_item(self) -> None:
        frame = self.frames[-1]
        assert frame.items
        index = len(frame.results)
        self.previous = frame.items[index]
        frame.at, frame.names = 0, {"item": self.previous, "index": index}

    def _leave_step(self) -> None:
        self.serial += 1
        self.attempt, self.claims, self.not_before = 1, 0, 0
        self.waiting_since, self.children = None, {}
