// Ratings, the cross table, and the matches, any of which that the page holds can be watched.

sections.arena = () => {
  const FRAME_MS = 350;
  const LONGEST_REPLAY_MS = 30000;
  // Frames are the game's own markup, so they are shown in a sandbox, which this script fills without a flicker.
  const SCREEN = `<style>body { margin: 8px; font: 14px system-ui, sans-serif; color: #1a2233; background: white }
    body > svg { display: block; width: 100%; height: calc(100vh - 16px) }</style>
    <body><script>onmessage = ({ data }) => (document.body.innerHTML = data)<\/script>`;

  const arena = () => data.arena[which.value];
  const which = menu("Arena", draw).offer(data.arena.map(({ name }) => name));
  const [summary, crossed, listing, theatre] = [1, 2, 3, 4].map(() => element("div"));
  const rate = (share) => (isMissing(share) ? "" : `${(100 * share).toFixed(1)}%`);
  const elo = signed((rating) => figure(Math.round(rating)));
  let timer;

  function ratings({ bots }) {
    const places = [...new Set(bots.flatMap((bot) => Object.keys(bot.placings)))].sort(order);
    return table({ sortBy: "Elo", descending: true }).show([
      { title: "bot", value: (bot) => bot.name, words: true },
      { title: "Elo", value: (bot) => bot.rating.mean, show: (rating) => element("strong", elo(rating)) },
      { title: "95% interval", value: (bot) => bot.rating.low, show: (_, bot) => interval(bot.rating, elo) },
      { title: "win rate", value: (bot) => bot.record?.win_rate.mean, show: rate },
      { title: "forfeits", value: (bot) => bot.forfeits || null },
      { title: "mean score", value: (bot) => bot.mean_score },
      ...places.map((place) => ({ title: `place ${place}`, value: (bot) => bot.placings[place] ?? 0 })),
    ], bots);
  }

  function crossTable({ bots }) {
    const against = ({ name }) => {
      const recordOf = (bot) => new Map(bot.against).get(name);
      function show(share, bot) {
        if (isMissing(share)) return "";
        const { wins, draws, losses, win_rate } = recordOf(bot);
        const lead = (win_rate.low > 0.5) - (win_rate.high < 0.5);
        const counts = element("span.hint", ` ${[wins, draws, losses].map(figure).join(" / ")}`);
        return element("span", { title: interval(win_rate, rate) }, tinted(rate(share), lead), counts);
      }
      return { title: `v ${name}`, value: (bot) => recordOf(bot)?.win_rate.mean, show };
    };
    return table().show([{ title: "bot", value: (bot) => bot.name, words: true }, ...bots.map(against)], bots);
  }

  const seatOf = (match, seat) => `${arena().names[match.bots[seat]]} ${figure(exact(match.scores[seat]))}`.trim();
  const causeOf = (match) =>
    match.faults.map(([seat, status, cause]) => `${arena().names[match.bots[seat]]}, ${status}: ${cause}`).join("; ");

  function matchList(matches) {
    const rows = table();
    const watchButton = (name, match) => element("button.link", { onclick: () => watch(match) }, name);
    const columns = [
      { title: "match", value: (match) => match.name, show: watchButton, words: true, always: true },
      { title: "stage", value: ({ stage }) => (stage === "match" ? null : stage), words: true },
      { title: "seats and scores", value: seats, words: true, always: true },
      { title: "fault", value: causeOf, show: (cause) => element("span.worse", { title: cause }, shortened(cause, 40)), words: true },
    ];
    function seats(match) {
      return match.bots.map((_, seat) => seatOf(match, seat)).join(" · ");
    }
    const isFound = (match) => `${match.name} ${seats(match)} ${causeOf(match)}`.includes(search.value);
    const oninput = () => rows.show(columns, matches.filter(isFound));
    const search = element("input", { type: "search", placeholder: "Find a match", ariaLabel: "Find a match", oninput });
    return [search, rows.show(columns, matches)];
  }

  function player(frames) {
    const screen = element("iframe.screen", { sandbox: "allow-scripts", title: "The replay", srcdoc: SCREEN, onload: showFrame });
    const position = element("input", { type: "range", ariaLabel: "Frame", max: frames.length - 1, value: 0, oninput: showFrame });
    const [counter, button] = [element("span.hint"), element("button", { onclick: toggle }, "Play")];
    function showFrame() {
      screen.contentWindow?.postMessage(frames[position.value], "*");
      counter.textContent = `${position.valueAsNumber + 1} of ${frames.length}`;
    }
    function toggle() {
      const isOver = () => position.value === position.max;
      function step() {
        position.stepUp();
        showFrame();
        if (isOver()) toggle();
      }
      if (!timer && isOver()) position.value = 0;
      timer = timer ? clearInterval(timer) : setInterval(step, Math.min(FRAME_MS, LONGEST_REPLAY_MS / frames.length));
      button.textContent = timer ? "Pause" : "Play";
      showFrame();
    }
    return [screen, element("div.pager.transport", { hidden: frames.length < 2 }, button, position, counter)];
  }

  async function watch(match) {
    timer = clearInterval(timer);
    const number = arena().replays.indexOf(match.name);
    const title = element("h3", `${match.name}: ${match.bots.map((_, seat) => seatOf(match, seat)).join(" · ")}`);
    const cause = match.faults.length > 0 && element("p.worse", causeOf(match));
    if (number < 0) {
      const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
      const command = element("code", `heurika report ${quoted(arena().name)} --match ${quoted(match.name)}`);
      return fill(theatre, title, cause, hint("This page had no room for its replay. For one that has: ", command));
    }
    const { frames, stderr, excuse, document: srcdoc } = await unpack(`replay-${which.value}-${number}`);
    const logs = stderr.map((text, seat) =>
      text && element("details", element("summary", `Standard error of ${arena().names[match.bots[seat]]}`), element("pre", text)));
    const shown = srcdoc
      ? element("iframe.screen", { sandbox: "allow-scripts", title: "The replay", srcdoc })
      : frames.length > 0 && player(frames);
    fill(theatre, title, cause, shown, excuse && hint(`No replay: ${excuse}`), logs);
  }

  async function draw() {
    const { format, matches, seeds, verdict, names, replays } = arena();
    listing.ariaBusy = true;
    const played = `${format}, ${figure(matches)} ${matches === 1 ? "match" : "matches"} on ${plural(seeds, "seed")}`;
    fill(summary, hint(played), verdict && element("p", `${names[0]} against ${names[1]}: `, badge(verdict)), ratings(arena()));
    fill(crossed, crossTable(arena()));
    const listed = await unpack(`matches-${which.value}`);
    fill(listing, matchList(listed));
    await watch(listed.find((match) => match.name === replays[0]) ?? listed[0]);
    listing.ariaBusy = null;
  }

  draw();
  return [
    card("ratings", "Arena", which, summary),
    card("crossed", "Cross table", hint("Win rate, and won / drawn / lost. Coloured where the interval leaves out 50%"), crossed),
    card("matches", "Matches", hint("Choose one to watch it"), listing),
    card("replay", "Replay", null, theatre),
  ];
};
