"""The API client that the manual's samples use."""

from uuid import uuid4

OBJECTS = {}


class NotFound(Exception):
    pass


class Client:
    def __init__(self, url, token):
        assert url and token

    def post(self, kind, **fields):
        id = uuid4().hex
        OBJECTS[id] = {"id": id, "kind": kind, "status": "ready"}
        return self.patch(id, **fields)

    def get(self, id):
        if id not in OBJECTS:
            raise NotFound(id)
        return dict(OBJECTS[id])

    def list(self, kind):
        return [found for found in OBJECTS.values() if found["kind"] == kind]

    def patch(self, id, **fields):
        OBJECTS[id] = self.get(id) | fields | {"etag": uuid4().hex}
        return self.get(id)

    def delete(self, id):
        OBJECTS.pop(id, None)
