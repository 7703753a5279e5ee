"""The instructions that share one commit, from their running to their replies."""

import time
from dataclasses import dataclass
from typing import Any

from apps.accounts.api import encode
from apps.engine.records import Refusal
from apps.games import present, receipts
from apps.games.envelopes import Envelope, Outcome, Until, Watch
from apps.games.running import RunningMatch
from apps.realtime.inbox import inbox


class InstructionFailed(Exception):
    """A fault of ours. The match's memory may be half changed."""

    def __init__(self, envelope: Envelope) -> None:
        super().__init__(envelope.name)
        self.envelope = envelope


@dataclass(slots=True)
class Done:
    envelope: Envelope
    outcome: Outcome
    body_later: Any = None


class Batch:
    def __init__(self, match: RunningMatch) -> None:
        self.match = match
        self.new: dict[str, Done] = {}  # By key.
        self.unanswered: dict[str, Done] = {}  # By waiting request. Steps outlive a commit.

    def run(self, envelope: Envelope) -> None:
        if outcome := self._first_outcome(envelope):
            done = Done(envelope, outcome)
        elif time.time() > envelope.deadline:
            return
        else:
            done = self.new[envelope.key] = self._run_once(envelope)
        match = self.match
        is_resent = envelope.wait in self.unanswered
        if done.outcome.until > match.game.day and not (is_resent or match.row.has_ended):
            match.step_to(done.outcome.until)
        self.unanswered[envelope.wait] = done

    def commit(self) -> None:
        if self.new or self._steps():
            self.match.write(self._save_receipts)  # Last: a body may need the other writes.
        if self.match.needs_commit:
            self.match.commit(then=self._answer)
        else:
            self._answer()

    def _answer(self) -> None:
        match, letters = self.match, []
        for wait, done in list(self.unanswered.items()):
            outcome = done.outcome
            if outcome.until:
                continue
            if outcome.watch is not None:
                if match.row.status == "lobby" or (
                    outcome.watch > match.game.day and not match.row.has_ended
                ):
                    if time.time() > done.envelope.deadline:
                        del self.unanswered[wait]
                    continue
                outcome = Outcome(encode(present.match(match.scene)))
            del self.unanswered[wait]
            if done.envelope.reply_to:
                letters.append(done.envelope.answer(outcome))
        if letters:
            inbox.post(letters)

    def _first_outcome(self, envelope: Envelope) -> Outcome | None:
        if (first := self.new.get(envelope.key)) is None:
            return receipts.find(envelope)
        same = (first.envelope.name, first.envelope.body) == (envelope.name, envelope.body)
        return first.outcome if same else receipts.key_reused()

    def _run_once(self, envelope: Envelope) -> Done:
        try:
            instruction = envelope.open()
            for hook in self.match.hooks:
                hook.admit(instruction)
            result = instruction.run(self.match)
            if isinstance(result, Until):
                return Done(envelope, Outcome(until=result.day))
            if isinstance(result, Watch):
                return Done(envelope, Outcome(watch=result.day))
            if callable(result):
                return Done(envelope, Outcome(), result)
            return Done(envelope, Outcome(encode(result)))
        except Refusal as refusal:
            facts = self.match.scene.translator.facts(refusal.facts)
            return Done(envelope, Outcome(encode(facts), refusal.code))
        except Exception as error:
            raise InstructionFailed(envelope) from error

    def _steps(self) -> list[Done]:
        return [done for done in self.unanswered.values() if done.outcome.until]

    def _settle_steps(self) -> None:
        """Its answer replaces its goal, or a retry would play on past the pause that stopped it."""
        match = self.match
        stepping = match.target_day > match.game.day and not match.row.has_ended
        for done in self._steps():
            if not stepping or done.outcome.until <= match.game.day:
                done.outcome = Outcome(encode(present.match(match.scene)))
                self.new[done.envelope.key] = done

    def _save_receipts(self) -> None:
        self._settle_steps()
        new, self.new = self.new.values(), {}
        for done in new:
            if done.body_later:
                done.outcome.body = encode(done.body_later())
        receipts.save([(done.envelope, done.outcome) for done in new])
