"""The commands: options in, text and exit status out."""
