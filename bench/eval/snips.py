"""SNIPS with a 100-resample bootstrap, as an analyst would write it."""

import json
import sys

import numpy as np
import pandas as pd

path, policy = sys.argv[1:]
log = pd.read_csv(path)
action = log["action"].to_numpy()
if policy == "by-position":
    chance = 0.2 / 34 + 0.8 * (action == log["position"].to_numpy() * 11 % 34)
else:
    chance = action == int(policy.removeprefix("always:"))
weight = np.minimum(chance / log["propensity"].to_numpy(), 100)
weighted = weight * log["reward"].to_numpy()

random = np.random.default_rng(0)
resampled = []
for _ in range(100):
    rows = random.integers(0, len(log), len(log))
    resampled.append(weighted[rows].sum() / weight[rows].sum())

print(json.dumps({"snips": weighted.sum() / weight.sum(), "interval": np.percentile(resampled, [2.5, 97.5]).tolist()}))
