// Keeps the edits, the fields and the output in the browser, so that a reload loses nothing.
"use strict";
/* global lastRun, plainText, readSettings, source, state */
/* exported firstDraft, keepDraft, tab */

/**
 * A browser may refuse to store anything.
 * @template T @param {() => T} work
 */
function tryStoring(work) {
    try {
        return work();
    } catch {
        return null;
    }
}

/** The number by which the server tells tabs apart. It is stored only between pages, so that a duplicate gets its own. */
const tab = Number(tryStoring(() => sessionStorage.getItem("tab"))) || Math.ceil(Math.random() * 2 ** 50);
window.addEventListener("pageshow", () => tryStoring(() => sessionStorage.removeItem("tab")));
window.addEventListener("pagehide", () => tryStoring(() => sessionStorage.setItem("tab", String(tab))));

/** The text that this tab last stored, or started with. */
let keptText = "";

/**
 * The first store is this tab's own. The second is shared, outlives the tab, and serves a new one.
 * @param {"sessionStorage" | "localStorage"} store @returns {Draft | null}
 */
function readDraft(store) {
    return tryStoring(() => JSON.parse((state.server && window[store].getItem(state.server.path)) || "null"));
}

/**
 * Another tab's edits give way only to newer ones.
 * @param {Draft} draft
 */
function mayShare(draft) {
    const shared = readDraft("localStorage");
    return !shared || [shared.base, keptText].includes(shared.source) || ![draft.base, keptText].includes(draft.source);
}

/** @returns {boolean} whether the draft is safe */
function keepDraft() {
    if (!state.server)
        return true;
    const { path, session } = state.server;
    /** @type {Draft} */
    const draft = { session, base: source.base, source: source.text(), settings: readSettings(), run: lastRun };
    return Boolean(tryStoring(() => {
        sessionStorage.setItem(path, JSON.stringify(draft));
        if (mayShare(draft))
            localStorage.setItem(path, JSON.stringify(draft));
        keptText = draft.source;
        return true;
    }));
}

/**
 * Edits are always restored. The fields are not if another server has started, with its own options.
 * @returns {Omit<Draft, "session" | "run"> & {run?: RunResult}}
 */
function firstDraft() {
    const file = plainText(state.source);
    const fresh = { base: file, source: file, settings: state.settings, run: state.saved && state.saved.run };
    const draft = readDraft("sessionStorage") || readDraft("localStorage");
    if (!state.server || !draft)
        return fresh;
    keptText = draft.source;
    const edits = draft.source === draft.base ? {} : { base: draft.base, source: draft.source };
    const fields = draft.session === state.server.session ? { settings: draft.settings, run: draft.run } : {};
    return { ...fresh, ...edits, ...fields };
}
