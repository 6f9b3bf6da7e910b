// Every item is in the page. This shows those that match the filter, some at a time.
const PAGE_SIZE = 50;

document.documentElement.classList.add("scripted");

class List {
  constructor(element) {
    this.noun = element.dataset.noun;
    this.items = [...element.children];
    this.shown = [];
    this.button = document.createElement("button");
    this.button.addEventListener("click", () => this.show(this.shown.length * 2));
    element.after(this.button);
  }

  filter(words, tone) {
    if (words.length) this.texts ??= this.items.map(searchableText);
    this.matches = this.items.filter(
      (item, index) =>
        (!tone || item.classList.contains(tone)) &&
        words.every((word) => this.texts[index].includes(word)),
    );
    this.show(PAGE_SIZE);
  }

  show(count) {
    for (const item of this.shown) item.classList.remove("shown");
    this.shown = this.matches.slice(0, count);
    for (const item of this.shown) item.classList.add("shown");
    const left = this.matches.length - this.shown.length;
    this.button.hidden = !left;
    this.button.textContent = `Show more (${left.toLocaleString("en")} left)`;
  }

  get status() {
    const [found, all] = [this.matches, this.items].map((items) => items.length.toLocaleString("en"));
    return `${this.noun}: ${found === all ? all : `${found} of ${all}`}`;
  }
}

function searchableText(item) {
  return item.textContent.toLowerCase();
}

addEventListener("DOMContentLoaded", () => {
  const bar = document.querySelector("search");
  if (!bar) return;
  const [input, select, output] = bar.children;
  const lists = (selector) => [...document.querySelectorAll(selector)].map((it) => new List(it));
  const [outer, inner] = [lists("section > .list"), lists(".list .list")];

  function update() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const list of outer) list.filter(words, select.value);
    for (const list of inner) {
      list.filter(words);
      // The words matched what is around this list, so all of it is of interest.
      if (!list.matches.length) list.filter([]);
    }
    for (const { matches } of outer) if (words.length && matches.length === 1) matches[0].open = true;
    output.value = outer.map((list) => list.status).join(", ");
  }

  bar.addEventListener("input", update);
  update();
});
