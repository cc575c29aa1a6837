import re


def words_in(name: str) -> set[str]:
    """“PatientID”, “patient_id” and “patient #” all hold “patient”."""
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
