"""Trust in hosts: the history that it rests on, the scores, and plans for replicas."""

from fairhop.trust.scores import TRIALS, HostTrust, SiteTrust, measure, model_of

__all__ = ["TRIALS", "HostTrust", "SiteTrust", "measure", "model_of"]
