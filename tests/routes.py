"""Every route of the product, so that a test cannot miss one that is added later."""

import re
from typing import Any, NamedTuple

from django.urls import URLResolver, get_resolver


class Route(NamedTuple):
    pattern: str
    view: Any

    def fill(self, match_id, other=1):
        path = self.pattern.replace("<int:match_id>", str(match_id))
        return "/" + re.sub(r"<[^>]+>", str(other), path)


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(each.pattern)
        if not isinstance(each, URLResolver):
            yield Route(pattern, each.callback)
        elif pattern != "admin/":
            yield from routes(each.url_patterns, pattern)


def match_routes():
    return [each for each in routes() if "<int:match_id>" in each.pattern]
