"""What the learner reads: results, hints and solutions, as plain text and as a box in Jupyter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from IPython.core.getipython import get_ipython
from IPython.display import display

from pgcourse._support.quoting import escape

CHECK_MIME_TYPE = "application/vnd.pgcourse.check+json"

# Boxes are a faint tint under the theme's own text colour, so they suit light and dark themes.
_GREEN, _ORANGE, _GREY, _BLUE = "0,158,115", "213,94,0", "136,136,136", "86,150,220"
_BOX = "border-left:4px solid rgb({0});background-color:rgba({0},0.1);padding:0.7em 1em 0.4em"
_PRE = "margin:0 0 0.7em;padding:0;background-color:transparent;white-space:pre-wrap"
_LOOKS = {"correct": ("✓", _GREEN), "incorrect": ("✗", _ORANGE), "not attempted": ("○", _GREY)}


def paragraphs(*blocks: str) -> str:
    """Join the blocks that are not empty. Blank lines keep Markdown alive inside HTML."""
    return "\n\n".join(filter(None, blocks))


def folded_hints(hints: Sequence[str], number: int = 1) -> str:
    """Return Markdown in which each hint opens with a click, and holds the way to the next."""
    if number > len(hints):
        return ""
    summary = f'<summary style="cursor:pointer;margin-bottom:0.4em">Hint {number}</summary>'
    rest = folded_hints(hints, number + 1)
    return paragraphs(f"<details>{summary}", hints[number - 1], rest, "</details>")


class Note:
    """A tinted box that holds a heading, Markdown text and folded hints."""

    def __init__(
        self, heading: str, text: str, hints: Sequence[str] = (), colour: str = _BLUE
    ) -> None:
        self.heading, self.text, self.hints, self.colour = heading, text, hints, colour
        self._shown_after: object = ()

    def __repr__(self) -> str:
        return f"{self.heading}\n{self.text}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        opening, heading = f'<div style="{_BOX.format(self.colour)}">', escape(self.heading)
        box = paragraphs(opening, f"**{heading}**", self.text, folded_hints(self.hints), "</div>")
        return {"text/plain": repr(self), "text/markdown": box}

    def show(self) -> Self:
        """Display this in IPython, wherever in the cell, and not again as that cell's value."""
        shell = get_ipython()
        # The previous cell's result identifies this cell even when executions are not counted.
        if shell is not None and self._shown_after is not shell.last_execution_result:
            self._shown_after = shell.last_execution_result
            display(self._repr_mimebundle_(), raw=True)
        return self

    _ipython_display_ = show


@dataclass(repr=False)
class Result(Note):
    """The outcome of a check.

    `summary` and `evidence` may quote the learner and are shown verbatim. `mistake` is the name of
    a recognised mistake. `why` is the course's own Markdown.
    """

    exercise: str
    status: Literal["correct", "incorrect", "not attempted"]
    summary: str = ""
    evidence: str = ""
    mistake: str | None = None
    why: str = ""

    def __post_init__(self) -> None:
        sign, colour = _LOOKS[self.status]
        text = paragraphs(
            self.summary and f"<p>{escape(self.summary)}</p>",
            self.evidence and f'<pre style="{_PRE}">{escape(self.evidence, pre=True)}</pre>',
            f"**{escape(self.mistake)}.** {self.why}" if self.mistake else self.why,
        )
        super().__init__(f"{sign} Exercise {self.exercise}: {self.status}", text, colour=colour)

    @property
    def message(self) -> str:
        """Everything that is said about the answer, as plain text."""
        diagnosis = f"{self.mistake}. {self.why}" if self.mistake else self.why
        return "\n".join(filter(None, [self.summary, self.evidence, diagnosis]))

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        return f"Exercise {self.exercise}: {self.status}\n{self.message}".rstrip()

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        record = {"exercise": self.exercise, "status": self.status}
        return super()._repr_mimebundle_() | {CHECK_MIME_TYPE: record}
