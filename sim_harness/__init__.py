"""The offline harness: experiments that run the shipped code, and the demo."""
