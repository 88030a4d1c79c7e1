"""One renderer a format. Each is a `fairhop.renderers` plugin: `render(report) -> str`."""
