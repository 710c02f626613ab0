// A type-ahead list. It serves types, links, attributes and concepts.

import { byId, classes, closest, h } from "./dom.js";

/**
 * @template T
 * @typedef {object} Option
 * @property {string} label
 * @property {T} [value] An option with none is a heading.
 * @property {string} [detail]
 * @property {number} [depth]
 * @property {string} [tint]
 */

/**
 * @template T
 * @typedef {object} Question
 * @property {string} title
 * @property {(query: string) => Option<T>[] | Promise<Option<T>[]>} options
 * @property {DOMRect | null} [anchor] Where it opens; with none, over the side panel, which leaves the text free.
 * @property {(active: T) => string} [note] Shown under the list, for the active row.
 * @property {string} [empty] What to say when nothing matches.
 * @property {(numbered: T[], active: T | undefined) => void} [onChange]
 * @property {(choose: (value: T | null) => void) => void} [onOpen] With this, a click outside does not close it.
 */

const NUMBERED = 9;
const GAP = 8;

/** Answers the open picker with nothing, if there is one. */
export let closePicker = () => {};

/** Resolves to the chosen value, or null. @template T @param {Question<T>} question @returns {Promise<T | null>} */
export function pick({ title, options, anchor, empty = "Nothing matches.", note, onChange, onOpen }) {
  closePicker();
  const input = h("input", {
    role: "combobox",
    "aria-labelledby": "picker-title",
    "aria-controls": "picker-list",
    "aria-expanded": "true",
    "aria-autocomplete": "list",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "Type to search",
  });
  const list = h("div", {
    id: "picker-list",
    role: "listbox",
    "aria-labelledby": "picker-title",
    tabindex: -1,
  });
  const notice = h("p", { class: "picker-note", role: "status" });
  const heading = h("div", { id: "picker-title", class: "truncate" }, title);
  const cancel = h(
    "button",
    { class: "button quiet small", tabindex: -1 },
    "Cancel",
    h("kbd", { "aria-hidden": "true" }, "Esc"),
  );
  const box = h(
    "div",
    { class: classes("picker", { docked: !anchor }), role: "dialog", "aria-labelledby": "picker-title" },
    h("header", {}, heading, cancel),
    input,
    list,
    notice,
  );
  /** @type {{value: T, row: HTMLElement}[]} */
  let choices = [];
  let active = 0;
  /** Keys wait for the list that the typing before them asked for. @type {Promise<void> | undefined} */
  let listing;

  /** @param {number} index */
  function activate(index) {
    choices[active]?.row.setAttribute("aria-selected", "false");
    active = Math.max(0, Math.min(index, choices.length - 1));
    const row = choices[active]?.row;
    row?.setAttribute("aria-selected", "true");
    row?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", row?.id ?? "");
    if (row) notice.textContent = note?.(choices[active].value) ?? "";
    const numbered = input.value ? [] : choices.slice(0, NUMBERED);
    onChange?.(
      numbered.map(({ value }) => value),
      choices[active]?.value,
    );
  }

  /** @param {Option<T>[]} found @param {string} otherwise */
  function fillList(found, otherwise) {
    choices = [];
    const rows = found.map(({ label, value, detail, depth, tint }) => {
      if (value === undefined)
        return h("div", { class: "picker-heading", role: "presentation", "--depth": depth }, label);
      const row = h(
        "div",
        {
          id: `option-${choices.length}`,
          role: "option",
          "aria-selected": "false",
          "--depth": depth,
          "--tint": tint,
        },
        tint && h("span", { class: "swatch" }),
        h(
          "span",
          { class: "option-text" },
          h("bdi", {}, label),
          detail && h("bdi", { class: "muted" }, detail),
        ),
        !input.value &&
          choices.length < NUMBERED &&
          h("kbd", { "aria-hidden": "true" }, String(choices.length + 1)),
      );
      choices.push({ value, row });
      return row;
    });
    list.replaceChildren(...rows);
    list.hidden = !choices.length;
    list.scrollTop = 0;
    notice.textContent = otherwise;
    activate(0);
  }

  function search() {
    const asked = input.value;
    const found = options(asked.trim());
    if (Array.isArray(found)) return fillList(found, empty);
    listing = found.then(
      (late) => void (asked === input.value && fillList(late, empty)),
      (error) => fillList([], error.message),
    );
  }

  return new Promise((resolve) => {
    const listeners = new AbortController();
    /** @param {T | null} value */
    function choose(value) {
      if (listeners.signal.aborted) return;
      listeners.abort();
      closePicker = () => {};
      box.remove();
      byId("text").focus({ preventScroll: true });
      resolve(value);
    }
    closePicker = () => choose(null);

    input.addEventListener("input", search);
    input.addEventListener("keydown", async (event) => {
      const { key } = event;
      const move = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[key];
      const digit = !input.value && /^[1-9]$/.test(key) ? choices[Number(key) - 1] : undefined;
      if (event.isComposing || !(move || digit || ["Enter", "Escape", "Tab"].includes(key))) return;
      event.preventDefault();
      event.stopPropagation();
      if (move) activate(active + move);
      else if (digit) choose(digit.value);
      else if (key !== "Enter") choose(null);
      else {
        if (listing) await listing;
        if (choices[active]) choose(choices[active].value);
      }
    });
    /** @param {Event} event */
    const pointedAt = (event) => choices.findIndex(({ row }) => row === closest(event, "[role=option]"));
    box.addEventListener("mousedown", (event) => event.target !== input && event.preventDefault());
    list.addEventListener(
      "click",
      (event) => pointedAt(event) >= 0 && choose(choices[pointedAt(event)].value),
    );
    list.addEventListener("pointermove", (event) => {
      const index = pointedAt(event);
      if ((event.movementX || event.movementY) && index >= 0 && index !== active) activate(index);
    });
    cancel.addEventListener("click", () => choose(null));
    const stays = onOpen ? ".picker, #text" : ".picker";
    addEventListener("pointerdown", (event) => closest(event, stays) || choose(null), {
      signal: listeners.signal,
      capture: true,
    });

    (anchor ? byId("editor") : byId("side")).append(box);
    if (anchor) place(box, anchor);
    input.focus({ preventScroll: true });
    onOpen?.(choose);
    search();
  });
}

/** Under the words where there is room, else over them; never on them. @param {HTMLElement} box @param {DOMRect} anchor */
function place(box, { left, top, bottom }) {
  const [below, above] = [innerHeight - bottom - 2 * GAP, top - 2 * GAP];
  box.style.left = `${Math.max(GAP, Math.min(left - GAP, innerWidth - box.offsetWidth - GAP))}px`;
  if (below >= Math.min(300, above)) box.style.top = `${bottom + GAP}px`;
  else box.style.bottom = `${innerHeight - top + GAP}px`;
  box.style.setProperty("--room", `${box.style.top ? below : above}px`);
}

/**
 * Options from a fixed list: those whose text holds every word of the query.
 * @template T @param {Option<T>[]} all @returns {(query: string) => Option<T>[]}
 */
export const matching = (all) => (query) => {
  const wanted = query.toLowerCase().split(/\s+/);
  return all.filter(({ label, detail = "" }) =>
    wanted.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
  );
};
