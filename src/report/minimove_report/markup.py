"""HTML in which the user's text stays text."""
import html
import re
import sys
from importlib.util import find_spec
from typing import Any, Sequence

CAN_DRAW = find_spec("matplotlib") is not None
NO_CHARTS = (f"The charts are left out, since they need matplotlib, which {sys.executable} does not have. Install it with "
             "'python3 -m pip install matplotlib', or run the report with a Python that has it, as /usr/bin/python3 may.")
MOST_ROWS = 500
MOST_UNFOLDED = 12
STYLE = """body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;max-width:1120px;margin:2em auto;padding:0 1em}
h2{border-top:2px solid #1c2430;padding-top:.6em;margin-top:1.6em}table{border-collapse:collapse;font-size:13px}
td,th{padding:3px 10px;border-bottom:1px solid #dde1e6;text-align:left}.n{text-align:right;white-space:nowrap}
.tile{display:inline-block;margin:0 10px 10px 0;padding:8px 16px;border-radius:6px;background:#eef1f5}
.tile strong{display:block;font-size:22px}.good{background:#dcf3e4}.bad{background:#fde0e0}
svg{max-width:100%;height:auto;margin:0 12px 12px 0;vertical-align:top}
.wary{background:#fff1c9}li,td{overflow-wrap:break-word}ul{margin:.4em 0}h3{margin-bottom:.4em}h4{margin:.8em 0 .2em}
summary{cursor:pointer;color:#0b6bcb;margin:.3em 0}.notice{padding:8px 16px;border-radius:6px}.wide{overflow-x:auto}
.bids{font-size:14px;margin-bottom:1em}.bids small{display:block;font-weight:400}.bids .group th{padding-top:14px;color:#566070}
.bids .n{white-space:normal;min-width:6em}.out{color:#767d88}.bar{height:18px;background:#0b6bcb;print-color-adjust:exact}
.wary .bar,.bar.wary{background:repeating-linear-gradient(135deg,#d98200 0 5px,#ffd98a 5px 9px)}
.long{overflow-wrap:anywhere;min-width:13em}.out .bar{opacity:.3}.base .bar{background:#8a8f98}"""
# Only cells with such a word may break anywhere, or the browser would squeeze the short columns too.
LONG_WORD = re.compile(r"\S{24}")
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
    """A column that is empty throughout is left out."""
    shown = rows[:MOST_ROWS]
    columns = [column for column in range(len(headings)) if any(row[column] != "" for row in shown)]
    numeric = {column for column in columns if any(isinstance(row[column], float) for row in shown)}

    def cell(name: str, value: Any, column: int) -> str:
        text = f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else f"{value:.0f}" if isinstance(value, float) else value
        kind = "n" if column in numeric else "long" if LONG_WORD.search(str(text)) else ""
        return tag(name, escape(text), **({"class_": kind} if kind else {}))
    lines = [tag("tr", "".join(cell("td" if place else "th", row[column], column) for column in columns))
             for place, row in enumerate([headings, *shown])]
    more = tag("p", f"And {len(rows) - MOST_ROWS} more, in the file.") if len(rows) > MOST_ROWS else ""
    return tag("table", "".join(lines)) + more


def folded(summary: str, content: str) -> str:
    return tag("details", tag("summary", escape(summary)) + content)


def folded_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Its first rows, and the others a click away."""
    rest = rows[MOST_UNFOLDED:]
    return table(headings, rows[:MOST_UNFOLDED]) + (folded(f"{len(rest)} more", table(headings, rest)) if rest else "")


def bullets(heading: str, items: Sequence[str]) -> str:
    """Nothing, if there are no items."""
    def listed(some: Sequence[str]) -> str:
        return tag("ul", "".join(tag("li", escape(item)) for item in some))
    if not items:
        return ""
    rest = [*items[MOST_UNFOLDED:MOST_ROWS], *([f"and {len(items) - MOST_ROWS} more"] if len(items) > MOST_ROWS else [])]
    return ((tag("h4", escape(heading)) if heading else "") + listed(items[:MOST_UNFOLDED])
            + (folded(f"{len(items) - MOST_UNFOLDED} more", listed(rest)) if rest else ""))


def tile(name: str, value: Any, mood: str = "") -> str:
    """The mood is good, wary or bad."""
    return tag("div", escape(name) + tag("strong", escape(value)), class_=f"tile {mood}")


def notice(text: str, mood: str) -> str:
    return tag("p", escape(text), class_=f"notice {mood}")


def missing_charts() -> str:
    return "" if CAN_DRAW else tag("p", escape(NO_CHARTS))


def page(sections: Sequence[str]) -> str:
    head = '<meta charset="utf-8">' + tag("title", "miniMove report") + tag("style", STYLE)
    body = tag("h1", "miniMove report") + "".join(sections)
    return "<!DOCTYPE html>" + tag("html", tag("head", head) + tag("body", body), lang="en")
