"""The built-in strategies. They are ordinary scripts, in scripts/."""

from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _


class Rival(NamedTuple):
    name: Any
    about: Any


RIVALS = {
    "cdi": Rival(_("All in CDI"), _("Keeps everything in a deposit that follows the CDI.")),
    "buy_and_hold": Rival(_("Buy and hold"), _("Buys the index fund and never sells.")),
    "sixty_forty": Rival(
        _("Sixty-forty"), _("60/40 in the index and the CDI, rebalanced monthly.")
    ),
    "ma_cross": Rival(
        _("Average cross"), _("Holds a share while its 20-day average is above its 50-day one.")
    ),
    "momentum": Rival(_("Momentum"), _("Each month, holds the five best of the last half year.")),
    "monkey": Rival(_("Monkey"), _("Each month, picks five shares at random.")),
}
