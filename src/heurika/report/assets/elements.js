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

const OUT_OF_SIGHT_MS = 1500;

/** Returns a function that asks for `draw`. It runs at once if the node is in sight, and else when the page is idle. */
function whenVisible(node, draw) {
  let isAsked = false;
  async function drawIfAsked() {
    if (!isAsked || !node.offsetWidth) return;
    isAsked = false;
    observer.disconnect();
    await draw();
    node.ariaBusy = isAsked || null;
  }
  const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && drawIfAsked());
  return () => {
    node.ariaBusy = isAsked = true;
    observer.observe(node);
    setTimeout(() => (window.requestIdleCallback ?? setTimeout)(drawIfAsked), OUT_OF_SIGHT_MS);
  };
}

/** The function that fills each section, by its name. */
const sections = {};
