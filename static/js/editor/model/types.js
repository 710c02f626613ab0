// The shapes that the server sends. Every offset counts Unicode code points.

/**
 * @typedef {[start: number, end: number]} Stretch
 * @typedef {"entities" | "relations" | "events" | "concepts"} Layer
 *
 * @typedef {object} Item One annotation: see `mlcore.graph.items.Item`. Items are never changed in place.
 * @property {string} key
 * @property {"span" | "relation" | "event" | "attribute" | "concept" | "equivalence" | "note"} kind
 * @property {string} type
 * @property {Stretch[]} [fragments]
 * @property {string} [target]
 * @property {[role: string, key: string][]} [args]
 * @property {string} [value]
 * @property {string} [label]
 * @property {string} [form]
 * @property {number} [score]
 * @property {string} [by]
 * @property {string} [how]
 *
 * @typedef {{key: string, start: number, end: number, layers: Layer[], schema_version: number,
 *   except_types: string[]}} Review
 *
 * @typedef {object} Offer
 * @property {string | null} prediction
 * @property {string} engine
 * @property {string} entity_engine
 * @property {number | null} model_version
 * @property {number} schema_version
 * @property {number} revision
 * @property {string} tag While it holds, the server need not send the items again.
 * @property {Item[]} items
 * @property {Partial<Record<Layer, number>>} thresholds
 * @property {boolean} pending
 * @property {boolean} newer
 * @property {string} problem Why the worker could not predict.
 *
 * @typedef {object} Payload
 * @property {number} id
 * @property {string} name
 * @property {{id: number, name: string}} corpus
 * @property {string} user
 * @property {boolean} can_edit
 * @property {string} text
 * @property {Stretch[]} sentences
 * @property {number} revision
 * @property {Item[]} items
 * @property {Review[]} reviews
 * @property {Layer[]} layers
 * @property {Record<string, string>} concept_names For links that were imported with no name.
 * @property {number} schema_version
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {Offer} offer
 * @property {{visits: {id: number, start: number, end: number, reason: string}[], others: string[], unassisted: boolean, set_aside: boolean}} queue
 * @property {Record<string, string>} urls
 *
 * @typedef {{op: "put", item: Item, before: Item | null}
 *   | {op: "delete", key: string, before: Item}
 *   | {op: "accept", keys: string[], bulk: boolean}
 *   | {op: "reject", keys: string[]}
 *   | {op: "reject_span", type: string, fragments: Stretch[]}
 *   | {op: "review", start: number, end: number, layers: Layer[], except_types: string[], decline: string[]}
 *   | {op: "unreview", start: number, end: number}
 *   | {op: "undo"} | {op: "redo"}} Operation
 *
 * @typedef {{items: Record<string, Item | null>, reviews: Record<string, Review | null>}} Changes
 * @typedef {Changes & {suggestions: Record<string, Item | null>}} Patch New values by key; null removes.
 * @typedef {{since: number, revision: number, schema_version: number, changes: Changes, can_undo: boolean, can_redo: boolean}} Answer
 *
 * @typedef {{name: string, targets: string[], least: number, most: number | null}} Role
 * @typedef {"entity" | "event" | "relation" | "equivalence" | "attribute"} Category
 * @typedef {{name: string, category: Category, signatures: Role[][], parent: string, abstract: boolean,
 *   values: string[], labels: string[], colour: string, since: number, key?: string,
 *   guideline?: string}} TypeDef
 */

export {};
