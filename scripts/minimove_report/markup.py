"""HTML in which the user's text stays text."""
import html
import re
from typing import Any, Sequence

MOST_ROWS = 500
# Control characters, those that reorder or break a line, and what UTF-8 or XML cannot hold.
UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


def visible(text: str) -> str:
    """With each control character as an escape."""
    return UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def escape(value: Any) -> str:
    return html.escape(visible(str(value)))


def tag(name: str, content: str = "", **attributes: Any) -> str:
    """`content` is markup already; the attributes are escaped here."""
    written = "".join(f' {key.strip("_")}="{escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>"


def table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    def cell(value: Any) -> str:
        return tag("td", f"{value:.4g}", class_="n") if isinstance(value, float) else tag("td", escape(value))
    body = "".join(tag("tr", "".join(map(cell, row))) for row in rows[:MOST_ROWS])
    more = tag("p", f"And {len(rows) - MOST_ROWS} more, in the result file.") if len(rows) > MOST_ROWS else ""
    return tag("table", tag("tr", "".join(tag("th", escape(heading)) for heading in headings)) + body) + more
