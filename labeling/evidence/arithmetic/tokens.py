"""Reads plain text and LaTeX as one row of tokens, each with its place in the text."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from labeling.corpus.answers.units import UNITS
from labeling.corpus.spans import MATH_KINDS, Kind, find_spans

# A kind is one character, so that a row of tokens can be searched as a string.
NUMBER, OPERATOR, SIGN, OPEN, CLOSE, POSTFIX, PREFIX = "n", "o", "-", "(", ")", "p", "c"
WORD, EQUALS, BREAK, LINE = "w", "=", "|", "\n"
# A variable, or notation that isn't understood. Nothing that touches one is judged.
OPAQUE = "?"


class Token(Struct, gc=False):
    kind: str
    # As `expressions.evaluate` spells it.
    text: str
    start: int
    end: int
    # Which formula it lies in, counted from 1. Prose is 0.
    formula: int = 0
    is_money: bool = False


def _spellings(kind: str, text: str, spellings: str) -> dict[str, tuple[str, str]]:
    return {spelling: (kind, text or spelling) for spelling in spellings.split()}


_SYMBOLS = {
    **_spellings(OPERATOR, "*", r"* × · ⋅ ∗ ✕ \times \cdot \*"),
    **_spellings(OPERATOR, "/", "/ ⁄"),
    **_spellings(OPERATOR, "÷", r"÷ \div"),
    **_spellings(OPERATOR, "^", "^"),
    **_spellings(SIGN, "+", "+"),
    **_spellings(SIGN, "-", "- − –"),
    **_spellings(OPEN, "", "( [ {"),
    **_spellings(CLOSE, "", ") ] }"),
    **_spellings(POSTFIX, "%", r"% \%"),
    **_spellings(POSTFIX, "!", "!"),
    **_spellings(PREFIX, r"\frac", r"\frac \dfrac \tfrac \cfrac"),
    **_spellings(PREFIX, r"\binom", r"\binom \dbinom \tbinom"),
    **_spellings(PREFIX, r"\sqrt", r"\sqrt √ sqrt"),
    **_spellings(NUMBER, r"\pi ", r"\pi π"),
    **_spellings(EQUALS, "=", "="),
    **_spellings(EQUALS, "≈", r"≈ \approx"),
    **_spellings(WORD, "degrees", r"° \degree"),
    **_spellings(WORD, "cents", "¢"),
    **_spellings(BREAK, "", r"; ? => ⇒ ⟹ \implies \Rightarrow \Longrightarrow \therefore \quad \qquad \iff • “ ” "),
    **_spellings(BREAK, "", r'" \checkmark ✓'),
    **_spellings(LINE, "", r"\\"),
}
_SPACING = r"\left \right \big \Big \bigl \bigr \Bigl \Bigr \bigg \Bigg \displaystyle \, \; \: \! ~"
_IGNORED = frozenset([*_SPACING.split(), "\\ "])
_CURRENCIES = frozenset(["$", r"\$", "€", "£", "¥", "₹"])
_TOKEN = re.compile(
    r"""(?!\ )(?:  # Spares a space the trial of every pattern.
    (?P<number>(?:[1-9][0-9]{0,2}(?>(?:(?:,(?:\\!\ ?)?|\{,\}|\\,)[0-9]{3}(?![0-9]))+)|[0-9]++|(?<![\w.])(?=\.[0-9]))
          (?:\.[0-9]*+\\overline\{[0-9]++\}|\.[0-9]++)?(?:[eE][-+]?[0-9]{1,2}\b)?)
    | (?P<word>[A-Za-z]++(?:['’][a-z]++)?)
    | (?P<line>\n)
    | (?P<note><<[^<>\n]{1,300}+>>)
    | (?P<style>\\(?:text(?:bf|it|rm|normal)?|mbox|mathrm)\ ?\{)
    | (?P<frame>\\(?:boxed|mathbf|boldsymbol|fbox)\ ?\{)
    | (?P<edge>\\(?:begin|end)\{(?:align(?:ed)?|eqnarray|equation|gather(?:ed)?|split)\*?\})
    | (?P<degrees>\^\ ?(?:\\circ|\{\\circ\}))
    | (?P<stars>\*\*)
    | (?P<superscript>⁻?[⁰¹²³⁴-⁹]++)
    | (?P<vulgar>[¼-¾⅐-⅞])
    | (?P<symbol>\\[A-Za-z]++|\\.|=>|[!<>=:/~]=++|\.\.++|\S))""",
    re.VERBOSE,
)
_NOT_A_DIGIT = re.compile(r",(?:\\! ?)?|\{,\}|\\,")
_LONGEST_NUMBER = 100
# An article or a unit. Any other letter is an unknown.
_LETTER_AS_A_WORD = re.compile(r"(?<![^\s{])(?:[aI] [a-z]{2}|[mgLlsh])|(?<=[a-z]/)[mgLlsh]")


def read_tokens(text: str) -> Iterator[list[Token]]:
    """The text's tokens, and then those of each calculator note, such as `<<3*4=12>>`. Code is left out."""
    reader, position = _Reader(text), 0
    for number, span in enumerate(find_spans(text), 1):
        reader.read(position, span.start, 0)
        if span.kind not in MATH_KINDS:
            reader.add(OPAQUE, "", span.start, span.end)
        elif span.kind is Kind.DISPLAY_MATH:
            reader.add(LINE, "", span.start, span.body_start)
            reader.read(span.body_start, span.body_end, number)
            reader.add(LINE, "", span.body_end, span.end)
        else:
            # Between two prices, a calculator note can look like a part of a formula.
            is_prose = "<<" in text[span.start : span.end]
            reader.read(*((span.start, span.end, 0) if is_prose else (span.body_start, span.body_end, number)))
        position = span.end
    reader.read(position, len(text), 0)
    yield reader.tokens
    for start, end in reader.notes:
        note = _Reader(text)
        note.read(start + 2, end - 2, 1)
        yield note.tokens


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        self.notes: list[tuple[int, int]] = []
        self.formula = 0
        self.currency_at: int | None = None
        # For each open brace, the name of the pattern that opened it.
        self.braces: list[str] = []

    def add(self, kind: str, text: str, start: int, end: int) -> None:
        self.tokens.append(Token(kind, text, start, end, self.formula))

    def read(self, start: int, end: int, formula: int) -> None:
        self.formula, self.braces = formula, []
        for match in _TOKEN.finditer(self.text, start, end):
            name = match.lastgroup
            if name == "word":
                self._read_word(match[0], *match.span())
            elif name == "number":
                self._read_number(match[0], *match.span())
            elif name == "symbol":
                self._read_symbol(match[0], *match.span())
            else:
                self._read_other(str(name), match[0], *match.span())

    def _read_number(self, digits: str, start: int, end: int) -> None:
        kind = NUMBER if len(digits) <= _LONGEST_NUMBER else OPAQUE
        digits = _NOT_A_DIGIT.sub("", digits) if "," in digits else digits
        is_money = self.currency_at is not None and start - self.currency_at <= 3
        start = self.currency_at if is_money and self.currency_at is not None else start
        self.tokens.append(Token(kind, digits, start, end, self.formula, is_money))
        self.currency_at = None

    def _read_word(self, word: str, start: int, end: int) -> None:
        touches_number = self.text[start - 1 : start].isdigit()
        if word == "sqrt":
            kind, word = _SYMBOLS[word]
        elif self.formula and self.braces[-1:] != ["style"]:
            kind = OPAQUE
        elif len(word) == 1:
            kind = WORD if _LETTER_AS_A_WORD.match(self.text, start) else OPAQUE
        else:
            kind = OPAQUE if touches_number and word.lower() not in UNITS else WORD
        self.add(kind, word, start, end)

    def _read_symbol(self, symbol: str, start: int, end: int) -> None:
        before, after = self.text[start - 1 : start], self.text[end : end + 1]
        if symbol in _CURRENCIES:
            self.currency_at = start
        elif (
            symbol in _IGNORED
            or (symbol == "&" and self._is_beside_equals(start))
            or (symbol == "}" and self.braces and self.braces.pop() != "symbol")
        ):
            pass
        elif symbol in ".,:":
            # Within 3:30, 3 : 4 or 2,5 it ends nothing.
            is_inside = after.isdigit() and (before.isdigit() or symbol != ",")
            is_ratio = symbol == ":" and (before == " " or (bool(self.formula) and before.isdigit()))
            self.add(OPAQUE if is_inside or is_ratio else BREAK, symbol, start, end)
        elif symbol == "!" and not (before.isdigit() or before in ")}"):
            self.add(BREAK, symbol, start, end)
        else:
            if symbol == "{":
                self.braces.append("symbol")
            self.add(*_SYMBOLS.get(symbol, (OPAQUE, symbol)), start, end)

    def _is_beside_equals(self, position: int) -> bool:
        before, after = self.text[max(0, position - 3) : position], self.text[position + 1 : position + 12]
        return before.rstrip().endswith("=") or after.lstrip().startswith(("=", r"\approx"))

    def _read_other(self, name: str, text: str, start: int, end: int) -> None:
        if name in ("style", "frame"):
            self.braces.append(name)
        elif name in ("line", "edge"):
            self.add(LINE, "", start, end)
        elif name == "note":
            self.notes.append((start, end))
        elif name == "degrees":
            self.add(WORD, "degrees", start, end)
        elif name == "superscript":
            self.add(OPERATOR, "^", start, start)
            self.add(NUMBER, f"({unicodedata.normalize('NFKC', text).replace('−', '-')})", start, end)
        elif name == "vulgar":
            top, bottom = unicodedata.normalize("NFKC", text).split("⁄")
            self.add(PREFIX, r"\frac", start, start)
            self.add(NUMBER, f"{{{top}}}{{{bottom}}}", start, end)
        elif _is_power(self.text, start, end):
            self.add(OPERATOR, "^", start, end)


def _is_power(text: str, start: int, end: int) -> bool:
    """Whether two stars are Python's operator, and not Markdown's bold."""
    gap = int(text[start - 1 : start] == " " == text[end : end + 1])
    before, after = text[max(0, start - 1 - gap) : start - gap], text[end + gap : end + gap + 1]
    return (before.isdigit() or before == ")") and (after.isdigit() or after in ("(", "-"))
