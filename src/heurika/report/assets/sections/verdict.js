// Is B better than A? The figures are those of `heurika compare`.

sections.verdict = () => {
  const { scoring, sign } = data.problem;
  const node = element("article.summary");
  const named = (side) => element("span.name", letter(side), pair[side].name);
  const headline = (...words) => element("h2", ...words);

  function alone() {
    const { done, failed, slowest, limit } = pair.b;
    return [
      headline(named("b")),
      element("div.tiles",
        tile("Cases", figure(done)),
        tile("Failures", figure(failed)),
        tile("Slowest", seconds(slowest), limit && `of ${figure(limit)} s`)),
      hint(data.runs.length > 1 ? "Choose a run A to compare it with." : "Make another run to compare it with."),
    ];
  }

  function unjudged() {
    const shared = pair.lines.filter((line) => line.a && line.b).length;
    const quoted = (name) => (/^\w[\w.-]*$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`);
    const command = element("code", `heurika compare ${quoted(pair.a.name)} ${quoted(pair.b.name)}`);
    return shared
      ? [headline(named("b"), " against ", named("a")),
         hint(`This page holds no verdict for the pair. For one on their ${plural(shared, "common case")}, run `, command)]
      : [headline(named("b"), " has no case in common with ", named("a")), hint("Cases are matched by their content.")];
  }

  function judged({ verdict, difference, gain, wins, losses, failures, moreCases }) {
    const estimated = (label, estimate, show) =>
      tile(label, show(estimate.mean), `95% interval ${interval(estimate, show)}`);
    const ties = difference.cases - wins - losses;
    const unshared = pair.lines.length - difference.cases;
    return [
      headline(named("b"), " is ", badge(verdict), verdict === "undecided" ? " against " : " than ", named("a")),
      element("div.tiles",
        scoring !== "absolute" && estimated(`Gain, ${scoring} scoring`, gain, showGain(scoring)),
        estimated(`Difference a case, ${sign > 0 ? "more" : "less"} is better`, difference, signed(figure)),
        tile("Won and lost", [tinted(figure(wins), 1), " : ", tinted(figure(losses), -1)],
          `${figure(ties)} tied, of ${plural(difference.cases, "common case")}`),
        tile("Failures in A and B", failures.map(figure).join(" : "), "each counts against its run")),
      moreCases && hint(`About ${plural(moreCases, "more case")} would settle a difference of this size.`),
      unshared && hint(`Not compared: ${plural(unshared, "case")} that only one of the two ran.`),
    ];
  }

  onPair(() => fill(node, pair.comparison ? judged(pair.comparison) : pair.a ? unjudged() : alone()));
  return node;
};
