"""gRPC over one connection. This is the only module that knows the HTTP/2 library.

One thread reads. It answers cheap calls itself, and all the answers to one read leave in one write.
Anything that may block goes to a worker, which writes its own answer.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import ngh2

from provisor.plugin.channel import Channel
from provisor.plugin.workers import Workers

MAX_MESSAGE_BYTES = 256 << 20
Send = Callable[[bytes], bool]
Job = Callable[[Send], bytes | None]

_PREFIX = 5
_WINDOW = 1 << 30
_BACKLOG = 1 << 20
_INVALID_ARGUMENT, _RESOURCE_EXHAUSTED, _UNIMPLEMENTED, _INTERNAL = 3, 8, 12, 13
_HEADERS = [(b":status", b"200"), (b"content-type", b"application/grpc")]
_OK = [(b"grpc-status", b"0")]
_SHUTDOWN = b"/plugin.GRPCController/Shutdown"
_STDIO = b"/plugin.GRPCStdio/StreamStdio"
_BROKER = b"/plugin.GRPCBroker/StartStream"


class Service(Protocol):
    def handle(self, method: bytes, payload: memoryview) -> bytes | Job | None:
        """The answer, the work that will give it, or None for an unknown method."""

    def interrupt(self) -> None: ...

    def abandoned(self) -> list[Job]:
        """What is left to do once the peer has gone."""


class Connection:
    def __init__(self, channel: Channel, service: Service, workers: Workers, shutdown: Callable[[], None]) -> None:
        self._channel, self.service, self._workers, self._shutdown = channel, service, workers, shutdown
        self._http = ngh2.Connection(ngh2.Role.SERVER)
        self._lock = threading.Lock()
        self._drained = threading.Condition(self._lock)
        self._waiting = 0
        self._requests: dict[int, tuple[bytes, bytearray]] = {}
        self._answering: dict[int, bool] = {}
        """For each stream that awaits its answer, whether its headers have gone."""
        self.is_core = False
        """Core holds a stream open for as long as it lives, so its connection never closes for idleness."""

    def serve(self) -> None:
        """Returns when the peer has gone, or has broken the protocol."""
        http = self._http
        http.initiate_connection({ngh2.Setting.INITIAL_WINDOW_SIZE: _WINDOW, ngh2.Setting.MAX_FRAME_SIZE: 1 << 20})
        http.set_local_window_size(_WINDOW)
        with suppress(OSError, ngh2.NGH2Error):
            self._receive(b"")
            while http.want_read:
                self._receive(self._channel.receive())
        with self._lock:
            self._answering.clear()
            self._drained.notify_all()

    def _receive(self, data: memoryview | bytes) -> None:
        jobs: list[tuple[int, Job]] = []
        with self._lock:
            self._http.receive_data(self._channel.decrypt(data))
            for event in self._http.events():
                if type(event) is ngh2.DataReceived:
                    self._data(event.stream_id, event.data, event.end_stream, jobs)
                elif type(event) is ngh2.RequestReceived:
                    self._request(event.stream_id, dict(event.headers).get(b":path", b""))
                    if event.end_stream:
                        self._data(event.stream_id, b"", True, jobs)
                elif type(event) is ngh2.StreamClosed:
                    self._requests.pop(event.stream_id, None)
                    self._answering.pop(event.stream_id, None)
            self._flush()
            if self._waiting:
                self._drained.notify_all()
        for stream, job in jobs:
            self._workers.run(self._work, stream, job)

    def _request(self, stream: int, method: bytes) -> None:
        if method == _STDIO:
            self.is_core = True
            return
        self._answering[stream] = False
        if method == _BROKER:
            self._fail(stream, _UNIMPLEMENTED, "unknown method")
        else:
            self._requests[stream] = (method, bytearray())

    def _data(self, stream: int, data: bytes, ended: bool, jobs: list[tuple[int, Job]]) -> None:
        if stream not in self._requests:
            return
        method, earlier = self._requests[stream]
        body: bytes | bytearray = data
        if earlier or not ended:
            earlier += data
            body = earlier
        length = int.from_bytes(body[1:_PREFIX])
        if length > MAX_MESSAGE_BYTES:
            reason = f"the request takes {length >> 20} MiB, and the limit is {MAX_MESSAGE_BYTES >> 20} MiB"
            self._fail(stream, _RESOURCE_EXHAUSTED, reason)
        elif len(body) > length + _PREFIX or (ended and (len(body) != length + _PREFIX or body[0])):
            self._fail(stream, _INVALID_ARGUMENT, "expected one uncompressed message")
        elif ended:
            del self._requests[stream]
            self._dispatch(stream, method, memoryview(body)[_PREFIX:], jobs)

    def _dispatch(self, stream: int, method: bytes, payload: memoryview, jobs: list[tuple[int, Job]]) -> None:
        if method == _SHUTDOWN:
            self._finish(stream, b"")
            self._flush()
            self._shutdown()
            return
        try:
            answer = self.service.handle(method, payload)
        except Exception as error:
            self._fail(stream, _INVALID_ARGUMENT, type(error).__name__)
            return
        if answer is None:
            self._fail(stream, _UNIMPLEMENTED, "unknown method")
        elif isinstance(answer, bytes):
            self._finish(stream, answer)
        else:
            jobs.append((stream, answer))

    def _work(self, stream: int, job: Job) -> None:
        failure = answer = None
        try:
            answer = job(lambda message: self._stream(stream, message))
        except BaseException as error:
            failure = type(error).__name__  # Its text has not been searched for secrets.
        with self._lock:
            try:
                if failure is None:
                    self._finish(stream, answer)
                else:
                    self._fail(stream, _INTERNAL, failure)
                self._flush()
            except (OSError, ngh2.NGH2Error):
                pass  # The reader sees the same, and closes the connection.

    def _stream(self, stream: int, message: bytes) -> bool:
        with self._lock, suppress(OSError, ngh2.NGH2Error):
            self._waiting += 1
            while stream in self._answering and self._http.queued_body_size(stream) > _BACKLOG:
                self._drained.wait()
            self._waiting -= 1
            if stream in self._answering:
                self._write(stream, message)
                self._flush()
                return True
        return False

    def _write(self, stream: int, message: bytes | None) -> None:
        if not self._answering[stream]:
            self._answering[stream] = True
            self._http.send_response(stream, _HEADERS)
        if message is not None:
            self._http.send_data(stream, len(message).to_bytes(_PREFIX))
            self._http.send_data(stream, message)

    def _finish(self, stream: int, message: bytes | None, trailers: list[tuple[bytes, bytes]] = _OK) -> None:
        if stream in self._answering:
            try:
                self._write(stream, message)
                self._http.send_trailers(stream, trailers)
            except (ngh2.StreamUnavailableError, ngh2.StreamProtocolError):
                pass  # The peer has reset the stream, and the event for that is still to come.
            del self._answering[stream]

    def _fail(self, stream: int, status: int, reason: str) -> None:
        self._requests.pop(stream, None)
        self._finish(stream, None, [(b"grpc-status", b"%d" % status), (b"grpc-message", reason.encode())])

    def _flush(self) -> None:
        while data := self._http.data_to_send(_BACKLOG):
            self._channel.send(data)
            if len(data) < _BACKLOG:
                return
