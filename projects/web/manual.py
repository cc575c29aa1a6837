"""Turns the Markdown manual into the pages served under /manual/."""

import re
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

_MARKDOWN = MarkdownIt("js-default").use(anchors_plugin, max_level=4)
_LINK_TO_PAGE = re.compile(r"\]\(([\w-]+)\.md(#[\w-]+)?\)")


@dataclass(frozen=True)
class Page:
    title: str
    html: SafeString


@cache
def pages() -> dict[str, Page]:
    return {
        path.stem: _page(path.read_text(encoding="utf-8"))
        for path in settings.MANUAL_DIR.glob("*.md")
    }


def _page(source: str) -> Page:
    title = source.partition("\n")[0].lstrip("# ")
    html = _MARKDOWN.render(_LINK_TO_PAGE.sub(r"](/manual/\1/\2)", source))
    return Page(title, mark_safe(html))
