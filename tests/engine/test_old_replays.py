"""A stored match must replay to its own ledger for as long as its version of the rules stands."""

import hashlib

import msgspec

from apps.engine.rules import RULES_VERSION
from tests.engine.test_random_matches import play, random_game

# As the first release of each version played them. To change `random_play`, run it on that release.
FINGERPRINTS = {1: "0328a5840894c9c0"}


def test_random_matches_play_as_when_their_rules_were_released():
    fingerprint = hashlib.sha256()
    for seed in range(10):
        game, rng = random_game(seed)
        list(play(game, rng))
        changes = game.changes
        records = game.digest(), changes.entries, changes.notices, changes.closes
        fingerprint.update(msgspec.json.encode(records))
    assert fingerprint.hexdigest()[:16] == FINGERPRINTS[RULES_VERSION]
