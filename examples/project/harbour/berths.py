"""Choosing a berth."""


def fits(berth_depth, draught, clearance=0.5):
    """Whether a vessel keeps at least `clearance` metres under its keel."""
    return berth_depth - draught > clearance
