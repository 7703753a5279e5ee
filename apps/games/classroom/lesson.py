"""Automatic pauses, questions for the class, and answers that stand as they were given."""

from apps.engine.records import Changes, Refusal
from apps.games.access import Viewer
from apps.games.classroom import shapes
from apps.games.classroom.models import Answer, Question
from apps.games.classroom.options import Lesson
from apps.games.classroom.roster import seat_in
from apps.games.classroom.state import Pinned
from apps.games.envelopes import Instruction
from apps.games.hooks import DayHook, day_hook
from apps.games.running import RunningMatch
from apps.games.translator import Translator
from apps.realtime.notify import Event, notify

MAX_QUESTIONS = 200


@day_hook
class Pauses(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        first = match.game.first_day
        self.questions = {first + each.day: each.question for each in Lesson.of(match.row).pauses}
        self.unsaved_answers: set[tuple[int, int]] = set()

    def on_start(self) -> None:
        self.after_day()

    def after_day(self) -> None:
        if (question := self.questions.get(self.match.game.day)) is not None:
            self.match.pause()
            if question:
                ask(self.match, question)

    def before_commit(self, changes: Changes) -> None:
        self.unsaved_answers.clear()


def ask(match: RunningMatch, text: str) -> shapes.Question:
    pinned, today = Pinned.of(match.row), match.game.today
    number = pinned.questions + 1
    match.set_options(Pinned(number, text, match.game.day, pinned.announcement))
    match.write(Question(match=match.row, number=number, date=today, text=text).save)
    return shapes.Question(number, match.scene.translator.date(today), text, [])


class AskQuestion(Instruction):
    text: str

    def run(self, match: RunningMatch) -> shapes.Question:
        if Pinned.of(match.row).questions >= MAX_QUESTIONS:
            raise Refusal("too_many_questions", limit=MAX_QUESTIONS)
        return ask(match, self.text)


class AnswerQuestion(Instruction):
    seat: int
    question: int
    text: str

    def run(self, match: RunningMatch) -> shapes.Answer:
        if not 1 <= self.question <= Pinned.of(match.row).questions:
            raise Refusal("no_such_question")
        seat, unsaved = seat_in(match, self.seat), match.hook(Pauses).unsaved_answers
        which = (self.question, self.seat)
        if which in unsaved or seat.answers.filter(question=self.question).exists():
            raise Refusal("already_answered")
        unsaved.add(which)
        row = Answer(match=match.row, question=self.question, seat=seat, text=self.text)
        row.date = match.game.today
        match.write(row.save)
        answer = shown(row, match.scene.translator)
        match.after_commit(lambda: notify(Event(match.row.topic, "answer"), answer, to="host"))
        return answer


def shown(row: Answer, translator: Translator) -> shapes.Answer:
    day = translator.date(row.date)
    return shapes.Answer(row.question, row.seat_id, row.seat.nickname, day, row.text)


def questions_for(viewer: Viewer) -> list[shapes.Question]:
    """The newest first."""
    translator, answers = viewer.public_scene.translator, viewer.match.answers.all()
    found = {
        row.number: shapes.Question(row.number, translator.date(row.date), row.text, [])
        for row in viewer.match.questions.order_by("-number")
    }
    if not viewer.is_host:
        answers = answers.filter(seat=viewer.own_seat)
    for row in answers.filter(seat__removed=False).select_related("seat").order_by("id"):
        found[row.question].answers.append(shown(row, translator))
    return list(found.values())
