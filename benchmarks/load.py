"""The latency of well-behaved clients, alone and beside a client that misbehaves. Prints a Markdown table."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import stalltree
from serving import Server, Stalled, resident_megabytes
from stalltree.v1 import DiagnoseRequest

EXAMPLE = Path(__file__).parent.parent / "examples" / "transpose.csv"
STREAM, UNARY = (f"/stalltree.v1.DiagnosisService/{name}" for name in ("DiagnoseStream", "Diagnose"))
CLIENTS, PAUSE_SECONDS, SETTLING_SECONDS = 4, 0.05, 3


def nothing(_):
    return []


def idle_on_one_connection(stalled):
    channel = stalled.connect()
    return [stalled.call(channel, STREAM) for _ in range(128)]


def idle_on_many_connections(stalled):
    return [stalled.call(stalled.connect(), STREAM) for _ in range(1000)]


def flood(stalled):
    heavy = DiagnoseRequest(subjects=[*stalltree.read(EXAMPLE).subjects] * 100).SerializeToString()
    call = stalled.connect().unary_unary(UNARY)
    return [call.future(heavy) for _ in range(128)]


NEIGHBOURS = {
    "Nothing": nothing,
    "128 idle streams on one connection": idle_on_one_connection,
    "1,000 idle streams, each on its own": idle_on_many_connections,
    "128 calls of 100 kernels at once": flood,
}


def misbehave(how, address, pipe):
    with Stalled(address) as stalled:
        calls = how(stalled)
        time.sleep(SETTLING_SECONDS)
        pipe.send("ready")
        pipe.recv()
        pipe.send(sum(not call.done() for call in calls))


@contextmanager
def neighbour(how, address, still_open):
    """Misbehaves in a process of its own, so that its threads do not slow the clients' own."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=misbehave, args=(how, address, theirs), daemon=True)
    process.start()
    theirs.close()
    ours.recv()
    yield
    ours.send("stop")
    still_open.append(ours.recv())
    process.join()


def milliseconds(address, request, wanted, calls):
    """Returns the time of each call, and None for one that failed or was wrong."""
    times = []
    with stalltree.Client(address, timeout=30) as client:
        for _ in range(calls):
            started = time.perf_counter()
            try:
                is_right = client.diagnose(request) == wanted
            except stalltree.StalltreeError:
                is_right = False
            times.append((time.perf_counter() - started) * 1e3 if is_right else None)
            time.sleep(PAUSE_SECONDS)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100, help="for each client and round")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    work = stalltree.read(EXAMPLE), stalltree.analyze(EXAMPLE), arguments.calls
    times, still_open, memory = ({name: [] for name in NEIGHBOURS} for _ in range(3))
    for _ in range(arguments.rounds):
        for name, how in NEIGHBOURS.items():
            with Server() as server, neighbour(how, server.address, still_open[name]), ThreadPoolExecutor() as pool:
                clients = [pool.submit(milliseconds, server.address, *work) for _ in range(CLIENTS)]
                times[name] += [time for client in clients for time in client.result()]
                memory[name].append(resident_megabytes(server.workers[0]))
    print(
        "| Beside | Of those, open at the end | Median | Against alone | 99th percentile | Failed | Worker's memory |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    alone = statistics.median(filter(None, times["Nothing"]))
    for name, found in times.items():
        served = list(filter(None, found))
        median, tail = statistics.median(served), statistics.quantiles(served, n=100)[-1]
        latency = f"{median:.1f} ms | {median / alone:.2f} | {tail:.0f} ms"
        failed = f"{len(found) - len(served)} of {len(found):,}"
        print(f"| {name} | {min(still_open[name])} | {latency} | {failed} | {max(memory[name]):.0f} MB |")


if __name__ == "__main__":
    main()
