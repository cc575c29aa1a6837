class Refused(Exception):
    """Something the user can put right. The message is shown to them as it is.

    `field` names the option, form field or API field at fault, when there is one.
    """

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
