"""Experiments and assays on a connectome. docs/experiments.md and docs/assays.md are the guides."""

from collections.abc import Mapping
from typing import Any

from .calls import OnProgress, call
from .network import Place, with_ids_as_text


def _changes(snapshot: Place | None) -> list[tuple[list[str], object]]:
    return [] if snapshot is None else [(["snapshot"], snapshot)]


def run_experiment(
    experiment: Mapping[str, Any] | Place,
    *,
    snapshot: Place | None = None,
    out: Place | None = None,
    threads: int | None = None,
    shard: str | None = None,
    queue: str | None = None,
    save_learning: Place | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Gives what `salticid connectome run --json` prints."""
    options = {"out": out, "threads": threads, "shard": shard, "queue": queue, "saveLearning": save_learning}
    subject = with_ids_as_text(experiment)
    return dict(call("experiment", subject, options, changes=_changes(snapshot), on_progress=on_progress))


def run_assay(
    assay: Mapping[str, Any] | Place, *, snapshot: Place | None = None, out: Place | None = None
) -> dict[str, Any]:
    """Gives what `salticid connectome assay --json` prints. `assay` may be the name of one that ships."""
    return dict(call("assay", with_ids_as_text(assay), {"out": out}, changes=_changes(snapshot)))
