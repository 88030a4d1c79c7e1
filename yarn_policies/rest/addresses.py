"""Which daemons may be called. Any call shows our credentials to whoever answers."""

import fnmatch
import ipaddress
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from fairhop.errors import UsageError
from fairhop.words import quoted

__all__ = ["AllowedHosts", "daemon_url", "manager_urls"]

_DEFAULT_PORT = 8088
_HOST = r"[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\]"
_NUMBERS = re.compile(r"\d[\d.*?\[\]-]*")
_PAGE = re.compile(r"(/ws/v1.*|/cluster(/.*)?|/(ui2|jobhistory)(/.*)?|/+)$")


def manager_urls(text: str) -> list[str]:
    """Read `URL[,URL]`. A bare host, and an address copied from a browser, will do."""
    urls = [daemon_url(word, "--yarn", _DEFAULT_PORT) for word in re.split(r"[,\s]+", text) if word]
    if not urls:
        raise UsageError("--yarn needs a URL, such as http://rm1:8088")
    return list(dict.fromkeys(urls))


def daemon_url(word: str, flag: str, default_port: int) -> str:
    if "@" in word:  # Not quoted, as it may hold a password.
        raise UsageError(f"a {flag} URL takes no user or password; see --yarn-user")
    is_bare = "://" not in word
    try:
        parts = urlsplit(f"http://{word}" if is_bare else word)
        port = f":{default_port}" if parts.port is None and is_bare else ""
        if parts.scheme in ("http", "https") and re.fullmatch(rf"({_HOST})(:\d+)?", parts.netloc):
            return f"{parts.scheme}://{parts.netloc.lower()}{port}{_PAGE.sub('', parts.path)}"
    except ValueError:
        pass
    raise UsageError(f"{quoted(word)} is not a URL such as http://host:{default_port}")


class AllowedHosts:
    """Host names, patterns and subnets. A `*` stays within one label, unless it stands alone."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._subnets: list[ipaddress.IPv4Network | ipaddress.IPv6Network] = []
        self._patterns: list[list[str]] = []
        for entry in filter(None, (entry.strip().lower() for entry in entries)):
            try:
                self._subnets.append(ipaddress.ip_network(entry, strict=False))
            except ValueError:
                if not re.fullmatch(r"[a-z0-9_.*?\[\]-]+", entry):
                    raise UsageError(
                        f"{quoted(entry)} is not a host, a pattern such as *.example.com, "
                        "or a subnet such as 10.1.0.0/16"
                    ) from None
                self._patterns.append(entry.split("."))

    def __bool__(self) -> bool:
        return bool(self._subnets or self._patterns)

    def __contains__(self, address: str) -> bool:
        """`address` is HOST:PORT, as a NodeManager gave it to the ResourceManager."""
        match = re.fullmatch(rf"({_HOST}):\d{{1,5}}", address.lower())
        if not match:
            return False
        host = match[1].strip("[]")
        try:
            number = ipaddress.ip_address(host)
            if any(number in subnet for subnet in self._subnets):
                return True
            patterns = self._patterns
        except ValueError:
            # 10.1.*.* means addresses, and not 10.1.example.com.
            patterns = [p for p in self._patterns if not _NUMBERS.fullmatch(".".join(p))]
        labels = host.split(".")
        return any(
            pattern == ["*"]
            or (len(pattern) == len(labels) and all(map(fnmatch.fnmatchcase, labels, pattern)))
            for pattern in patterns
        )
