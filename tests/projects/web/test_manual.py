import re

from django.conf import settings
from django.utils.text import slugify

from projects.web.manual import pages


def anchors(page):
    return set(re.findall(r'<h\d id="([^"]+)"', pages()[page].html))


def test_every_link_in_the_manual_leads_somewhere():
    links = {
        (name, *link)
        for name, page in pages().items()
        for link in re.findall(r'href="/manual/([\w-]+)/#?([\w-]*)"', page.html)
    }
    broken = [
        (source, page, anchor)
        for source, page, anchor in links
        if page not in pages() or (anchor and anchor not in anchors(page))
    ]
    assert links
    assert broken == []


def test_the_index_lists_every_page_once():
    listed = re.findall(r'href="/manual/([\w-]+)/', pages()["index"].html)
    assert sorted(listed) == sorted(set(pages()) - {"index"})


def test_every_term_that_a_page_links_is_in_the_glossary():
    templates = settings.TEMPLATES[0]["DIRS"][0].rglob("*.html")
    text = "".join(path.read_text(encoding="utf-8") for path in templates)
    terms = {slugify(term) for term in re.findall(r'{% term "([^"]+)"', text)}
    assert terms
    assert terms - anchors("glossary") == set()


def test_the_manual_needs_no_sign_in(client):
    assert "<h1" in client.get("/manual/glossary/").text
    assert client.get("/manual/nothing/").status_code == 404
