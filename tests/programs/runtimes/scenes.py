"""Usage: scenes.py SCENE. Each scene spends about half a second where its name says."""

import asyncio
import os
import subprocess
import sys
import threading
import time
import zlib


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        total = 0
        for i in range(2000):  # The hot lines are this one and the next.
            total += i * i % 7


def threads():
    def größe():
        spin(0.25)

    def squeeze():
        data = os.urandom(1 << 16)
        end = time.thread_time() + 0.25
        while time.thread_time() < end:
            zlib.compress(data)

    both = [
        threading.Thread(target=größe, name="a name of more than 15 bytes"),
        threading.Thread(target=squeeze, name="squeezer"),
    ]
    for thread in both:
        thread.start()
    for thread in both:
        thread.join()


def forks():
    def child():
        spin(0.25)
        os._exit(0)

    if os.fork() == 0:
        child()
    os.wait()
    spin(0.25)


def children():
    for _ in range(6):
        subprocess.run([sys.executable, __file__, "brief"], check=True)


def brief():
    spin(0.08)


def bursts():
    """Like an event loop, it sleeps again within microseconds."""
    data = os.urandom(30000)

    def work():
        zlib.crc32(data)

    def idle():
        time.sleep(0.00005)

    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        work()
        idle()


def subinterpreter():
    try:
        import _interpreters as interpreters
    except ImportError:
        import _xxsubinterpreters as interpreters
    other = interpreters.create()
    interpreters.run_string(other, "def inside(): sum(i * i for i in range(100000))")
    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        spin(0.005)
        interpreters.run_string(other, "inside()")
    interpreters.destroy(other)


def generators():
    def inner():
        spin(0.25)
        yield 1

    def outer():
        yield from inner()

    async def fetch():
        await asyncio.sleep(0)
        spin(0.25)

    async def serve():
        await fetch()

    sum(outer())
    asyncio.run(serve())


def constructor():
    class Model:
        def __init__(self):
            total = 0
            for i in range(200000):
                total += i * i % 7

    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        Model()


def recursion():
    def descend(depth):
        return descend(depth - 1) + 1 if depth else spin(0.5) or 0

    # Before 3.11, each call takes C stack too.
    threading.stack_size((256 if sys.version_info >= (3, 11) else 2048) * 1024)
    thread = threading.Thread(target=lambda: print(descend(900)))
    thread.start()
    thread.join()


def reused_addresses():
    """Code that is freed at once. Only `even` checksums, and only `odd` compresses."""
    data = os.urandom(1 << 13)
    end = time.thread_time() + 0.7
    while time.thread_time() < end:
        for name, call in ("even", "crc32(data * 90)"), ("odd_", "compress(data)"):
            scope = {"zlib": zlib, "data": data}
            exec(compile(f"def {name}(): zlib.{call}\n{name}()", "/made.py", "exec"), scope)
            scope.clear()


def waits():
    def slow_database():
        time.sleep(0.3)

    def brief_naps():
        for _ in range(500):
            time.sleep(0.0003)

    slow_database()
    brief_naps()


def forever():
    print("ready", flush=True)
    while True:
        spin(1)


globals()[sys.argv[1]]()
