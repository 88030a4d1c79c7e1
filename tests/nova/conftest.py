import nova.tests.functional  # noqa: F401 - first, because it patches the interpreter
