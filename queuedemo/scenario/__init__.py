"""From a YAML file and the command line's overrides to a checked program."""
