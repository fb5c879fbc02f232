# pre-commit builds the wheel of pyproject.toml once, so the machine needs Rust and a C compiler.
- id: scenelens-check
  name: scenelens check
  description: Report what would crash or silently misbehave in SimVX scenes
  language: python
  entry: scenelens check
  # The whole project, since a changed prefab or a deleted asset breaks scenes that are not in the commit.
  pass_filenames: false
  always_run: true

- id: scenelens-format
  name: scenelens format
  description: Lay out the statements that build SimVX scenes
  language: python
  entry: scenelens format
  types: [python]
  # A file that is named would be formatted even if the settings exclude it.
  pass_filenames: false
