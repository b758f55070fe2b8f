import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.driver import Driver, Stub

import provisor as pv


def run(handler, **options):
    driver = Driver(type("Thing", (Stub,), {"create": handler}, **options))
    driver.attempt()
    return driver.error


def test_wait_until_backs_off_with_jitter_and_returns_the_result(monkeypatch):
    pauses, results = [], []
    monkeypatch.setattr(pv.Context, "sleep", lambda self, seconds: pauses.append(seconds))
    run(lambda self, ctx: results.append(ctx.wait_until(lambda: len(pauses) == 5 and "ready", delay=1, max_delay=4)))
    assert results == ["ready"]
    assert all(limit / 2 <= pause <= limit for pause, limit in zip(pauses, [1, 2, 4, 4, 4], strict=True))
    assert len(set(pauses)) == 5


def test_a_wait_has_its_own_timeout_and_the_operations():
    error = run(lambda self, ctx: ctx.wait_until(bool, "the disk", timeout=0.01))
    assert "Timed out after 0.01s waiting for the disk" in error
    error = run(lambda self, ctx: ctx.wait_until(bool), timeouts={"create": "10ms"})
    assert 'The create timed out after 0.01s: To allow longer, set timeouts { create = "..." }' in error


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize(
    ("on", "tries"), [(KeyError, 3), ((OSError, KeyError), 3), (OSError, 1), (lambda e: e.args[0] < 2, 2)]
)
def test_retry_repeats_only_what_it_is_told_to(asynchronous, on, tries):
    made = []

    def attempt():
        made.append(1)
        raise KeyError(len(made))

    def create(self, ctx):
        return (ctx.aio if asynchronous else ctx).retry(attempt, on, attempts=3, delay=0.001)

    assert f"KeyError: {tries}" in run(create)


def test_a_lock_excludes_threads_and_tasks_with_the_same_key_only():
    inside, most = [], []

    def blocking(self, ctx):
        with ctx.lock("a"), ctx.lock(threading.get_ident()):
            inside.append(1)
            ctx.sleep(0.005)
            most.append(len(inside))
            inside.pop()

    async def asynchronous(self, ctx):
        async with ctx.aio.lock("a"):
            inside.append(1)
            await ctx.aio.wait_until(lambda: asyncio.sleep(0.005, True))
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, [blocking, asynchronous] * 4)) == [""] * 8
    assert most == [1] * 8


def test_a_blocking_wait_in_an_async_handler_names_the_right_one():
    async def create(self, ctx):
        ctx.sleep(1)

    assert "Use ctx.aio.sleep()" in run(create)


def test_an_interrupt_gets_past_except_exception():
    def create(self, ctx):
        driver.session.interrupt()
        ctx.retry(lambda: ctx.sleep(60), on=Exception)

    driver = Driver(type("Thing", (Stub,), {"create": create}))
    driver.attempt()
    assert "Thing.create was interrupted" in driver.error


@pytest.mark.parametrize(("interrupt", "expected"), [(True, "was interrupted"), (False, "timed out after 0.05s")])
def test_on_cancel_ends_a_blocking_call(interrupt, expected):
    def create(self, ctx):
        aborted = threading.Event()
        with ctx.on_cancel(aborted.set):
            if interrupt:
                driver.session.interrupt()
            if aborted.wait(20):
                raise ConnectionAbortedError

    driver = Driver(type("Thing", (Stub,), {"create": create}, timeouts={"create": "1m" if interrupt else "50ms"}))
    driver.attempt()
    assert expected in driver.error
