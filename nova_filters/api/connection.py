"""Connects to a real cloud through keystoneauth, with clouds.yaml or the OS_* variables."""

import contextlib
import os
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import openstack.config
import requests
import yaml
from keystoneauth1 import adapter, exceptions
from openstack.config.cloud_region import CloudRegion
from openstack.config.loader import CONFIG_FILES
from openstack.exceptions import ConfigException

import fairhop
from fairhop.conf.settings import Settings
from fairhop.errors import FairhopError, Outage
from fairhop.formats.words import did_you_mean
from fairhop.http import calls
from fairhop.http.clock import PlatformClock
from fairhop.http.deadline import apply_total_timeout
from nova_filters.api.client import (
    COMPUTE,
    FIELDS,
    IDENTITY,
    IMAGE,
    MICROVERSION,
    NETWORK,
    PLACEMENT,
    VOLUME,
    ApiError,
    NotInCatalog,
    Response,
    checked,
)

# Xena has these. From compute 2.88 on, listing hypervisors sends an RPC call to each one.
_VERSIONS: dict[str, dict[str, Any]] = {
    COMPUTE: {"default_microversion": "2.84"},
    PLACEMENT: {"default_microversion": "1.38"},
    IDENTITY: {"version": "3"},
    IMAGE: {},
    NETWORK: {},
    VOLUME: {"default_microversion": "3.56"},
}
_SERVER_LIST, _GROUP_LIST = "/servers/detail", "/os-server-groups"
_CANDIDATES = "/allocation_candidates"
# Xena has this too. It gives the reader role each server's hostname.
_SERVERS_VERSION = "2.90"
_READER_ROLE = "fairhop-reader"
_CONNECT_SECONDS = 10
_RETRIES = 2
_BACKOFF_SECONDS = 10  # Skip an unreachable service this long: there may be 20,000 calls.


class Connection:
    """An authenticated, rate-limited Transport. It refuses to write unless it is `writable`."""

    def __init__(
        self,
        cloud: str | None,
        settings: Settings,
        *,
        region: str | None = None,
        writable: bool = False,
    ) -> None:
        config = _load_config(cloud, region)
        self.name = cloud or urlsplit(config.auth.get("auth_url", "")).hostname or "openstack"
        self.from_variables = cloud is None
        self.region = config.get_region_name() or ""
        self._writable = writable
        self._session = _sign_in(config, self.name, settings["api_timeout"].total_seconds())
        self.identity, self.user = _identify(self._session, config)
        access = self._session.auth.get_access(self._session)
        roles, self.project = access.role_names or (), access.project_id or ""
        self.is_reader = _READER_ROLE in roles and "admin" not in roles
        self._clock = PlatformClock([self._nova_time, self._placement_time, self._keystone_time])
        self._unreachable: dict[str, tuple[float, str]] = {}
        self._project_only: bool | None = None
        self._adapters = {
            service: adapter.Adapter(
                self._session,
                service_type=service,
                interface=config.get_interface(service),
                region_name=config.get_region_name(service),
                endpoint_override=config.get_endpoint(service),
                rate_limit=settings["api_rate_limit"],
                retriable_status_codes=[429, 502, 503, 504],
                raise_exc=False,
                user_agent=f"fairhop/{fairhop.__version__}",  # The middleware ignores our reads.
                **version,
            )
            for service, version in _VERSIONS.items()
        }

    @property
    def clock_skew(self) -> timedelta | None:
        """Return the least by which the cloud's clock is ahead of ours, or None if unknown."""
        return self._clock.skew()

    def send(
        self, method: str, service: str, path: str, query: Mapping[str, str], body: Any = None
    ) -> Response:
        """Make one call. Raise ApiError if no response came, or if it may hide records."""
        if method != "GET" and not self._writable:
            raise PermissionError(f"{method} {path} on a read-only connection")
        response = self._request(method, service, path, query, body)
        of_one_server = path.startswith("/servers/") and path != _SERVER_LIST
        if response.status_code == 404 and of_one_server and self._sees_only_own_project():
            raise ApiError(service, "hides other projects' servers from these credentials", 403)
        # Nova ignores all_projects for such credentials, and lists their own groups.
        if path == _GROUP_LIST and response.ok and self._sees_only_own_project():
            raise ApiError(service, "hides other projects' groups from these credentials", 403)
        request_id = response.headers.get("X-OpenStack-Request-Id")
        return Response(response.status_code, response.content, request_id)

    def _request(
        self, method: str, service: str, path: str, query: Mapping[str, str], body: Any = None
    ) -> requests.Response:
        until, problem = self._unreachable.get(service, (0, ""))
        sent = time.monotonic()
        if sent < until:
            raise ApiError(service, problem)
        # A write may have happened all the same, and the candidates are costly and optional.
        retries = _RETRIES if method == "GET" and path != _CANDIDATES else 0
        params: dict[str, Any] = {k: v.split(",") if k == FIELDS else v for k, v in query.items()}
        version = params.pop(MICROVERSION, path.startswith("/servers") and _SERVERS_VERSION)
        try:
            response: requests.Response = self._adapters[service].request(
                path,
                method,
                params=params,
                **({"microversion": version} if version else {}),
                json=body,
                headers={"Accept": "application/json"},  # Or Glance's errors are HTML.
                connect_retries=retries,
                status_code_retries=retries,
                redirect=False,  # keystoneauth would send the token along to any host.
            )
        except exceptions.EndpointNotFound as error:
            raise NotInCatalog(service, f"is not in the catalog ({error})") from error
        except exceptions.ClientException as error:
            problem = f"could not be reached ({_cause(error)})"
            if retries:  # One lost message is no outage.
                self._unreachable[service] = (time.monotonic() + _BACKOFF_SECONDS, problem)
            raise ApiError(service, problem) from error
        if service == COMPUTE and (moment := calls.parse_date(response.headers.get("Date"))):
            self._clock.record(moment, sent)
        return response

    def _sees_only_own_project(self) -> bool:
        """Return whether Nova hides other projects' servers from these credentials.

        Whatever the policy allows, Nova answers 404 for another project's server unless
        `context_is_admin` holds. A list by status DELETED needs the same rule, so it is the probe.
        """
        if self._project_only is None:
            answer = self.send("GET", COMPUTE, _SERVER_LIST, {"status": "DELETED", "limit": "1"})
            if answer.status != 403:
                checked(COMPUTE, answer)
            self._project_only = answer.status == 403
        return self._project_only

    def _nova_time(self) -> datetime | None:
        """Return the Date header of a response from Nova.

        A proxy such as Apache adds one. Nova does not, nor does uWSGI on its own socket.
        """
        return self._header_time("Date", COMPUTE, "/os-services", binary="nova-conductor")

    def _placement_time(self) -> datetime | None:
        """Return the Last-Modified header of Placement's usages, which is always the present."""
        with contextlib.suppress(exceptions.ClientException):
            project = self._session.get_project_id() or "none"
            return self._header_time("Last-Modified", PLACEMENT, "/usages", project_id=project)
        return None

    def _keystone_time(self) -> datetime | None:
        """Return the issue time of a new token. This is the last resort, as it costs a token."""
        with contextlib.suppress(exceptions.ClientException, KeyError):
            issued: datetime = self._session.auth.get_auth_ref(self._session).issued
            return issued
        return None

    def _header_time(self, header: str, service: str, path: str, **query: str) -> datetime | None:
        with contextlib.suppress(ApiError):
            response = self._request("GET", service, path, query)
            # An error page may come from another machine, or be a file with a date of its own.
            if response.status_code == 200:
                return calls.parse_date(response.headers.get(header))
        return None


def _load_config(cloud: str | None, region: str | None) -> CloudRegion:
    try:
        _check_clouds_file()
        loader = openstack.config.OpenStackConfig()
        names = [name for name in loader.get_cloud_names() if name != "defaults"]
        if cloud is None and not os.environ.get("OS_AUTH_URL"):
            raise FairhopError("OS_AUTH_URL is not set; source an openrc file, or use --os-cloud")
        if cloud is not None and cloud not in names:
            where = loader.config_filename or "any clouds.yaml; set OS_CLIENT_CONFIG_FILE to one"
            raise FairhopError(f"no cloud {cloud!r} in {where}{did_you_mean(cloud, names)}")
        return loader.get_one(cloud or "envvars", region_name=region)
    except yaml.MarkedYAMLError as error:  # Its own text quotes the line, perhaps a password.
        mark = error.problem_mark
        where = f"{mark.name}, line {mark.line + 1}" if mark else "clouds.yaml"
        raise FairhopError(f"{where}: not valid YAML: {error.problem}") from None
    except (
        ConfigException,
        exceptions.ClientException,
        OSError,
        TypeError,
        yaml.YAMLError,
    ) as error:
        raise FairhopError(f"cannot use the cloud's settings: {error}") from error


def _check_clouds_file() -> None:
    """Raise if clouds.yaml is missing or broken.

    The SDK silently skips such a file, and may go on to one that describes another cloud.
    """
    named = os.environ.get("OS_CLIENT_CONFIG_FILE")
    if file := named or next(filter(os.path.exists, CONFIG_FILES), None):
        with Path(file).open("rb") as stream:
            yaml.safe_load(stream)


def _sign_in(config: CloudRegion, name: str, timeout: float) -> Any:
    url = config.auth.get("auth_url", "its auth_url")
    try:
        session: Any = config.get_session()
        session.timeout = (_CONNECT_SECONDS, max(timeout, 1))
        apply_total_timeout(session.session)
        session.get_token()
    except exceptions.Unauthorized as error:
        raise FairhopError(
            f"Keystone at {url} refused the credentials of cloud {name!r}: "
            "check the user, password, project and domains"
        ) from error
    except (exceptions.ClientException, ConfigException, OSError) as error:
        kind = Outage if _is_transient(error) else FairhopError
        raise kind(f"cannot sign in to Keystone at {url}: {_cause(error)}") from error
    return session


def _is_transient(error: Exception) -> bool:
    """Return whether Keystone or its proxy is at fault, rather than our settings."""
    if isinstance(error, exceptions.HttpError):
        return error.http_status in (404, 408, 429) or error.http_status >= 500
    return isinstance(error, exceptions.ConnectionError | exceptions.DiscoveryFailure)


def _identify(session: Any, config: CloudRegion) -> tuple[str, str]:
    """Return an identity of the region that does not depend on its URL, and our user's id."""
    access = session.auth.get_access(session)
    try:
        nova = access.service_catalog.endpoint_data_for(
            service_type=COMPUTE,
            interface=config.get_interface(COMPUTE) or "public",
            region_name=config.get_region_name(COMPUTE) or None,
        )
    except (exceptions.EndpointNotFound, exceptions.EmptyCatalog):
        return str(config.get_endpoint(COMPUTE)), access.user_id
    return f"{nova.service_id or nova.catalog_url}/{nova.region_name}", access.user_id


def _cause(error: BaseException) -> str:
    cause = calls.cause(error)
    if cause.startswith("Could not find versioned identity endpoints"):
        return "what answers there is not an identity service"
    return cause
