// Saves the page as one file, and shows such a file. It does not have the server's token.
"use strict";
/* global chosen, chosenKernel, compiling, download, drawAll, drawKnownFields, editedFile, element, isCompiling,
   lastRun, offerKernels, readSettings, state, visiblePanes */
/* exported openSaved, save, saveIfReady */

/** This is the page as it was before the editors filled it. */
const blankPage = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

let wantsToSave = false;

/** @returns {State} */
function stateOnScreen() {
    const build = compiling.good || { ok: true, errors: "", number: 0, kernels: [] };
    const codes = build.kernels.map((_, index) => index === chosen.index ? visiblePanes().map((pane) => pane.code) : []);
    const latest = compiling.problem ? { ...build, ok: false, errors: compiling.problem } : compiling.latest;
    return {
        name: state.name, editorMode: state.editorMode, ...editedFile(), settings: readSettings(),
        saved: { build, latest, codes, run: lastRun },
    };
}

/** A page that is saved during a compile waits for it, so that its code belongs to its source. */
function saveIfReady() {
    element("#save").textContent = wantsToSave && isCompiling() ? "Saving soon" : "Save as HTML";
    if (!wantsToSave || isCompiling())
        return;
    wantsToSave = false;
    const page = /** @type {HTMLElement} */ (blankPage.cloneNode(true));
    element("#state", page).textContent = JSON.stringify(stateOnScreen()).replace(/</g, "\\u003c");
    download(`${state.name}.html`, `<!DOCTYPE html>\n${page.outerHTML}`, "text/html");
}

function save() {
    wantsToSave = true;
    saveIfReady();
}

/** @param {NonNullable<State["saved"]>} saved */
function openSaved({ build, latest, codes }) {
    const show = () => {
        const kernel = chosenKernel();
        visiblePanes().forEach((pane, index) => pane.take(kernel ? codes[chosen.index || 0][index] : null));
        if (kernel)
            drawKnownFields(kernel);
        drawAll();
    };
    document.body.classList.add("saved");
    document.querySelectorAll("input, select").forEach((each) => each.setAttribute("disabled", ""));
    compiling.latest = latest || build;
    offerKernels(build.kernels, (index) => codes[index].length > 0);
    element("#kernel").addEventListener("change", show);
    show();
}
