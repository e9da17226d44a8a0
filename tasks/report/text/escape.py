"""Users' text stays text: one function for each place that it is written into."""

import re
import unicodedata

MAX_STEM_LENGTH = 40

# Controls, direction overrides, line separators, and what neither UTF-8 nor XML can hold.
_HARMFUL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKDOWN_INLINE = re.compile(
    r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE
)
_MARKDOWN_LIST = re.compile(r"^(\d*)([-+.)])(?=\s|-|$)")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")

_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {special: f"{{{special}}}" for special in "[]*"}  # after \\ or \item they would be arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"\ensuremath{\pm}",
        "●": r"\ensuremath{\bullet}",
        "○": r"\ensuremath{\circ}",
    }
)


def printable(text: str) -> str:
    r"""The text on one line, with control characters spelled out.

    >>> print(printable("a\x1b[31m\nb"))
    a\x1b[31m\nb
    """
    return _HARMFUL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown_text(text: str) -> str:
    r"""Safe in a paragraph, a heading or a table cell, also on a pull request.

    >>> print(markdown_text("a|b <i> $x$ log_loss"))
    a\|b &lt;i&gt; \$x\$ log_loss
    """
    text = _MARKDOWN_INLINE.sub(r"\\\g<0>", printable(text).strip()).translate(_ENTITIES)
    # A backslash does not stop a mention from notifying someone; an invisible joiner does.
    return _MENTION.sub("@&#8288;", _MARKDOWN_LIST.sub(r"\1\\\2", text))


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def file_stem(text: str) -> str:
    """A short part of a file name, safe on any system. It may be empty, and two texts may share one.

    >>> file_stem("../Crème brûlée")
    'creme-brulee'
    """
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:MAX_STEM_LENGTH].rstrip("-")
