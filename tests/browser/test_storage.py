from playwright.sync_api import expect

from tests.examples import as_csv, customers


def test_a_team_frees_a_dataset_by_deleting_its_run_first(visit):
    ada = visit("ada")
    page = ada.page
    run = ada.trained_run(as_csv(customers()), "left")
    page.goto(f"/projects/{run['project']}/data/")
    ada.follow("Storage")
    expect(page.get_by_text("of the 5 GB")).to_be_visible()

    ada.press("Delete table.csv")
    expect(page.get_by_text("because runs were made on it")).to_be_visible()
    ada.press("Delete Run 1")
    expect(page.get_by_text("“Run 1” is deleted")).to_be_visible()
    ada.press("Delete table.csv")
    expect(page.get_by_text("Nothing is stored yet")).to_be_visible()
