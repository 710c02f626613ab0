// The browser's copy of one document: what the server last said, with the unsent edits laid over it.

import { ApiError, getJson } from "../api.js";
import { Graph } from "../model/graph.js";
import { randomHex } from "../model/items.js";
import { applyTo, emptyPatch, inverse, needs, preview } from "./preview.js";

/** @import { Answer, Offer, Operation, Patch, Payload } from "../model/types.js" */
/** @import { Edit, Outbox } from "./outbox.js" */

const POLL_MS = 3000;
/** A worker that is slow to answer is busy, so each wait for it is longer than the last. */
const PREDICTION_POLL_MS = 250;
/** Suggestions are asked for once the curator pauses, so that working them out never holds up a save. */
const PAUSE_MS = 250;
const STATUS = /** @type {const} */ (["pending", "newer", "problem"]);

/** @template {{key: string}} T @param {T[]} values */
const byKey = (values) => new Map(values.map((value) => [value.key, value]));

export class Replica {
  hasNewSchema = false;
  /** @type {Graph | null} */
  #graph = null;
  /** This page's steps, so that undoing one shows at once. The server keeps the real stacks. @type {Record<"undo" | "redo", Omit<Edit, "order">[]>} */
  #steps = { undo: [], redo: [] };
  /** Every change up to here has been seen. `revision` may be ahead of it, past a gap. */
  #seenUpTo;
  #timer = 0;
  #waits = 0;
  #isClosed = false;
  #wantsNewest = false;
  #items;
  #reviews;
  #suggestions;
  #can;
  #outbox;
  #changed;

  /** @param {Payload} payload @param {Outbox} outbox @param {(how?: {reveal?: boolean, isUrgent?: boolean}) => void} changed */
  constructor(payload, outbox, changed) {
    this.payload = payload;
    this.offer = payload.offer;
    this.revision = this.#seenUpTo = payload.revision;
    this.#items = byKey(payload.items);
    this.#reviews = byKey(payload.reviews);
    this.#suggestions = byKey(payload.offer.items);
    this.#can = { undo: payload.can_undo, redo: payload.can_redo };
    this.#outbox = outbox;
    this.#changed = changed;
    for (const edit of this.#unsent) this.#track(edit);
    this.refreshIn(PAUSE_MS);
  }

  get graph() {
    if (!this.#graph) {
      const [items, suggestions, reviews] = [
        new Map(this.#items),
        new Map(this.#suggestions),
        new Map(this.#reviews),
      ];
      for (const { patch } of this.#unsent) {
        applyTo(items, patch.items);
        applyTo(suggestions, patch.suggestions);
        applyTo(reviews, patch.reviews);
      }
      this.#graph = new Graph(items, suggestions, reviews);
    }
    return this.#graph;
  }

  /** @param {"undo" | "redo"} way */
  can(way) {
    const last = this.#unsent.at(-1)?.operations[0].op;
    if (!last) return this.#can[way];
    const undoesOnly = this.#unsent.every(({ operations }) => ["undo", "redo"].includes(operations[0].op));
    return this.#steps[way].length > 0 || (this.#can[way] && (way === "undo" || undoesOnly));
  }

  /** One undo step. @param {Operation[]} operations @param {string} summary */
  edit(operations, summary) {
    const author = { user: this.payload.user, schemaVersion: this.payload.schema_version };
    return this.#queue(operations, preview(this.graph, operations, author), summary);
  }

  /** Returns what was done in the step, if this page knows. @param {"undo" | "redo"} way */
  step(way) {
    const step = this.#steps[way].at(-1);
    this.#queue([{ op: way }], step?.inverse ?? emptyPatch(), step?.summary ?? "", step?.id);
    return step;
  }

  /** @param {Edit} edit @param {Answer} answer */
  saved(edit, answer) {
    applyTo(this.#suggestions, edit.patch.suggestions);
    if (answer.revision >= this.revision) this.#take(answer);
    if (answer.since <= this.#seenUpTo) this.#seenUpTo = Math.max(this.#seenUpTo, answer.revision);
    // An edit that changed nothing is no step on the server.
    if (answer.since === answer.revision)
      this.#steps.undo = this.#steps.undo.filter(({ id }) => id !== edit.id);
    // The guess stood for reviews under keys of its own: undo must name the server's.
    const step = [...this.#steps.undo, ...this.#steps.redo].find(({ id }) => id === edit.id);
    for (const [key, review] of Object.entries(answer.changes.reviews)) {
      if (review && step && !(key in step.inverse.reviews)) step.inverse.reviews[key] = null;
    }
    this.#graph = null;
    this.refreshIn(edit.follows || edit.summary ? PAUSE_MS : 0);
  }

  /** @param {Edit} edit */
  refused(edit) {
    this.#steps = { undo: [], redo: [] };
    for (const { key, current } of edit.refusal?.code === "conflict" ? (edit.refusal.details ?? []) : []) {
      applyTo(this.#items, { [key]: current });
    }
    this.#graph = null;
    this.refreshIn(0);
  }

  takeNewestModel() {
    this.#wantsNewest = true;
    this.refreshIn(0);
  }

  /** @param {number} delay */
  refreshIn(delay) {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#refresh(), delay);
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  get #unsent() {
    return this.#outbox.waiting.filter((edit) => edit.document.url === this.payload.urls.edits);
  }

  /** @param {Operation[]} operations @param {Patch} patch @param {string} summary @param {string} [follows] */
  #queue(operations, patch, summary, follows) {
    const { name, urls } = this.payload;
    const edit = {
      id: randomHex(16),
      document: { name, page: urls.page, url: urls.edits },
      prediction: this.offer.prediction,
      inverse: inverse(this.graph, patch),
      needs: needs(this.graph, operations),
      operations,
      patch,
      summary,
      follows,
    };
    this.#track(edit);
    this.#outbox.add(edit);
    this.#graph = null;
    this.#changed({ isUrgent: true });
    return patch;
  }

  /** @param {Omit<Edit, "order">} edit */
  #track(edit) {
    const [{ op }] = edit.operations;
    if (op === "undo" || op === "redo") this.#steps[op].pop();
    else this.#steps.redo = [];
    this.#steps[op === "undo" ? "redo" : "undo"].push(edit);
  }

  /** @param {Answer} answer */
  #take({ revision, changes, can_undo, can_redo }) {
    applyTo(this.#items, changes.items);
    applyTo(this.#reviews, changes.reviews);
    this.revision = revision;
    this.#can = { undo: can_undo, redo: can_redo };
    this.#graph = null;
  }

  async #refresh() {
    // While edits wait, the outbox is the one to try the server, and its next answer starts this again.
    if (this.#unsent.length) return;
    const timer = this.#timer;
    if (!document.hidden) {
      try {
        await this.#refreshOffer();
        this.#outbox.report(null);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.#outbox.report(error);
      }
    }
    if (timer !== this.#timer) return;
    this.#waits = this.offer.pending ? this.#waits + 1 : 0;
    this.refreshIn(Math.min(this.#waits * PREDICTION_POLL_MS || POLL_MS, POLL_MS));
  }

  /** Takes in what other tabs and curators have done. */
  async #catchUp() {
    /** @type {Answer} */
    const answer = await getJson(this.payload.urls.edits, { since: this.#seenUpTo });
    if (!this.hasNewSchema && answer.schema_version !== this.payload.schema_version) {
      this.hasNewSchema = true;
      this.#changed();
    }
    if (answer.revision < this.revision || answer.revision === this.#seenUpTo) return;
    this.#take(answer);
    this.#seenUpTo = answer.revision;
    this.#changed();
  }

  async #refreshOffer() {
    const prediction = this.#wantsNewest ? null : this.offer.prediction;
    /** @type {Omit<Offer, "items"> & Partial<Offer>} */
    const offer = await getJson(this.payload.urls.suggestions, { prediction, unless: this.offer.tag });
    const isNewSchema = !this.hasNewSchema && offer.schema_version !== this.payload.schema_version;
    if (offer.revision > this.#seenUpTo || isNewSchema) await this.#catchUp();
    if (offer.revision < this.revision) return;
    if (prediction === null) this.#wantsNewest = false;
    const isSame = !offer.items && STATUS.every((field) => offer[field] === this.offer[field]);
    if (offer.items) {
      this.#suggestions = byKey(offer.items);
      this.#graph = null;
    }
    // The first suggestions make every sentence taller, which could push the current one out of view.
    const reveal = this.offer.prediction === null && offer.prediction !== null;
    this.offer = { ...this.offer, ...offer };
    if (!isSame) this.#changed({ reveal });
  }
}
