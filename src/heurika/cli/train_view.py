"""How a training's outcome reads in the terminal."""

from heurika.cli.printing import figure, plural, print_line, print_table
from heurika.policies.ranking import Standing, Training

_SHOWN_SLOTS = 4


def print_training(training: Training) -> None:
    best, standings = training.best, training.standings
    seeds = plural(len(standings[0].trials), "seed")
    spent = f"{best.effort.steps:,} steps" if len(standings) == 1 else f"{best.effort.seconds:.3g} s a trial"
    optimum = "" if training.optimum is None else f"; the optimum is {figure(training.optimum)}"
    how = spent if best.effort.steps else "by imitation"
    print_line((training.name, "bold"), f": {training.env}, {seeds}, {how}{optimum}\n")
    headers = [
        "design",
        "reward",
        "95% interval",
        "steps/s",
        "useful/s",
        "invalid",
        "corrected",
        "latency",
        "update",
        "memory",
    ]
    print_table(headers, map(_row, standings))
    if finding := training.finding:
        print_line(
            "\nDependence: ", (finding.dependence, "bold"), ". The design that fits: ", (finding.fits, "bold")
        )
        for reason in finding.reasons:
            print_line(f"  {reason}")
    _print_slots(next(own for own in standings if own.design == best.design), training)
    play = best.evaluation
    manner = "greedily" if play.greedy else "by sampling"
    print_line(
        "\nWrote ",
        (training.output, "bold"),
        f": {best.design}, seed {best.seed}. It plays {manner}, for {figure(play.reward)} over "
        + plural(play.episodes, "unseen episode"),
    )
    if play.unfinished:
        print_line((f"{play.unfinished:,} of them had not ended, and were cut off. See --longest.", "yellow"))


def _row(own: Standing) -> list[str]:
    def shown(value: float | None, form: str, unit: str = "") -> str:
        return "" if value is None else f"{value:{form}}{unit}"

    return [
        own.design,
        figure(own.reward.mean),
        f"[{figure(own.reward.low)}, {figure(own.reward.high)}]" if own.reward.cases > 1 else "",
        shown(own.steps_per_s, ",.0f"),
        shown(own.useful_steps_per_s, ",.0f"),
        shown(own.invalid_rate, ".1%"),
        shown(own.correction_rate, ".1%"),
        shown(own.latency_ms, ".2f", " ms"),
        shown(own.update_s and 1000 * own.update_s, ",.0f", " ms"),
        shown(own.peak_memory_mb, ",.0f", " MB"),
    ]


def _print_slots(own: Standing, training: Training) -> None:
    names, lines = training.slots, []
    if own.labels:
        valid, fallback, repaired = own.labels
        lines.append(
            f"Demonstrated slots: {valid:,} valid, {fallback:,} explicit fallbacks, {repaired:,} invalid"
        )
    if own.correction_rate:
        worst = sorted(zip(names, own.corrections, strict=True), key=lambda pair: -pair[1])[:_SHOWN_SLOTS]
        lines.append("Corrected most: " + ", ".join(f"{name} ({rate:.0%})" for name, rate in worst if rate))
    if pairs := own.collisions[:_SHOWN_SLOTS]:
        lines.append(
            "Collide most: " + ", ".join(f"{names[a]} with {names[b]} ({share:.0%})" for a, b, share in pairs)
        )
    if lines:
        print_line("\n", "\n".join(lines))
