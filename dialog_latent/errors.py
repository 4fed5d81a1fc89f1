"""The one exception that means "fix your input", as opposed to a bug."""


class UserError(ValueError):
    """Bad input or set-up. The message names the file, line and cause, in a line or two."""
