from playwright.sync_api import expect

from tests.examples import as_csv, customers


def open_tally(person, size, others=()):
    run = person.trained_run(as_csv(customers(1_500)), "left")
    for other in others:
        member = {"email": other.email, "role": "reviewer"}
        person.api("POST", f"projects/{run['project']}/members/", data=member)
    body = {"size": size, "categories": ["blurry", "dark"]}
    made = person.api("POST", f"runs/{run['id']}/tallies/", data=body)
    return f"tallies/{made['id']}/"


def show(page, tally, number):
    page.goto(f"/{tally}examples/{number}/")
    expect(page.locator("#number")).to_have_text(str(number))


def mark(page, number, *keys):
    expect(page.locator("#number")).to_have_text(str(number))
    for key in (*keys, "Enter"):
        page.keyboard.press(key)


def counts(person, tally):
    return {it["name"]: it["count"] for it in person.api("GET", tally)["categories"]}


def test_two_people_tally_by_keyboard_one_from_a_stale_tab_and_nothing_is_lost(visit):
    ada, ben = visit("ada"), visit("ben")
    tally, stale = open_tally(ada, 30, [ben]), ben.page.context.new_page()
    for page in (ada.page, ben.page, stale):
        show(page, tally, 1)

    for number in range(1, 31):
        mark(ada.page, number, "1" if number <= 20 else "2")
        mark(ben.page, number, "1" if number <= 18 else "2")
    for person in (ada, ben):
        expect(person.page.locator("#answer")).to_be_visible()
    for person in (ada, ben):
        # Whoever finished first got the page while the other's marks were still being saved.
        person.page.reload()
        expect(person.page.get_by_role("link", name="Settle disagreements (2)")).to_be_visible()
    assert counts(ada, tally) == {"blurry": 19, "dark": 11}

    # The old tab still thinks that Ben has marked nothing.
    stale.keyboard.press("2")
    stale.keyboard.press("n")
    stale.keyboard.type("typed 12 in the old tab")
    expect(stale.get_by_role("alert")).to_contain_text("Example 1 is not saved")
    expect(stale.get_by_label("Note")).to_have_value("typed 12 in the old tab")
    assert counts(ada, tally) == {"blurry": 19, "dark": 11}

    stale.get_by_role("button", name="Use this tab's").click()
    expect(stale.locator("#saving")).to_have_text("Saved")
    show(ada.page, tally, 1)
    expect(ada.page.get_by_label("blurry")).to_be_checked()
    expect(ada.page.locator("#others")).to_contain_text("dark typed 12 in the old tab")

    ada.page.goto(f"/{tally}disagreements/")
    for number in (1, 19, 20):
        expect(ada.page.get_by_role("heading", name=f"Settle example {number}")).to_be_visible()
        ada.page.wait_for_load_state()
        ada.page.keyboard.press("1")
        ada.page.keyboard.press("Enter")
    expect(ada.page.get_by_text("There is nothing to settle")).to_be_visible()
    assert counts(ada, tally) == {"blurry": 20, "dark": 10}


def test_a_mark_that_fails_to_save_says_so_and_is_retried(visit):
    ada = visit("ada")
    tally, page = open_tally(ada, 5), ada.page
    with page.expect_response("**/cards/*"):
        show(page, tally, 1)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/mark/", lose_the_answer)
    mark(page, 1, "1", "2")
    mark(page, 2, "2")
    expect(page.get_by_role("alert")).to_contain_text("2 marks are not saved yet")
    page.unroute("**/mark/")
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert counts(ada, tally) == {"blurry": 1, "dark": 2}

    # A category added midway is ticked at once, and a second pass is offered.
    page.keyboard.press("c")
    page.keyboard.type("tilted 90")
    page.keyboard.press("Enter")
    expect(page.get_by_label("tilted 90")).to_be_checked()
    expect(page.locator("#saving")).to_have_text("Saved")
    ada.follow("Make a second pass")
    expect(page.get_by_role("heading", name="Second pass: example 1")).to_be_visible()
    page.wait_for_load_state()
    mark(page, 1, "3")
    mark(page, 2)
    expect(page.locator("#ranking")).to_contain_text("2 of 3")
    assert counts(ada, tally) == {"blurry": 1, "dark": 2, "tilted 90": 2}


def test_without_javascript_the_workbench_is_a_plain_form(visit):
    ada = visit("ada", java_script_enabled=False)
    show(ada.page, open_tally(ada, 2), 1)
    ada.page.get_by_label("dark").check()
    ada.press("Save and next")
    expect(ada.page.locator("#number")).to_have_text("2")
    ada.press("Save and next")
    expect(ada.page.locator("#answer")).to_contain_text("It holds 50% of the errors")


def test_a_tick_in_the_grid_saves_at_once_and_keeps_newer_marks(visit):
    ada = visit("ada")
    tally, page = open_tally(ada, 6), ada.page
    page.goto(f"/{tally}grid/")
    items = ada.api("GET", tally)["items"]
    for item in (items[0], items[4]):
        ada.api("PUT", f"{tally}marks/{item}/", data={"categories": ["dark"], "note": "newer"})

    def box(number, name):
        return page.get_by_role("group", name=f"Example {number}").get_by_label(name)

    box(4, "blurry").check()
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(box(1, "dark")).to_be_checked()
    assert (ada.api("GET", tally)["reviewed"], counts(ada, tally)) == (5, {"blurry": 1, "dark": 2})

    box(5, "blurry").check()
    expect(page.locator("#problems")).to_contain_text("Not saved: #5")
    assert counts(ada, tally) == {"blurry": 1, "dark": 2}
    page.route("**/mark/", lambda route: route.abort())
    box(2, "blurry").check()
    expect(page.locator("#problems")).to_contain_text("1 mark is not saved yet")
    ada.press("Save these 6")
    page.unroute("**/mark/")
    expect(page.locator("#ranking")).to_contain_text("3 of 6")
    assert counts(ada, tally) == {"blurry": 3, "dark": 1}
