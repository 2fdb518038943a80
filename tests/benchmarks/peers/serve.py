"""Runs in the peers' environment: calls the functions of this folder's modules on request, and times them."""

import os
import pickle
import sys
import time
import traceback
from importlib import import_module


def serve():
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some peers print
    while True:
        try:
            name, arguments, repeats = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            module, function = name.split(".")
            call = getattr(import_module(module), function)
            times = []
            for _ in range(repeats):
                start = time.perf_counter()
                result = call(*arguments)
                times.append(time.perf_counter() - start)
            answer = min(times), result
        except Exception:
            answer = None, traceback.format_exc()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
