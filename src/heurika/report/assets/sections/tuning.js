// Finished searches, the newest first. Only the confirmed gain is free of the luck that chose the winner.

sections.tuning = () => {
  const search = () => data.tuning[which.value];
  const which = menu("Search", draw).offer(data.tuning.map((tuning) => tuning.name));
  const summary = element("div");

  const trials = chart(() => {
    const { trials, defaults, best, scoring } = search();
    const name = Object.keys(defaults)[across.value - 1];
    const valueOf = (trial) => (name === undefined ? trial.number : trial.params[name]);
    const values = trials.map(valueOf);
    const { place, ticks } = placing(values);
    const spansDecades = name && !ticks.tickvals && Math.min(...values) > 0 && Math.max(...values) > 50 * Math.min(...values);
    const most = Math.max(...trials.map((trial) => trial.cases), 1);
    const describe = (trial) => [
      `trial ${trial.number}: ${showGain(scoring)(trial.gain)} on ${plural(trial.cases, "case")}`,
      ...Object.entries(trial.params).map(([key, value]) => `${key} = ${figure(value)}`),
    ].map(plain).join("<br>");
    const isChosen = (trial) => Object.keys(best).every((key) => trial.params[key] === best[key]);
    const kindOf = (trial) => (isChosen(trial) ? "chosen" : !trial.number ? "defaults" : trial.failures ? "had failures" : "tried");
    const traces = Object.entries({ tried: "b", "had failures": "worse", defaults: "a", chosen: "better" }).map(([kind, tint]) => {
      const own = trials.filter((trial) => kindOf(trial) === kind);
      const size = own.map((trial) => 5 + 11 * Math.sqrt(trial.cases / most));
      return dots(kind, tint, own.map(valueOf).map(place), own.map((trial) => trial.gain), own.map(describe), { size });
    });
    return {
      traces,
      showlegend: true,
      xaxis: axis(name ?? "trial", { ...ticks, type: spansDecades ? "log" : "linear", zeroline: false }),
      yaxis: axis("estimated gain over the defaults", scoring === "absolute" ? {} : SHARES),
    };
  });
  const across = menu("Trials: against", trials.redraw);

  function settings({ defaults, best, importance, rules, feature }) {
    const range = ({ up_to }, position) =>
      isMissing(up_to) ? `${feature} > ${figure(rules[position - 1]?.up_to)}` : `${feature} ≤ ${figure(up_to)}`;
    const bar = (share) => !isMissing(share) && [`${Math.round(100 * share)}%`, element("progress", { value: share })];
    return table({ sortBy: "importance", descending: true }).show([
      { title: "parameter", value: (name) => name, words: true },
      { title: "default", value: (name) => defaults[name] },
      { title: "best", value: (name) => best[name], show: (value) => element("strong", figure(value)) },
      ...rules.map((rule, position) => ({ title: range(rule, position), value: (name) => rule.params[name] })),
      { title: "importance", value: (name) => importance[name], show: bar },
    ], Object.keys(best));
  }

  function draw() {
    const tuning = search();
    const show = showGain(tuning.scoring);
    const confirmed = (label, gain) =>
      gain && tile(label, show(gain.mean), `${interval(gain, show)}, on ${plural(gain.cases, "unseen case")}`);
    fill(summary,
      element("div.tiles",
        tile("Against the defaults", badge(tuning.verdict), `${plural(tuning.trials.length, "setting")}, ${plural(tuning.case_runs, "case run")}`),
        confirmed("Gain of the search's winner", tuning.gain),
        confirmed(`Further gain from a setting by ${tuning.feature}`, tuning.rules_gain)),
      settings(tuning));
    across.offer(["trial", ...Object.keys(tuning.defaults)]);
    trials.redraw();
  }

  draw();
  return [
    card("search", "Tuning", which, summary),
    card("trials", "Trials", [hint("Larger dots met more cases"), across], trials),
  ];
};
