from django.utils.translation import gettext_lazy as _

FEED_PROBLEMS = {
    "warming": _("Loading the history…"),
    "no_owner": _("No process is running this feed."),
    "switched_off": _("This server is not set up for that feed."),
    "unreachable": _("The feed does not answer. Trying again…"),
    "refused": _("The feed asks for fewer requests. Trying again later…"),
    "unknown_symbol": _("The feed does not know this symbol."),
    "like_a_split": _("It opened like a split. Its alerts wait for the feed, or for tomorrow."),
    "credentials": _("The feed wants a valid key or token in the server's settings."),
    "plan": _("The feed's plan does not allow this."),
    "sign_in": _("Schwab needs a sign-in: run “pregao schwab_sign_in” on the server."),
    "in_use": _("Another program is using this Schwab account's one connection."),
    "stopped": _("The feed was stopped."),
}
