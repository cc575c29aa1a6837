"""With markup and a formula in every name, label and comment, every route gives them as text."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from functools import partial
from html.parser import HTMLParser
from string import Template
from xml.etree import ElementTree

import pytest
from django.apps import apps
from django.db import models
from markdown_it import MarkdownIt

from projects.reviews.models import Submission
from projects.reviews.reviewing import add_comment
from projects.teams.actions import add_member
from serving.traffic.models import KeptRow
from tests import examples, private, scenes
from tests.access import scene
from tests.access.test_every_route import AUDIENCES, stated_rules

# A formula that also breaks out of an attribute, a script, a text area, a title and Markdown.
TEXT = """=1+1"' onmark=1></script></textarea></title>`<x-mark>&"""
WRITTEN = {
    *("name", "about", "title", "text", "note", "reason", "hypothesis", "reasoning", "next_step"),
    *("section", "student_number", "message", "own_name", "brief", "error"),
}
INERT = ("application/", "text/csv", "text/plain", "image/jpeg", "audio/")


def customers(rows):
    frame = examples.customers(rows)
    frame[["plan", "left"]] = TEXT + frame[["plan", "left"]]
    return frame.add_prefix(TEXT)


def photos(rows):
    frame = private.photos(rows)
    words = ["label", "predicted", "light"]
    frame[words] = TEXT + frame[words]
    return frame.rename(columns={"light": TEXT})


def marked_scene(classroom, monkeypatch, settings):
    monkeypatch.setattr(scene, "customers", customers)
    monkeypatch.setattr(scene, "photos", photos)
    monkeypatch.setattr(scene, "make_split", partial(scenes.make_split, target=TEXT + "left"))
    roles = scene.set_scene(classroom)
    write_everywhere()
    settings.MAIL_CONFIGURED = True
    classroom.red.refresh_from_db()
    for submission in Submission.objects.all():
        add_comment(submission, "reasoning", TEXT, by=classroom.instructor.user)
    add_member(classroom.red, "late@example.org", "reviewer", by=classroom.instructor.user)
    row = customers(5).dropna().iloc[0, :-1].to_dict()
    KeptRow.objects.update(inputs=json.dumps(row))
    return roles


def write_everywhere():
    for model in apps.get_models():
        if model.__module__.startswith(("projects.", "serving.")):
            for field in model._meta.fields:
                if field.name in WRITTEN and isinstance(field, models.CharField | models.TextField):
                    for pk in model._base_manager.values_list("pk", flat=True):
                        model._base_manager.filter(pk=pk).update(**{field.name: f"{TEXT}{pk}\r\n"})


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.faults, self.images = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        if tag == "x-mark" or any(name.startswith("on") for name in named):
            self.faults.append(f"markup got through: {self.get_starttag_text()[:100]}")
        if tag == "script" and "src" not in named and "json" not in named.get("type", ""):
            self.faults.append("has an inline script")
        if tag == "img" and re.match("/(?!static/)", named.get("src", "")):
            self.images.append(named["src"])

    def handle_data(self, data):
        if "&lt;x-mark" in data:
            self.faults.append("the text is escaped twice")


def faults_in(kind, content, shown):
    """`kind` is a media type or a file's name. `shown` counts the files that hold the text."""
    ending = next((it for it in ("html", "svg", "csv", ".md") if it in kind), "")
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                if set(name) & set('<>"\r\n\\') or ".." in name or name.startswith("/"):
                    yield f"has a member called {name!r}"
                member = archive.read(name)
                if name.startswith("xl/"):
                    shown["xlsx"] += b"x-mark" in member
                    yield from ["has a formula"] * (b"<f>" in member)
                else:
                    yield from (f"{name} {it}" for it in faults_in(name, member, shown))
        return
    shown[ending] += b"=1+1" in content
    if ending == "html":
        yield from Page(content.decode()).faults
    elif ending == ".md":
        yield from Page(MarkdownIt().render(content.decode())).faults
    elif ending == "svg":
        tags = {it.tag.rpartition("}")[2] for it in ElementTree.fromstring(content).iter()}
        yield from (f"draws a <{it}>" for it in tags & {"x-mark", "script", "foreignObject", "a"})
    elif ending == "csv":
        rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        if any(cell.lstrip().startswith("=") for row in rows for cell in row):
            yield "has a formula"


def faults_of(reply, shown):
    kind, policy = reply["Content-Type"], reply["Content-Security-Policy"]
    scripts = [it for it in policy.split("; ") if it.startswith(("default-src", "script-src"))]
    if not scripts or any("unsafe" in it for it in scripts):
        yield f"has the policy {policy}"
    if reply["X-Content-Type-Options"] != "nosniff":
        yield "lets the browser guess its type"
    if not kind.startswith(("text/html", "image/svg+xml", *INERT)) or "script" in kind:
        yield f"is served as {kind}"
    if "public" in reply.get("Cache-Control", "") and "$" in reply.rule:
        yield "may be kept by a shared cache"
    yield from faults_in(kind, reply.body, shown)


def test_markup_and_formulas_stay_text(classroom, jobs_run, monkeypatch, settings, mailoutbox):
    roles, faults, shown, asked = (
        marked_scene(classroom, monkeypatch, settings),
        [],
        Counter(),
        set(),
    )
    waiting = [
        (role, rule.path, path)
        for rule in stated_rules()
        for role in ("member", "instructor", "classmate")
        if rule.method == "GET" and role in AUDIENCES[rule.audience]
        for path in {rule.path, rule.path.replace(".csv", ".xlsx")}
    ]
    while waiting:
        role, rule, path = waiting.pop()
        person, ids = roles[role]
        path = Template(path).safe_substitute(ids)
        # A page differs by role, and a file hardly does.
        if (key := (path, role * path.endswith("/"))) in asked:
            continue
        asked.add(key)
        client = person.api if path.startswith("/api/") else person.pages
        reply = client.get(path, follow=True)
        reply.rule, reply.body = rule, reply.getvalue()
        if reply.status_code != 200 and not path.endswith(".xlsx"):
            faults.append(f"{path} answers {role} with {reply.status_code}")
        faults += [f"{path}: {it}" for it in faults_of(reply, shown)]
        if reply["Content-Type"].startswith("text/html"):
            waiting += [(role, rule, it) for it in Page(reply.body.decode()).images]

    assert not faults, "\n".join(sorted(set(faults)))
    assert shown["html"] > 100
    assert all(shown[kind] for kind in ("svg", "csv", "xlsx", ".md")), shown
    marked = [it.message() for it in mailoutbox if TEXT in it.body]
    assert len(marked) >= 2
    assert {it.get_content_type() for it in marked} == {"text/plain"}


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        *(("text/html", it) for it in (TEXT, f'<a title="{TEXT}">', f"<a title='{TEXT}'>")),
        ("README.md", f"Run {TEXT}"),
        ("text/csv", f"a,{TEXT}"),
    ],
)
def test_the_walk_would_notice_text_that_was_written_as_it_is(kind, written):
    assert list(faults_in(kind, written.encode(), Counter()))


def test_an_upload_comes_back_as_a_file_to_save_whatever_it_claims_to_be(team, jobs_run):
    content = b"a,b\n<script>alert(1)</script>,2\n"
    upload = scenes.upload(team, content, name='<b>"rows".html').uploads.get()
    reply = team.owner.pages.get(f"/uploads/{upload.pk}/")
    assert reply.getvalue() == content
    assert reply["Content-Type"] == "application/octet-stream"
    assert reply["Content-Disposition"].startswith("attachment;")
    for folder in ("files", "media", "static"):
        assert team.owner.pages.get(f"/{folder}/{upload.file.name}").status_code == 404


def test_a_sound_is_served_as_a_sound_even_with_a_page_inside(team, jobs_run):
    files = private.zipped({"p0.wav": private.sound() + b"<script>alert(1)</script>"})
    run = private.send_results(team.owner, team.project, private.photos(40), files=files)["run"]
    reply = team.owner.pages.get(path := f"/runs/{run}/rows/0/sound")
    assert reply["Content-Type"] == "audio/wav"
    assert reply["Content-Security-Policy"] == "default-src 'none'; sandbox"
    assert team.outsider.pages.get(path).status_code == 404
