"""Serves moto, with this directory's corrections, to the sandbox's front.

moto's own server closes the connection after each call, logs it and routes it through Flask, which costs more than
most calls do. This one hands each call straight to its service. It prints its port once every service is warm.
"""

import functools
import gc
import io
import json
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module

import moto.core.responses
from moto.core.base_backend import AccountSpecificBackend
from moto.core.responses import BaseResponse
from werkzeug.wrappers import Request

import ec2_rules
import events_rules
import iam_responses
import kms_rules
import sqs_rules

Answer = tuple[int, dict[str, str], str | bytes]

# The last three are imported on first use, to keep the start short.
SERVICES: dict[str, Callable[[], type[BaseResponse]]] = {
    "ec2": lambda: ec2_rules.Response,
    "events": lambda: events_rules.Response,
    "iam": lambda: iam_responses.Response,
    "kms": lambda: kms_rules.Response,
    "sqs": lambda: sqs_rules.Response,
    "autoscaling": lambda: import_module("autoscaling_rules").Response,
    "ssm": lambda: import_module("ssm_rules").Response,
    "sts": lambda: import_module("moto.sts.responses").TokenResponse,
}

# moto's state is not safe for threads, and a rule must see the state that its write will change.
one_at_a_time = threading.Lock()


def call_own(module: str, body: bytes) -> Answer:
    asked = json.loads(body)
    with one_at_a_time:
        operation = import_module(module).OPERATIONS[asked["Operation"]]
        return 200, {}, json.dumps(operation(asked["Account"], asked["Region"], asked["Input"]))


def call(service: str, headers: dict[str, str], body: bytes) -> Answer:
    if service in ("node_groups", "reach", "accounts", "clusters"):
        return call_own(service, body)
    environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()}
    request = Request(
        {
            **environ,
            "REQUEST_METHOD": "POST",
            "PATH_INFO": "/",
            "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
            "CONTENT_LENGTH": str(len(body)),
            "wsgi.input": io.BytesIO(body),
            "wsgi.url_scheme": "http",
        }
    )
    long_poll = environ.get("HTTP_X_AMZ_TARGET", "").endswith(".ReceiveMessage")
    with nullcontext() if long_poll else one_at_a_time:
        return SERVICES[service]().dispatch(request, f"http://{request.host}/", headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # send the headers and the body in one write

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, headers, content = call(self.path.lstrip("/"), dict(self.headers), body)
        except NotImplementedError as error:
            status, headers, content = 501, {"X-Sandbox-Failure": "true"}, str(error)
        except Exception as error:
            traceback.print_exc()
            status, headers, content = 500, {"X-Sandbox-Failure": "true"}, repr(error)
        data = content.encode() if isinstance(content, str) else content
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() != "content-length":
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def remember_constants() -> None:
    """Caches what moto works out again for every call, or for every account."""
    method_names = moto.core.responses.method_names_from_class
    moto.core.responses.method_names_from_class = functools.cache(lambda cls: frozenset(method_names(cls)))

    find_regions = AccountSpecificBackend._generate_regions
    regions: dict[str, list[str]] = {}

    def regions_of(backend: AccountSpecificBackend, service: str) -> list[str]:
        if service not in regions:
            regions[service] = find_regions(backend, service)
        return regions[service]

    AccountSpecificBackend._generate_regions = regions_of


def warm_up(account: str, region: str) -> None:
    common = {
        "Host": "127.0.0.1",
        "Authorization": f"AWS4-HMAC-SHA256 Credential=sandbox/20000101/{region}/any/aws4_request",
        "X-Moto-Account-Id": account,
    }
    for service, action in (("iam", "ListRoles"), ("ec2", "DescribeSubnets")):
        call(service, {**common, "Content-Type": "application/x-www-form-urlencoded"}, f"Action={action}".encode())
    for service, action in (("sqs", "ListQueues"), ("events", "ListRules"), ("kms", "ListKeys")):
        call(service, {**common, "Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"any.{action}"}, b"{}")


def main() -> None:
    warnings.simplefilter("ignore")
    remember_constants()
    warm_up(account=sys.argv[1], region=sys.argv[2])
    gc.freeze()  # the service models live for good, and are slow to scan
    with Server(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        sys.stdout = sys.stderr  # nothing reads the pipe from here on, and a full one would block
        server.serve_forever()


if __name__ == "__main__":
    main()
