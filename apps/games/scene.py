from dataclasses import dataclass

from apps.engine.game import Game
from apps.games import store
from apps.games.models import Match
from apps.games.translator import Translator, translator_for


@dataclass(frozen=True, slots=True)
class Scene:
    """A match on one day, ready to be shown: the same in the worker and in a view."""

    match: Match
    game: Game
    translator: Translator

    @classmethod
    def of(cls, match: Match, game: Game) -> Scene:
        return cls(match, game, translator_for(match, game.market, game.day))

    @classmethod
    def read(cls, match: Match, *portfolios: int) -> Scene:
        """Inside the consistent read that gave `match`. With no portfolios it needs no query."""
        if portfolios:
            return cls.of(match, store.load_game(match, portfolios))
        return cls.of(match, store.empty_game(match))
