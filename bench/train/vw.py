"""Trains Vowpal Wabbit on a file with its own C++ reader, and prints the rows and the seconds, Python's start left out."""

import json
import sys
import time

from vowpalwabbit import Workspace

started = time.perf_counter()
workspace = Workspace(arg_list=["--quiet", *sys.argv[1:]])
rows = workspace.get_weighted_examples()
workspace.finish()
print(json.dumps({"rows": rows, "seconds": time.perf_counter() - started}))
