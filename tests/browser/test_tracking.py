from playwright.sync_api import expect

from tests.examples import as_csv, customers


def test_a_new_reviewer_follows_a_notification_and_takes_the_report_away(visit, tmp_path):
    owner, reviewer = visit("owner"), visit("reviewer")
    owner.trained_run(as_csv(customers()), "left")
    (project,) = owner.api("GET", "projects/")["results"]
    added = {"email": reviewer.email, "role": "reviewer"}
    owner.api("POST", f"projects/{project['id']}/members/", data=added)

    page = reviewer.page
    page.reload()
    reviewer.follow("Notifications, 1 unread")
    reviewer.press("added you as a reviewer")
    reviewer.follow("Timeline and report")
    expect(page.locator("#timeline")).to_contain_text(f"{owner.email} started run 1")
    expect(page.get_by_role("link", name="Notifications", exact=True)).to_be_visible()

    with page.expect_download() as download:
        reviewer.follow("Download it")
    download.value.save_as(saved := tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto(saved.as_uri())
    expect(page.get_by_role("img")).to_have_count(2)
    assert reviewer.broken_images() == []
