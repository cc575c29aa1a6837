"""A table whose wrong labels are known, and people who label it."""

import numpy as np
import pandas as pd

from tests.scenes import post


def stones(rows=500):
    """`kind` follows from `weight`, except that every twelfth heavy stone is called light."""
    rng = np.random.default_rng(0)
    weight = (rng.choice([2, 8], rows) + rng.uniform(-1, 1, rows)).round(3)
    kind = np.where((weight > 5) & (np.arange(rows) % 12 > 0), "heavy", "light")
    code = [f"S-{at:05}" for at in range(rows)]
    return pd.DataFrame({"id": code, "weight": weight, "shine": rng.random(rows), "kind": kind})


def true_kind(example):
    weight = next(it["text"] for it in example["values"] if it["column"] == "weight")
    return "heavy" if float(weight) > 5 else "light"


class Sitting:
    """A review or a study, through the API."""

    def __init__(self, person, run, kind, size):
        self.person = person
        self.id = post(person, f"runs/{run.pk}/labellings/", {"kind": kind, "size": size})["id"]
        self.route, self.page = f"labellings/{self.id}/", f"/labellings/{self.id}/"
        self.questions = person.api.get(f"/api/v1/{self.route}examples/").json()["results"]

    def put(self, person, number, label, **more):
        return person.api.put(f"/api/v1/{self.route}answers/{number}/", {"label": label, **more})

    def answer(self, person, questions=None, say=true_kind):
        for question in self.questions if questions is None else questions:
            reply = self.put(person, question["number"], say(question["example"]))
            assert reply.status_code == 200, reply.content

    def result(self):
        return self.person.api.get(f"/api/v1/{self.route}").json()

    def accept_all(self):
        numbers = [it["number"] for it in self.result()["review"]["proposed"]]
        return post(self.person, f"{self.route}fixes/", {"examples": numbers})
