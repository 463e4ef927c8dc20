"""The peers' recorded trials, which benchmarks/accuracy.py writes."""

from dataclasses import replace

from sslkit.experiments.records import RECORDS, read_record
from sslkit.experiments.runner import Results

PEER_RECORDS = RECORDS / "peers"
DETECTOR = "cleanlab"


def record_name(source: str) -> str:
    """The stem of a set's record in PEER_RECORDS."""
    return f"robust-peers-{source}"


def peers_beside(ours: Results) -> Results:
    """The peers' trials on the very data and splits of ``ours``."""
    parts = []
    for own in ours.origins:
        origin, trials = read_record(PEER_RECORDS / f"{record_name(own.dataset)}.csv")
        n_trials, recorded = own.settings["n_trials"], origin.settings["n_trials"]
        if n_trials > recorded:
            raise ValueError(f"n_trials can be at most {recorded}, which the peers' record holds.")
        if (origin.checksum, origin.settings["seed"]) != (own.checksum, own.settings["seed"]):
            raise ValueError(
                f"The peers' record of {own.dataset} is of other data or another seed. "
                "Renew it with: python -m benchmarks accuracy"
            )
        origin = replace(origin, settings=origin.settings | {"n_trials": n_trials})
        parts.append(Results(trials[trials["trial"] < n_trials], (origin,)))
    return Results.join(parts)
