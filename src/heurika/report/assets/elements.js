// The page is built from nodes and never from markup, so what users wrote stays text.

/** `element("p.hint", { title }, "words", node)`. The properties are optional; empty children are skipped. */
function element(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (content[0]?.constructor === Object) Object.assign(node, content.shift());
  return fill(node, ...content);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
  return node;
}

const hint = (...words) => element("p.hint", ...words);
const badge = (verdict) => verdict && element(`span.badge.${verdict}`, verdict);
const letter = (side) => element(`span.letter.${side}`, side.toUpperCase());

function card(name, title, controls, ...body) {
  const head = element("div.head", element("h2", title), element("div.controls", controls));
  return element(`article.${name}`, head, ...body);
}

function tile(label, value, remark) {
  return element("div.tile", element("span", label), element("strong", value), element("span", remark));
}

/** A menu whose `value` is the position of the chosen label. New labels keep the choice where they can. */
function menu(name, onchange) {
  const select = element("select", { ariaLabel: name, onchange });
  let chosen;
  select.addEventListener("input", () => (chosen = select.selectedOptions[0].text));
  select.offer = (labels, fallback = 0) => {
    fill(select, labels.map((label, position) => new Option(label, position)));
    select.value = labels.includes(chosen) ? labels.indexOf(chosen) : fallback;
    return select;
  };
  return select;
}

/** Returns a function that asks for `draw`, which then runs as soon as the node is near the screen. */
function whenVisible(node, draw) {
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    await draw();
    node.ariaBusy = null;
  }, { rootMargin: "100px" });
  return () => {
    node.ariaBusy = "true";
    observer.observe(node);
  };
}

/** The function that fills each section, by its name. */
const sections = {};
