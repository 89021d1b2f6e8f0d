// Starts the page, and connects its parts.
"use strict";
/* global applySettings, buildInquiry, cancelPanes, changed, checkFile, chooseKernel, compiling, drawPanes,
   drawRun, element, field, firstDraft, keepDraft, lastRun, openPanes, openSaved, openSource, presetLaunch,
   revealKernel, run, save, source, state, stopRunning, update, visiblePanes */

function leave() {
    stopRunning();
    buildInquiry.cancel();
    cancelPanes();
    keepDraft();
}

/**
 * Asks only if the edits could not come back: without a store, or without a server.
 * @param {Event} event
 */
function confirmLeaving(event) {
    if (source.isEdited() && (!keepDraft() || compiling.problem))
        event.preventDefault();
    else
        stopRunning(); // The browser may cut the connection before "pagehide", which would look like a failure.
}

function goLive() {
    source.editor.on("change", changed);
    for (const part of document.querySelectorAll(".settings")) {
        part.addEventListener("input", (event) => event.target instanceof HTMLInputElement && changed());
        part.addEventListener("change", (event) => event.target instanceof HTMLSelectElement && changed());
    }
    element("#typical").addEventListener("click", () => presetLaunch(true));
    element("#clear").addEventListener("click", () => presetLaunch(false));
    element("#save").addEventListener("click", save);
    element("#runner").addEventListener("change", keepDraft);
    element("#runner").addEventListener("submit", (event) => {
        event.preventDefault();
        if (!stopRunning())
            run();
    });
    window.addEventListener("focus", checkFile);
    window.addEventListener("beforeunload", confirmLeaving);
    window.addEventListener("pagehide", leave);
    window.addEventListener("pageshow", update);
}

function start() {
    const draft = firstDraft();
    document.title = `${state.name} - Ferry`;
    element("#name").textContent = state.name;
    if (state.server) {
        element("#target-names").append(...state.server.targets.map((name) => new Option(name)));
        element("#device").append(...state.server.devices.map((name) => new Option(name)));
    }
    applySettings(draft.settings);
    openSource(draft.source, draft.base);
    openPanes(draft.settings);
    Object.assign(lastRun, draft.run);
    drawRun();
    element("#kernel").addEventListener("change", () => {
        chooseKernel(Number(field("#kernel").value));
        revealKernel();
        visiblePanes().forEach((pane) => pane.editor.scrollTo(0, 0));
    });
    drawPanes();
    if (state.saved)
        openSaved(state.saved);
    else
        goLive();
}

start();
