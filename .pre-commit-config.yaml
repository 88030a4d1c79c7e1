# The linters are those of `make lint`, so their versions are pinned in one place.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy, import-linter and shellcheck
        entry: make --silent lint
        language: system
        pass_filenames: false
        types_or: [python, shell, toml]
