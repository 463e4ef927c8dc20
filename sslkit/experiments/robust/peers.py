"""Records that the benchmarks write, since they need packages or data that the book lacks."""

from dataclasses import replace

from sslkit.experiments.harness import Results
from sslkit.experiments.records import RECORDS, read_record

PEER_RECORDS, WIDE_RECORDS = RECORDS / "peers", RECORDS / "wide"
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
        origin = replace(origin, settings=origin.settings | {"n_trials": n_trials}, read=True)
        parts.append(Results(trials[trials["trial"] < n_trials], (origin,)))
    return Results.join(parts)


def wide_record(name: str) -> Results:
    """What ``python -m benchmarks.wide NAME`` wrote: "peers", "ours", "confidence" or "active"."""
    origin, trials = read_record(WIDE_RECORDS / f"wide-{name}.csv")
    return Results(trials.drop(columns="dataset"), (replace(origin, read=True),))
