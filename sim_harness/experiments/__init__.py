"""One module or package an experiment. `fairhop --help` does not import these."""
