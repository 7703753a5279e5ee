from tests.accounts.test_formats import CASES

RUN = """async ({written, typed}) => {
  const {formats, parseNumber} = await import("/static/kit/format.js");
  const texts = written.map(([style, value]) => formats[style](value));
  return [texts, typed.map(([text]) => parseNumber(text))];
}"""


def test_scripts_write_and_read_numbers_as_the_server_does(browsers):
    for column, language in [(-2, "pt-BR"), (-1, "en")]:
        written, typed = browsers.open("/", language=language).evaluate(RUN, CASES)
        assert written == [case[column] for case in CASES["written"]]
        assert typed == [case[column] for case in CASES["typed"]]
