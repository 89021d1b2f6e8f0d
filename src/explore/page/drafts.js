// Keeps the edits, the fields and the output in the browser, so that a reload loses nothing.
"use strict";
/* global lastRun, readSettings, source, state, withPlainLineEnds */
/* exported firstDraft, keepDraft */

/** The first is this tab's own. The second outlives the tab, and serves a new one. */
const STORES = /** @type {const} */ (["sessionStorage", "localStorage"]);

/**
 * A browser may refuse to store anything.
 * @param {string} path @returns {Draft | null}
 */
function readDraft(path) {
    try {
        return JSON.parse(STORES.map((store) => window[store].getItem(path)).find(Boolean) || "null");
    } catch {
        return null;
    }
}

/** @returns {boolean} whether the draft is safe */
function keepDraft() {
    if (!state.server)
        return true;
    const { path, session } = state.server;
    /** @type {Draft} */
    const draft = { session, base: source.base, source: source.text(), settings: readSettings(), run: lastRun };
    try {
        STORES.forEach((store) => window[store].setItem(path, JSON.stringify(draft)));
        return true;
    } catch {
        return false;
    }
}

/**
 * Edits are always restored. The fields are not if another server has started, with its own options.
 * @returns {Omit<Draft, "session" | "run"> & {run?: RunResult}}
 */
function firstDraft() {
    const file = withPlainLineEnds(state.source);
    const fresh = { base: file, source: file, settings: state.settings, run: state.saved && state.saved.run };
    const draft = state.server && readDraft(state.server.path);
    if (!state.server || !draft)
        return fresh;
    const edits = draft.source === draft.base ? {} : { base: draft.base, source: draft.source };
    const fields = draft.session === state.server.session ? { settings: draft.settings, run: draft.run } : {};
    return { ...fresh, ...edits, ...fields };
}
