"""Networks that learn the contest from `beam`, and the solver that searches with one."""

DISTILL = {
    "command": f"{__name__}.teacher:solve",
    "seed_param": "seed",
    "time_limit": 60.0,
    "state": f"{__name__}.state:Year",
    "network": f"{__name__}.lookahead:Lookahead",
}
"""What `heurika distill --contest scheduling` does where it is not told otherwise."""
