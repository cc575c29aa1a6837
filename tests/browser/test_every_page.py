"""Every page in tests/access/rules.txt is accessible, in light and dark, and fits a phone.

SCREENSHOTS=folder also saves a picture of each at both widths.
"""

import os
import re
from pathlib import Path
from string import Template

from playwright.sync_api import sync_playwright

from tests.access.scene import set_scene
from tests.access.test_every_route import AUDIENCES, stated_rules
from tests.browser.axe import axe_source, violations
from tests.browser.conftest import CHROMIUM
from tests.browser.visitor import Visitor
from tests.conftest import needs

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 740}
UNFOLD = "document.querySelectorAll('details').forEach(it => { it.open = true })"
# A colour that is still fading from light to dark would be measured halfway.
SETTLE = "document.getAnimations().forEach(it => it instanceof CSSTransition && it.finish())"


def readers(rule):
    """The first who may open a page. A course's pages differ for staff, so they come too."""
    allowed = AUDIENCES[rule.audience]
    first = [it for it in ("anonymous", "member", "instructor", "classmate") if it in allowed][:1]
    in_course = rule.path == "/" or re.search(r"\$(course|red)\b", rule.path)
    return {*first, *({"instructor"} & allowed if in_course else ())}


def every_page(scene, anonymous):
    """By role, the addresses that answer with a whole page, as opposed to a file or a part."""
    found = {}
    for rule in stated_rules():
        if rule.method == "GET" and not rule.is_api:
            for role in readers(rule):
                person, ids = scene[role]
                path = Template(rule.path).substitute(ids)
                reply = (person.pages if person else anonymous).get(path, follow=True)
                if reply.getvalue().lstrip().lower().startswith(b"<!doctype html>"):
                    landed = reply.redirect_chain[-1][0] if reply.redirect_chain else path
                    found.setdefault(role, set()).add(landed)
    return found


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        name = re.sub(r"\W+", "-", f"{name} {page.viewport_size['width']}")
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def faults_on(page, name):
    photograph(page, name)
    page.set_viewport_size(PHONE)
    photograph(page, name)
    page.evaluate(UNFOLD)
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
        yield f"scrolls sideways on a phone: it is {width} pixels wide"
    yield from violations(page)
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => document.documentElement.dataset.bsTheme !== 'light'")
    page.evaluate(SETTLE)
    yield from (f"dark {it}" for it in violations(page, ["color-contrast", "link-in-text-block"]))
    page.emulate_media(color_scheme="light")


def test_every_page_is_accessible_and_fits_a_phone(live_server, classroom, jobs_run, client):
    needs(CHROMIUM, "Chromium on PATH")
    axe, scene, faults = axe_source(), set_scene(classroom), []
    pages = every_page(scene, client)
    assert sum(map(len, pages.values())) > 90

    # Not the `browser` fixture: while Playwright runs, Django refuses to set or clear a scene.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for role, paths in pages.items():
            context = browser.new_context(base_url=live_server.url, viewport=DESKTOP)
            context.add_init_script(axe)
            if person := scene[role][0]:
                context.add_cookies(
                    [
                        {"name": name, "value": cookie.value, "url": live_server.url}
                        for name, cookie in person.pages.cookies.items()
                    ]
                )
            visitor = Visitor(context)
            for path in sorted(paths):
                assert visitor.page.goto(path).ok, path
                name = f"{role} {path}"
                faults += [f"{name} {it}" for it in faults_on(visitor.page, name)]
            faults += visitor.faults
            context.close()
    assert not faults, "\n".join(faults)
