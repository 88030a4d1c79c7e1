"""Rewrites the generated pages. The experiments run only if their page is out of date."""

from pathlib import Path

from docs.generate import api, checks, commands, evidence, experiments, options

FOLDER = Path(__file__).parents[1] / "reference"
PAGES = {
    "api": api,
    "checks": checks,
    "commands": commands,
    "evidence": evidence,
    "options": options,
}
RESULTS = FOLDER / "experiments.md"

if __name__ == "__main__":
    for name, module in PAGES.items():
        (FOLDER / f"{name}.md").write_text(module.render(), encoding="utf-8")
    if not RESULTS.exists() or experiments.digest() not in RESULTS.read_text(encoding="utf-8"):
        RESULTS.write_text(experiments.render(), encoding="utf-8")
