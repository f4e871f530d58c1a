// Cross-validations of selectors, the newest first, between the single best solver and the virtual best.

sections.selection = () => {
  const found = () => data.selection[which.value];
  const which = menu("Evaluation", draw).offer(data.selection.map(({ name, source }) => `${name}: ${shortened(source, 40)}`));
  const [summary, solvers] = [element("div"), element("div")];

  const isTimed = () => found().objective === "time";
  const mean = () => (isTimed() ? "par10" : "score");
  const meanTitle = () => (isTimed() ? "PAR10" : found().scoring === "absolute" ? "score" : `${found().scoring} score`);
  const showMean = (value) => (["relative", "rank"].includes(found().scoring) ? percent(value) : figure(+value.toPrecision(5)));
  const twoPlaces = (value) => value.toFixed(2);
  const share = (value) => `${(100 * value).toFixed(1)}%`;
  const span = (ends, show) => (ends && ends[0] < ends[1] ? interval({ low: ends[0], high: ends[1] }, show) : "");
  const label = (method) => ({ sbs: "SBS", vbs: "VBS" })[method] ?? method;
  const tint = (method) => ({ sbs: "a", vbs: "better", [found().method]: "b" })[method] ?? "soft";

  const profile = chart(() => {
    const { curves, cutoff, method: chosen } = found();
    const reached = Object.values(curves).flat().map(([x]) => x).filter((x) => x > 0);
    const end = isTimed() ? cutoff : 1.05 * Math.max(0, ...reached) || 1;
    const least = Math.min(end, ...reached);
    const dashes = ["dot", "dash", "dashdot", "longdash"];
    const traces = Object.entries(curves).map(([method, own]) => {
      const points = [...own, [end, own.at(-1)?.[1] ?? 0]];
      return {
        name: label(method), type: "scatter", mode: "lines",
        x: points.map(([x]) => (isTimed() ? Math.max(x, least) : x)), y: points.map(([, y]) => y),
        line: { color: colour(tint(method)), shape: "hv", width: method === chosen ? 2.5 : 1.5, dash: tint(method) === "soft" ? dashes.shift() : "solid" },
      };
    });
    return {
      traces: traces.filter(({ name }) => isTimed() || name !== "VBS"),
      showlegend: true,
      xaxis: isTimed() ? axis("seconds, features included", { type: "log", dtick: 1 }) : axis(`at most this far from the best ${meanTitle()}`),
      yaxis: axis(isTimed() ? "cases solved" : "cases", { ...SHARES, rangemode: "tozero" }),
    };
  });

  const gaps = chart(() => {
    const rows = Object.entries(found().methods).filter(([method, row]) => label(method) === method && !isMissing(row.gap_closed));
    const reach = (end) => rows.map(([, row]) => Math.abs((row.gap_closed_interval?.[end] ?? row.gap_closed) - row.gap_closed));
    const text = rows.map(([method, row]) => `${method}: ${twoPlaces(row.gap_closed)} (${span(row.gap_closed_interval, twoPlaces)})`);
    const marks = dots("", "b", [...rows.keys()], rows.map(([, row]) => row.gap_closed), text, { size: 11, opacity: 1 });
    return {
      traces: [{ ...marks, error_y: { array: reach(1), arrayminus: reach(0), color: colour("b") } }],
      shapes: [level(0, "a", "SBS"), level(1, "better", "VBS")],
      xaxis: axis("", { ...ticksNamed(rows.map(([method]) => method)), range: [-0.6, rows.length - 0.4], zeroline: false, showgrid: false }),
      yaxis: axis("gap closed", { autorangeoptions: { include: [-0.1, 1.1] } }),
    };
  });

  function methods(rows) {
    const measured = (title, key, show, help) => ({
      title, help, value: (method) => rows[method][key],
      show: (value, method) => !isMissing(value) && [show(value), hint(span(rows[method][`${key}_interval`], show))],
    });
    return table().show([
      { title: "method", value: label, words: true },
      measured("gap closed", "gap_closed", twoPlaces, "0 is the single best solver, and 1 the virtual best"),
      measured(meanTitle(), mean(), showMean),
      measured("PS", "ps", share, "The share of cases solved"),
      measured("SAAL", "saal", twoPlaces, "The mean rank, from 0, of the solver that answered"),
      { title: "against the SBS", value: (method) => (label(method) === method ? rows[method].verdict : null), show: badge },
    ], Object.keys(rows));
  }

  function draw() {
    const evaluation = found();
    const showChange = signed(showMean);
    const hasWinner = Object.entries(evaluation.methods).some(([method, row]) => label(method) === method && row.verdict === "better");
    fill(summary,
      element("div.tiles", { style: "margin-bottom: 14px" },
        tile(`Against ${evaluation.sbs_solver} alone`, badge(evaluation.verdict), `${plural(evaluation.cases, "case")} in ${evaluation.folds} folds`),
        !isMissing(evaluation.gap_closed) && tile("Gap closed", twoPlaces(evaluation.gap_closed), span(evaluation.gap_closed_interval, twoPlaces)),
        tile(isTimed() ? "Seconds gained a case" : "Gain a case", showChange(evaluation.gain), span(evaluation.gain_interval, showChange))),
      evaluation.verdict !== "better" && hint(`Selecting does not beat the best single solver.${hasWinner ? "" : ` Use ${evaluation.sbs_solver}.`}`),
      methods(evaluation.methods),
      evaluation.rule && element("pre", evaluation.rule));
    const column = (title, key, show, help) => ({ title, help, show, value: (name) => evaluation.solvers[name][key] });
    fill(solvers, table({ sortBy: meanTitle(), descending: evaluation.objective === "max" }).show([
      { title: "solver", value: (name) => name, words: true },
      column(meanTitle(), mean(), showMean),
      column("PS", "ps", share),
      column("best on", "best", figure, "Cases on which no other solver is better"),
      column("chosen for", "chosen", figure, "Cases that it answered or, where none did, had the most time for"),
    ], Object.keys(evaluation.solvers)));
    profile.redraw();
    gaps.redraw();
  }

  draw();
  return [
    Object.assign(card("selection", "Selection", which, summary), { style: "flex-basis: 100%" }),
    card("profile", "Performance profile", hint("Higher is better"), profile),
    card("gaps", "Gap closed", hint("With 95% intervals"), gaps),
    card("portfolio", "Solvers", [], solvers),
  ];
};
