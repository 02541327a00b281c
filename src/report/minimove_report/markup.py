"""HTML in which the user's text stays text."""
import html
import re
from typing import Any, Iterator, Sequence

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
.long{overflow-wrap:anywhere;min-width:13em}.out .bar{opacity:.3}.base .bar{background:#8a8f98}
*{print-color-adjust:exact;-webkit-print-color-adjust:exact}h1{font-size:15px;color:#566070;margin:-1em 0 .5em}
.banner{margin-bottom:12px}.banner h2{border:0;margin:0;padding:0;font-size:26px}
.causes{font-size:15px}.causes td,.causes th{border:0;padding:1px 24px 1px 0}
.causes th{white-space:nowrap}.causes td{overflow-wrap:anywhere}.terms{width:100%}.terms td,.terms th{padding:2px 10px}
.map{display:grid;gap:1px;font-size:11px;line-height:14px}.map b{font-weight:400;padding-right:6px}.w128{font-size:8px;line-height:8px}
.legend span{margin-right:18px;white-space:nowrap;font-size:13px}.legend i{display:inline-block;width:14px;height:12px;margin-right:5px}
.ok{background:#d5e8dc}.near{background:#f1ebc0}.s1{background:#f5a142}.s2{background:#e0501e}.s3{background:#a80f1c}
.wrong{background:#111}.gone{background:#fff;box-shadow:inset 0 0 0 2px #0b6bcb}.other{background:#7b3fb3}
.sign{display:flex;gap:4em;margin-top:5em}.sign span{flex:1;border-top:1px solid;font-size:13px}.whole,tr,.map,svg{break-inside:avoid}
.pattern{display:inline-block;vertical-align:top;width:250px;margin:0 24px 16px 0;font-size:13px;overflow-wrap:anywhere}
.pattern svg{display:block;width:240px;height:240px;margin:4px 0;border:1px solid #8a8f98;shape-rendering:crispEdges}
.pattern span{display:inline-block}
@media print{details:not([open]){display:none}h3{break-after:avoid}body{margin:1em 0}}"""
# Only cells with such a word may break anywhere, or the browser would squeeze the short columns too.
LONG_WORD = re.compile(r"\S{24}")
# The folders of a path that does not start where the report was run. They are the maker's own affair.
FOLDERS = re.compile(r"(?:(?<![^\s'\"(=,])|(?<=-[IL]))(?:~|\.\.)?/(?:[^\s/]+(?: \w[^\s/:;,]*)?/)*(?=[^\s/])")
# Control characters, those that reorder or break a line, and what UTF-8 or XML cannot hold.
UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


class Html(str):
    """Markup. Any other value is text, which `tag` escapes."""


Parts = Iterator[Html]


def visible(text: str) -> str:
    """With each control character as an escape."""
    return UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def for_page(text: str) -> str:
    return FOLDERS.sub("", visible(text))


def tag(name: str, *content: Any, **attributes: Any) -> Html:
    def markup(value: Any) -> str:
        return value if isinstance(value, Html) else html.escape(for_page(str(value)))
    written = "".join(f' {key.strip("_")}="{markup(value)}"' for key, value in attributes.items() if value)
    return Html(f"<{name}{written}>{''.join(map(markup, content))}</{name}>")


def table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Html:
    """A column that is empty throughout is left out."""
    shown = rows[:MOST_ROWS]
    columns = [column for column in range(len(headings)) if any(row[column] != "" for row in shown)]
    numeric = {column for column in columns if any(isinstance(row[column], float) for row in shown)}

    def cell(name: str, value: Any, column: int) -> Html:
        text = format(value, ".4g" if abs(value) < 1e4 else ".0f") if isinstance(value, float) else str(value)
        return tag(name, text, class_="n" if column in numeric else LONG_WORD.search(text) and "long")
    lines = [tag("tr", *(cell("td" if place else "th", row[column], column) for column in columns))
             for place, row in enumerate([headings, *shown])]
    return Html(tag("table", *lines) + (tag("p", f"And {len(rows) - MOST_ROWS} more.") if rows[MOST_ROWS:] else ""))


def folded(summary: str, content: Html, is_open: bool = False) -> Html:
    return tag("details", tag("summary", summary), content, open=is_open and "open")


def long_table(heading: str, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Parts:
    """Its first rows, and the others a click away. Nothing, if there are no rows."""
    if rows:
        yield from (tag("h3", heading), table(headings, rows[:MOST_UNFOLDED]))
    if rest := rows[MOST_UNFOLDED:]:
        yield folded(f"{len(rest)} more", table(headings, rest))


def bullets(heading: str, items: Sequence[str]) -> Parts:
    """As `long_table`."""
    lines = [tag("li", item) for item in items[:MOST_ROWS]]
    if lines:
        yield from (tag("h4", heading), tag("ul", *lines[:MOST_UNFOLDED]))
    if rest := lines[MOST_UNFOLDED:]:
        yield folded(f"{len(items) - MOST_UNFOLDED} more", tag("ul", *rest))


def tile(name: str, value: Any, mood: str = "") -> Html:
    """The mood is good, wary or bad."""
    return tag("div", name, tag("strong", value), class_=f"tile {mood}")


def page(*parts: Html) -> str:
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", "miniMove report"), tag("style", Html(STYLE)))
    return "<!DOCTYPE html>" + tag("html", head, tag("body", tag("h1", "miniMove report"), *parts), lang="en")
