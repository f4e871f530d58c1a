// Trainings of policies, the newest first: which design fits, how each learnt, and where its slots collide.

sections.policies = () => {
  // A design keeps its colour from one training to the next.
  const TINTS = {
    parallel: "#e08a1e", executor: "#3b62e0", partial: "#a65fd0", autoregressive: "#0c8f6b",
    joint: "#d6404e", matching: "#1fa6c4", rerank: "#8a8f99",
  };
  const MEASURES = {
    reward: "reward", entropy: "entropy", kl: "KL divergence", clip_fraction: "clip fraction",
    explained_variance: "explained variance", correction_rate: "correction rate",
  };
  const rounded = (digits, unit = "") => (value) => (isMissing(value) ? "" : figure(Number(value.toPrecision(digits))) + unit);
  const share = (value) => (isMissing(value) ? "" : `${(100 * value).toFixed(1)}%`);

  const training = () => data.policies[which.value];
  const which = menu("Training", draw).offer(data.policies.map(({ name }) => name));
  const summary = element("div");

  const curves = chart(() => {
    const { curves, optimum } = training();
    const [key, along] = [Object.keys(MEASURES)[measure.value], ["seconds", "steps"][clock.value]];
    const traces = curves.map(({ design, seed, points }, position) => ({
      name: design, legendgroup: design, showlegend: curves.findIndex((other) => other.design === design) === position,
      x: points.map((point) => point[along]), y: points.map((point) => point[key]),
      type: "scatter", mode: points.length > 1 ? "lines" : "markers", connectgaps: true, line: { color: TINTS[design], width: 1.5 },
      hovertemplate: `${design}, seed ${seed}: %{y:.4g}<extra></extra>`,
    }));
    const shapes = key === "reward" && !isMissing(optimum) ? [level(optimum, "soft", "optimum")] : [];
    return { traces, shapes, showlegend: true, xaxis: axis(along), yaxis: axis(`${MEASURES[key]} in training`) };
  });
  const measure = menu("Curves: measure", curves.redraw).offer(Object.values(MEASURES));
  const clock = menu("Curves: against", curves.redraw).offer(["seconds", "steps"]);

  const corrected = () => training().standings.filter((own) => own.correction_rate);
  const corrections = chart(() => ({
    traces: corrected().map(({ design, corrections }) => ({
      name: design, type: "bar", y: corrections, marker: { color: TINTS[design] },
      customdata: training().slots.map(plain), hovertemplate: `${design}, %{customdata}: %{y:.1%}<extra></extra>`,
    })),
    showlegend: true,
    xaxis: axis("slot", { ...ticksNamed(training().slots), showgrid: false, zeroline: false }),
    yaxis: axis("intents corrected", SHARES),
  }));

  const colliding = () => training().standings.filter((own) => own.collisions.length);
  const collisions = chart(() => {
    const { slots } = training();
    const z = slots.map(() => slots.map(() => null));
    for (const [earlier, later, part] of colliding()[whose.value]?.collisions ?? []) z[later][earlier] = part;
    const slotAxis = (title) => axis(title, { ...ticksNamed(slots), showgrid: false, zeroline: false });
    return {
      traces: [{
        type: "heatmap", z, zmin: 0, zmax: Math.max(...z.map((row) => Math.max(...row))), xgap: 2, ygap: 2, hoverongaps: false,
        colorscale: [[0, colour("faint")], [1, colour("worse")]], colorbar: { thickness: 10, outlinewidth: 0, ...SHARES },
        customdata: slots.map((later) => slots.map((earlier) => plain(`${earlier} blocks ${later}`))),
        hovertemplate: "%{customdata}: %{z:.1%} of collisions<extra></extra>",
      }],
      xaxis: slotAxis("the earlier slot, which got its way"),
      yaxis: slotAxis("the slot that was corrected"),
    };
  });
  const whose = menu("Collisions: design", collisions.redraw);

  const column = (title, key, show, help) => ({ title, value: (own) => own[key], show, help });
  const COLUMNS = [
    { title: "design", value: (own) => own.design, words: true },
    column("reward", "reward", (value) => element("strong", rounded(4)(value)), "The mean of an unseen episode"),
    {
      title: "95% interval", value: (own) => own.interval?.[0], help: "Over the seeds of training",
      show: (low, own) => own.interval && interval({ low, high: own.interval[1] }, rounded(4)),
    },
    column("steps/s", "steps_per_s", rounded(3), "In training, updates included"),
    column("useful steps/s", "useful_steps_per_s", rounded(3), "Steps a second, times the share that is not invalid"),
    column("invalid", "invalid_rate", share, "Steps whose intents were not feasible as they stood"),
    column("corrected", "correction_rate", share, "Active slots that the executor changes, or under parallel would"),
    column("latency", "latency_ms", rounded(2, " ms"), "One decision for one environment"),
    column("update", "update_s", rounded(2, " s"), "The gradient steps after one stretch of play"),
    column("peak memory", "peak_memory_mb", rounded(3, " MB"), "Of the whole process"),
  ];

  const cards = {
    curves: card("curves", "Learning", [measure, "against", clock], curves),
    corrections: card("corrections", "Corrections by slot", null, corrections),
    collisions: card("collisions", "Which slots collide", whose, collisions),
  };

  function draw() {
    const { env, slots, optimum, standings, finding } = training();
    const labels = standings[0]?.labels;
    fill(summary,
      element("div.tiles",
        tile("Environment", env, plural(slots.length, "slot") + (isMissing(optimum) ? "" : `, optimum ${figure(optimum)}`)),
        finding && tile("Dependence", finding.dependence, finding.reasons.join(" ")),
        finding && tile("The design that fits", finding.fits, `after equal time, on ${plural(standings[0].trials.length, "seed")}`),
        labels && tile("Demonstrated slots", `${figure(labels.valid)} valid`,
          `${figure(labels.fallback)} explicit fallbacks, ${figure(labels.repaired)} invalid`)),
      standings.length ? table({ sortBy: "reward", descending: true }).show(COLUMNS, standings) : hint("No trial has finished yet."));
    whose.offer(colliding().map((own) => own.design));
    cards.curves.hidden = !training().curves.length;
    cards.corrections.hidden = !corrected().length;
    cards.collisions.hidden = !colliding().length;
    [curves, corrections, collisions].forEach((plot) => plot.redraw());
  }

  draw();
  return [card("designs.search.ranking", "Policies", which, summary), ...Object.values(cards)];
};
