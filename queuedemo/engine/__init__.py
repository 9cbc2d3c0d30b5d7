"""The rules: what one move does to a state. Nothing here prints or picks a thread."""
