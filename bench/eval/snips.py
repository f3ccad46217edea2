"""SNIPS with a 100-resample bootstrap, as an analyst would write it."""

import json
import sys

path, policy, actions = sys.argv[1:]
if not path.endswith(".parquet"):
    # pandas starts faster without Arrow, which only Parquet needs.
    sys.modules["pyarrow"] = None

import numpy as np
import pandas as pd


def linucb_choices(model, log):
    """The action that a Loom policy file takes on each row."""
    columns = [np.ones(len(log))]
    for field in model["fields"]:
        cells = log[field["path"]]
        if scale := field.get("scale"):
            columns.append((cells.clip(scale["min"], scale["max"]) - scale["mean"]) / scale["deviation"])
        if values := field.get("values"):
            columns += [cells == value for value in pd.Series(values).astype(cells.dtype)]
    x = np.column_stack(columns)
    bounds = []
    for arm in model["actions"]:
        lower = np.zeros((len(columns), len(columns)))
        lower[np.tril_indices(len(columns))] = arm["covariance"]
        variance = np.einsum("ij,ij->i", x @ (lower + np.tril(lower, -1).T), x)
        bounds.append(x @ arm["weights"] + model["alpha"] * np.sqrt(variance))
    return np.array([int(arm["action"]) for arm in model["actions"]])[np.argmax(bounds, axis=0)]


if path.endswith(".parquet"):
    log = pd.read_parquet(path)
elif path.endswith(".jsonl"):
    log = pd.read_json(path, lines=True)
else:
    log = pd.read_csv(path)

if policy.endswith(".json"):
    log = log[len(log) // 2 :]
    with open(policy) as file:
        chance = log["action"].to_numpy() == linucb_choices(json.load(file)["model"], log)
elif policy.endswith("by-position.mjs"):
    chance = 0.2 / int(actions) + 0.8 * (log["action"].to_numpy() == log["position"].to_numpy() * 11 % 34)
else:
    chance = log["action"].to_numpy() == int(policy.removeprefix("always:"))
weight = np.minimum(chance / log["propensity"].to_numpy(), 100)
weighted = weight * log["reward"].to_numpy()

random = np.random.default_rng(0)
resampled = []
for _ in range(100):
    rows = random.integers(0, len(log), len(log))
    resampled.append(weighted[rows].sum() / weight[rows].sum())

print(json.dumps({"snips": weighted.sum() / weight.sum(), "interval": np.percentile(resampled, [2.5, 97.5]).tolist()}))
