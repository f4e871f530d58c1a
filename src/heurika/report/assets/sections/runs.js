// The history and the ranking. Both rest on one set of cases, which every run with a figure has done.

sections.runs = () => {
  const verdictOf = (position) => data.verdicts[`${position - 1} ${position}`]?.verdict;
  const sideOf = (position) => sides().find((side) => pair[side].position === position);
  const isRanked = (run) => !run.lacks;
  const ranking = () => data.rankings[basis.value];
  const rows = () => data.runs.map((run, position) => ({ ...run, ...ranking().standings[position], position }));

  const basis = menu("Cases to rank on", draw).offer(data.rankings.map(({ cases, standings }) =>
    `${plural(standings.filter(isRanked).length, "run")} on the same ${plural(cases, "case")}`));
  basis.disabled = data.rankings.length === 1;

  const history = chart(() => {
    const runs = rows().filter(isRanked);
    const steps = [...runs.keys()];
    const tint = (run) => colour(sideOf(run.position) ?? "soft");
    const text = runs.map((run) => [run.name, percent(run.relative), run.note].filter(Boolean).map(plain).join("<br>"));
    const marker = { color: runs.map(tint), size: runs.map((run) => (sideOf(run.position) ? 13 : 8)), opacity: 1 };
    return {
      traces: [{
        ...dots("", "soft", steps, runs.map((run) => run.relative), text, marker),
        customdata: runs.map((run) => run.position),
        mode: "lines+markers",
        line: { color: colour("rule"), width: 2 },
      }],
      xaxis: axis("", { ...ticksNamed(runs.map((run) => run.name)), showgrid: false, zeroline: false }),
      yaxis: axis("mean relative score", SHARES),
      margin: { t: 12, r: 8, b: 24, l: 64 },
    };
  }, (point) => choosePair(pair.a?.position ?? pair.b.position, point.customdata));

  const field = (title, key, show, more) => ({ title, value: (run) => run[key], show, ...more });
  const columns = [
    field("#", "place"),
    field("run", "name", (name, { position, params }) =>
      element("span.name", { title: params }, sideOf(position) && letter(sideOf(position)), name), { words: true }),
    field("relative", "relative", (share, run) =>
      isRanked(run) ? element("strong", percent(share)) : element("span.hint", `lacks ${plural(run.lacks, "case")}`),
      { help: "The mean share of the best score on each case. A failure is 0." }),
    field("mean log", "log"),
    field("mean rank", "rank", percent),
    field("mean score", "score", figure, { help: "A failure counts as 0 where that is the worst, and else as twice as bad as the worst." }),
    field("best on", "bests", figure, { help: "Cases on which no run has done better" }),
    field("cases", "done", (done, { planned }) => figure(done) + (planned > done ? ` of ${figure(planned)}` : "")),
    { title: "failed", value: (run) => run.failed || null, show: (count) => tinted(figure(count), -1) },
    field("slowest", "slowest", seconds),
    { title: "against the run before", value: (run) => verdictOf(run.position), show: badge, words: true },
    field("when", "created", moment),
    field("note", "note", figure, { words: true }),
  ];
  const standings = table({ sortBy: "#" });

  function draw() {
    standings.show(columns, rows());
    history.redraw();
  }

  onPair(draw);
  return [
    data.runs.length > 1 && card("history", "History", hint("Click a run to make it B"), history),
    card("ranking", "Ranking", basis, standings),
  ];
};
