"""The built-in lessons, as YAML files."""
