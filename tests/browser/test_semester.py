"""A semester in small: from the roster to the gradebook."""

import csv
import re
import uuid
from datetime import date, timedelta

from playwright.sync_api import expect

from tests.examples import as_csv, customers


def join(visit, link):
    student = visit()
    student.page.goto(link)
    student.page.get_by_label("Choose a password").fill("rather a long one")
    student.press("Create account and join")
    return student


def set_up_course(teacher, roster):
    """Returns the course's path, and each student's invitation link."""
    about = {"name": "Machine Learning", "time_zone": "Asia/Tokyo", "hide_verdicts": True}
    course = teacher.api("POST", "courses/", data=about)["id"]
    teacher.page.goto(f"/courses/{course}/")
    teacher.follow("Plan the semester")
    teacher.page.get_by_label("The last milestone").fill(str(date.today() + timedelta(days=98)))
    teacher.press("Use the ready plan")
    teacher.follow("Roster")
    teacher.page.wait_for_url("**/roster/")
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": roster.encode()}
    teacher.page.get_by_label("Drop the class list").set_input_files(file)
    expect(teacher.page.get_by_text("Ada Byron")).to_be_visible()
    with teacher.page.expect_navigation():
        teacher.press("Import")
    links = teacher.page.request.get(f"/courses/{course}/links.csv").text()
    return f"/courses/{course}/", re.findall(r"http://[^\s,]+", links)


def train_a_baseline(student):
    student.follow("Open your team's project")
    file = {"name": "customers.csv", "mimeType": "text/csv", "buffer": as_csv(customers())}
    student.page.wait_for_url("**/projects/*/")
    student.page.locator("input[type=file]").first.set_input_files(file)
    student.page.get_by_label("Column to predict").select_option("left")
    student.press("Propose a goal and split")
    student.press("Accept goal and split")
    student.press("Train a baseline")
    expect(student.page.get_by_text("Diagnose this one yourselves")).to_be_visible()


def test_a_semester(visit):
    teacher, school = visit("teacher", "--instructor"), f"{uuid.uuid4().hex[:6]}.example"
    course, (ada_link, _, cy_link) = set_up_course(
        teacher,
        "Email,Name,Student number,Section,Team\n"
        f"ada@{school},Ada Byron,007,A,Red\nben@{school},Ben Okri,012,A,Red\n"
        f"cy@{school},Cy Young,130,B,Blue\n",
    )

    ada = join(visit, ada_link)
    expect(ada.page.locator("#due")).to_contain_text("23:59 JST")
    train_a_baseline(ada)
    ada.follow("Go to your milestones")
    ada.page.get_by_role("table").get_by_role("link", name="Diagnosis").click()
    ada.follow("Write your submission")
    ada.page.get_by_label("Variance: it does much worse").check()
    ada.page.get_by_label("Your reasoning").fill("Dev is **worse** than train.")
    ada.page.get_by_label("Reducing variance").check()
    ada.page.get_by_label("Your next step").fill("Regularise.")
    ada.press("Submit")
    expect(ada.page.get_by_text("The verdict is")).to_be_visible()
    assert ada.broken_images() == []

    cy = join(visit, cy_link)
    cy.follow("Data and split")
    cy.follow("Write your submission")
    cy.page.get_by_label("Your reasoning").fill("We have no data yet.")
    cy.page.get_by_label("Your next step").fill("Find some.")
    cy.press("Submit")
    expect(cy.page.get_by_text("Version 1 is submitted")).to_be_visible()

    page = teacher.page
    page.goto(course)
    expect(page.get_by_text("2 submissions are waiting")).to_be_visible()
    page.keyboard.press("n")
    expect(page).to_have_title(re.compile("Blue"))
    page.get_by_label("Dev and test stand for real use").fill("1")
    threads = page.locator("#reasoning")
    threads.get_by_text("Comment", exact=True).click()
    threads.get_by_role("textbox").fill("Quote your figures.")
    threads.get_by_label("Save it for other teams").check()
    threads.get_by_role("button", name="Post").click()
    expect(threads.locator(".thread")).to_contain_text("Quote your figures.")
    threads.get_by_text("Reply", exact=True).click()
    threads.get_by_role("textbox").fill("Half a reply")
    threads.get_by_text("Comment", exact=True).click()
    expect(threads.get_by_role("textbox").last).to_be_empty()
    threads.get_by_role("textbox").last.fill("And their intervals.")
    session = page.context.cookies()
    page.context.clear_cookies(name=re.compile("session"))
    with page.expect_event("dialog"):
        threads.get_by_role("button", name="Post").last.click()
    page.context.add_cookies(session)
    threads.get_by_role("button", name="Post").last.click()
    expect(threads.locator(".thread").nth(1)).to_contain_text("And their intervals.")
    expect(threads.get_by_role("textbox")).to_have_value("Half a reply")
    expect(page.get_by_label("Dev and test stand for real use")).to_have_value("1")
    teacher.press("Request changes")
    expect(page.get_by_text("Blue: changes requested")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("n")
    expect(page).to_have_title(re.compile("Red"))
    page.wait_for_load_state()
    page.locator("[data-score]").first.fill("3")
    teacher.press("Request changes")
    expect(page.get_by_role("alert")).to_contain_text("Say what to change")
    assert teacher.barriers() == []
    expect(page.locator("output")).to_have_text("3")
    asks_before_leaving = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(asks_before_leaving)
    page.get_by_label("Message to the team").click()
    page.locator("#review").get_by_label("Insert a saved comment").select_option(index=1)
    teacher.press("Request changes")
    expect(page.get_by_text("Red: changes requested")).to_be_visible()

    ada.page.goto("/")
    ada.page.locator("#due").get_by_role("link", name="Diagnosis").click()
    expect(ada.page.get_by_text("Quote your figures.")).to_be_visible()
    ada.follow("Resubmit")
    ada.page.get_by_label("Your reasoning").fill("The gap is five points.")
    ada.press("Submit")
    expect(ada.page.get_by_text("Version 2 is submitted")).to_be_visible()

    page.goto(course)
    teacher.follow("Start reviewing")
    expect(page.locator("ins")).to_have_text("The gap is five points.")
    page.wait_for_load_state()
    for box, points in zip(page.locator("[data-score]").all(), ("4", "2", "2.5"), strict=True):
        box.fill(points)
    expect(page.locator("output")).to_have_text("8.5")
    page.get_by_text("Adjust for one student").click()
    page.get_by_label("Adjustment for Ben Okri").fill("-3")
    page.get_by_label("Reason for Ben Okri").fill("Never joined")
    teacher.press("Approve")
    expect(page.get_by_text("Red: approved")).to_be_visible()
    ada.page.reload()
    expect(ada.page.get_by_text("You have no grade for this yet")).to_be_visible()

    teacher.follow("Every team's Diagnosis")
    teacher.press("Release 1 grade")
    expect(page.get_by_text("Released 1 grade")).to_be_visible()
    ada.page.reload()
    expect(ada.page.get_by_text("Your grade: 8.5 of 10")).to_be_visible()

    teacher.follow("Gradebook")
    with page.expect_download() as download:
        teacher.follow("Download CSV")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["Student number"], row["Section"], row["Diagnosis (of 10)"]) for row in rows] == [
        ("007", "A", "8.5"),
        ("012", "A", "5.5"),
        ("130", "B", ""),
    ]


def test_on_a_shared_task_the_checklist_follows_the_chosen_run_and_a_look_is_ranked(visit):
    teacher, ada = visit("teacher", "--instructor"), visit("ada")
    roster = f"Email,Name,Team\n{ada.email},Ada Byron,Red\nidle@example.org,Ida Le,Idle\n"
    course, _ = set_up_course(teacher, roster)
    team = teacher.api("GET", f"{course[1:]}teams/")["results"][0]["id"]
    file = {"name": "customers.csv", "mimeType": "text/csv", "buffer": as_csv(customers())}
    own = teacher.api("POST", "projects/", data={"name": "Churn"})["id"]
    dataset = teacher.make(f"projects/{own}/datasets/", multipart={"file": file})["id"]
    teacher.api("POST", f"projects/{own}/goals/", data={"target": "left"})
    teacher.make(f"datasets/{dataset}/splits/", data={})
    for link in "Shared task", "Share a task", "Choose Churn":
        teacher.follow(link)
    expect(teacher.page.get_by_text("This goal has no reference level")).to_be_visible()
    teacher.press("Publish")
    expect(teacher.page.get_by_text("No team has a place")).to_be_visible()

    dataset = ada.api("GET", f"projects/{team}/datasets/")["results"][0]["id"]
    split = ada.api("GET", f"datasets/{dataset}/splits/")["results"][0]["id"]
    runs = [ada.make(f"splits/{split}/runs/", data={"model": it}) for it in ("tree", "linear")]
    ada.page.goto(course)
    ada.page.get_by_role("table").get_by_role("link", name="Improvement").click()
    ada.follow("Write your submission")
    ada.page.wait_for_load_state()
    ada.page.get_by_label("Your reasoning").fill("Half a thought")
    for run in runs:
        ada.page.locator("[name=run]").select_option(str(run["id"]))
        expect(ada.page.get_by_text(f"Checklist, for run {run['number']}")).to_be_visible()
    expect(ada.page.get_by_label("Your reasoning")).to_have_value("Half a thought")

    ada.api("POST", f"runs/{runs[0]['id']}/test-looks/", data={})
    teacher.page.reload()
    expect(teacher.page.get_by_role("table")).to_contain_text("Red")
    expect(teacher.page.get_by_text("No score yet: Idle")).to_be_visible()
    assert teacher.barriers() == []
