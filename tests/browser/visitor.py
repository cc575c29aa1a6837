from tests.browser.axe import axe_source, violations
from tests.stack import wait_for


class Visitor:
    """One person's browser. It notes script errors, blocked content and server errors."""

    def __init__(self, context):
        self.page, self.faults = context.new_page(), []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_blocked)
        self.page.on("response", self._note_server_error)
        self.page.on("dialog", lambda dialog: dialog.accept())

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _note_server_error(self, response):
        if response.status >= 500:
            self.faults.append(f"{response.status} from {response.url}")

    def sign_in(self, email, password, token=None):
        self.email, self.token = email, token
        self.page.goto("/")
        self.page.get_by_label("Email").fill(email)
        self.page.get_by_label("Password").fill(password)
        self.press("Sign in")
        self.page.get_by_role("button", name="Sign out").wait_for()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def api(self, method, route, **options):
        """For setting a scene quickly. Takes Playwright's `data=` or `multipart=`."""
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = self.page.request.fetch(
            f"/api/v1/{route}", method=method, headers=headers, **options
        )
        assert reply.ok, reply.text()
        return reply.json()

    def make(self, route, **options):
        """Starts background work, and waits until it is done."""
        own = f"{route.split('/')[-2]}/{self.api('POST', route, **options)['id']}/"
        wait_for(lambda: self.api("GET", own)["status"] not in ("queued", "running"), every=0.1)
        made = self.api("GET", own)
        assert made["status"] == "done", made["error"]
        return made

    def trained_run(self, content, target, model="tree", name="table.csv"):
        project = self.api("POST", "projects/", data={"name": "Churn"})["id"]
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        dataset = self.make(f"projects/{project}/datasets/", multipart={"file": file})["id"]
        self.api("POST", f"projects/{project}/goals/", data={"target": target})
        split = self.make(f"datasets/{dataset}/splits/", data={})["id"]
        return self.make(f"splits/{split}/runs/", data={"model": model})

    def barriers(self):
        """What axe-core finds on the page as it stands. For states that no plain GET reaches."""
        self.page.wait_for_load_state()
        self.page.evaluate(axe_source())
        return violations(self.page)

    def broken_images(self):
        self.page.wait_for_function("() => [...document.images].every(image => image.complete)")
        return self.page.evaluate(
            "[...document.images].filter(i => !i.naturalWidth).map(i => i.src)"
        )
