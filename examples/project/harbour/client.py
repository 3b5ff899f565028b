"""Fetching pages from the service."""

RETRIED = (500,)


class ServiceError(Exception):
    pass


def fetch_page(send, path, attempts=3):
    """`send` takes a path and returns the status and the body."""
    for _ in range(attempts):
        status, body = send(path)
        if status == 200:
            return body
        if status not in RETRIED:
            break
    raise ServiceError(f"{path}: HTTP {status}")
