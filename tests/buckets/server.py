"""The object stores of the tests: moto, on a port of 127.0.0.1 that it prints.

No emulator has the multipart uploads of Cloud Storage's XML API. That API is S3's under other
header names, so a bucket whose name starts with `gs-` is served by moto through a translation.
The services that give credentials are here too. It ends when its standard input does.
"""

import base64
import io
import itertools
import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

from moto.core import DEFAULT_ACCOUNT_ID
from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends
from werkzeug import Request, Response
from werkzeug.serving import make_server

S3, STS = create_backend_app("s3"), create_backend_app("sts")
BUCKETS = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
# A conditional write must be one step.
ALONE = threading.Lock()
GENERATIONS = itertools.count(1)
SIGNED = "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/s3/aws4_request, Signature=0"


def refusal(status: int, code: str) -> Response:
    return Response(f"<Error><Code>{code}</Code><Message>No.</Message></Error>", status)


def inspect(request: Request, name: str) -> Response:
    """Tells what a bucket holds, or empties it."""
    bucket = BUCKETS.get_bucket(name)
    if request.method == "DELETE":
        for key in list(bucket.keys):
            BUCKETS.delete_object(name, key)
    if request.method in ("DELETE", "PATCH"):
        for upload in list(bucket.multiparts):
            BUCKETS.abort_multipart_upload(name, upload)
    objects = {key: base64.b64encode(bucket.keys[key].value).decode() for key in bucket.keys}
    uploads = [upload.key_name for upload in bucket.multiparts.values()]
    return Response(json.dumps({"objects": objects, "uploads": uploads}))


def metadata(path: str) -> Response:
    """Answers as an instance of EC2 or of Compute Engine."""
    if path.endswith("/service-accounts/default/token"):
        return Response(json.dumps({"access_token": "of-the-instance", "expires_in": 3600}))
    if path.endswith("/security-credentials/loader"):
        keys = {"AccessKeyId": "INSTANCE", "SecretAccessKey": "s", "Token": "t"}
        return Response(
            json.dumps({"Code": "Success", "Expiration": "2999-01-01T00:00:00Z"} | keys)
        )
    return Response("loader")


def generation(name: str, key: str) -> int:
    found = BUCKETS.buckets[name].keys.get(key) if name in BUCKETS.buckets else None
    return 0 if found is None else int(vars(found).setdefault("generation", next(GENERATIONS)))


def cloud_storage(request: Request, name: str, key: str) -> Response:
    if not request.headers.get("Authorization", "").startswith("Bearer "):
        return refusal(401, "AuthenticationRequired")
    wanted = request.headers.get("x-goog-if-generation-match")
    if wanted is not None and int(wanted) != generation(name, key):
        return refusal(412, "PreconditionFailed")
    if "uploadId" in request.args and "If-None-Match" in request.headers:
        return refusal(400, "NotImplemented")
    environ = {
        name.replace("X_GOOG_META", "X_AMZ_META"): it for name, it in request.environ.items()
    }
    # The client escapes more than S3's do, and moto reads the address as it was sent.
    address = f"{quote(request.path)}?{request.query_string.decode()}"
    environ |= {"RAW_URI": address, "REQUEST_URI": address}
    response = Response.from_app(S3, environ | {"HTTP_AUTHORIZATION": SIGNED}, buffered=True)
    for header, value in list(response.headers):
        if header.lower().startswith("x-amz-"):
            del response.headers[header]
            response.headers["x-goog-" + header[6:]] = value
    response.headers["x-goog-generation"] = str(generation(name, key))
    return response


def route(request: Request) -> Response:
    name, _, key = request.path[1:].partition("/")
    if name == "_inspect":
        return inspect(request, key)
    if name == "_sts":
        return Response.from_app(STS, request.environ | {"PATH_INFO": "/"}, buffered=True)
    if name in ("latest", "computeMetadata"):
        return metadata(request.path)
    upload = request.args.get("uploadId")
    if upload is not None and upload not in BUCKETS.get_bucket(name).multiparts:
        # Here moto fails with a 500 for some requests, and the stores with this.
        return refusal(404, "NoSuchUpload")
    if name.startswith("gs-") and "X-Set-Up" not in request.headers:
        return cloud_storage(request, name, key)
    return Response.from_app(S3, request.environ, buffered=True)


def application(environ: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
    # A request that is cut short has no effect, and one that is held keeps no other waiting.
    body = Request(environ).get_data()
    with ALONE:
        response = route(Request(environ | {"wsgi.input": io.BytesIO(body)}))
    yield from response(environ, start)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    os._exit(0)
