"""`python -m project.translations` compiles the catalogues and lists untranslated text."""

import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

ROOT = Path(__file__).resolve().parent.parent
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}

type Message = tuple[str | None, str]  # Context and English text.


def catalogues() -> list[Path]:
    return sorted(ROOT.glob("locale/*/pt_BR/LC_MESSAGES/django.po"))


def compile_catalogues() -> None:
    for source in catalogues():
        compiled = io.BytesIO()
        write_mo(compiled, read_po(io.BytesIO(source.read_bytes())))
        target = source.with_suffix(".mo")
        if not target.exists() or target.read_bytes() != compiled.getvalue():
            target.write_bytes(compiled.getvalue())


def translated() -> set[Message]:
    return {
        (message.context, _singular(message.id))
        for source in catalogues()
        for message in read_po(io.BytesIO(source.read_bytes()))
        if message.id and message.string
    }


def used() -> Iterator[tuple[Path, Message]]:
    from django.utils.translation import templatize

    for path in sorted([*ROOT.glob("apps/**/*.py"), *ROOT.glob("templates/**/*.html")]):
        code = path.read_text(encoding="utf-8")
        if path.suffix == ".html":
            code = "\n".join(line.strip() for line in templatize(code).splitlines())
        for _, text, _, context in extract("python", io.BytesIO(code.encode()), KEYWORDS):
            yield path.relative_to(ROOT), (context, _singular(text))


def untranslated() -> list[tuple[Path, Message]]:
    known = translated()
    return list(dict.fromkeys(each for each in used() if each[1] not in known))


def _singular(text: str | tuple[str, ...] | list[str]) -> str:
    return text if isinstance(text, str) else text[0]


if __name__ == "__main__":
    compile_catalogues()
    for path, (context, text) in untranslated():
        print(f"{path}: {text!r}", f"(context {context})" if context else "")
