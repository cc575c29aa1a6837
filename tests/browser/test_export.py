import zipfile

from tests.examples import as_csv, customers


def test_a_run_is_downloaded_as_a_folder_for_docker(visit):
    ada = visit("ada")
    ada.page.goto(f"/runs/{ada.trained_run(as_csv(customers()), 'left')['id']}/")
    with ada.page.expect_download() as started:
        ada.page.get_by_role("link", name="Export for Docker").click()
    folder = started.value.suggested_filename.removesuffix(".zip")
    assert f"{folder}/Dockerfile" in zipfile.ZipFile(started.value.path()).namelist()
