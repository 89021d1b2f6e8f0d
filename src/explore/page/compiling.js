// Brings the panes up to date with the source and the fields, and says how far that has come.
"use strict";
/* global Inquiry, chosenKernel, drawDiagnostics, drawKnownFields, drawPanes, drawSourceBar, editedFile, element,
   field, keepDraft, offerKernels, pairedPanes, paneQuestion, saveIfReady, source, tab, targetPanes, visiblePanes */
/* exported buildInquiry, cancelPanes, changed, compiling, drawAll, isCompiling, update */

const PAUSE_MILLISECONDS = 300;

const compiling = {
    /** @type {Build | undefined} The panes show the last build that has succeeded. */
    good: undefined,
    /** @type {Build | undefined} */
    latest: undefined,
    /** Why the last request got no answer. */
    problem: "",
    timer: 0,
};

const buildInquiry = new Inquiry("/build");

function isCompiling() {
    return Boolean(compiling.timer) || [buildInquiry, ...visiblePanes().map((pane) => pane.inquiry)].some((each) => each.isPending);
}

/** @returns {[string, string]} a class and a text */
function findStatus() {
    const failures = visiblePanes().filter(({ code }) => code && !code.ok).length;
    if (isCompiling())
        return ["busy", "Compiling"];
    if (compiling.problem)
        return ["failed", "Not compiled"];
    if (compiling.latest && !compiling.latest.ok)
        return ["failed", "The source has errors"];
    if (!chosenKernel())
        return ["failed", "No kernels"];
    return failures ? ["failed", `${failures} of ${visiblePanes().length} panes failed`] : ["good", "Compiled"];
}

function drawStatus() {
    const [className, textContent] = findStatus();
    Object.assign(element("#status"), { className, textContent });
    for (const pane of visiblePanes())
        pane.root.setAttribute("aria-busy", String(pane.inquiry.isPending || buildInquiry.isPending));
    saveIfReady();
}

function drawMessages() {
    const { latest, problem } = compiling;
    const errors = latest ? latest.errors : "";
    const hasFailed = Boolean(problem || (latest && !latest.ok));
    Object.assign(element("#messages"), { textContent: problem || errors, className: hasFailed ? "errors" : "" });
    document.body.classList.toggle("stale", hasFailed);
    element("#empty").hidden = hasFailed || !latest || Boolean(chosenKernel());
    drawDiagnostics([errors, ...visiblePanes().map(({ code }) => code ? code.errors : "")].join("\n"));
}

function drawAll() {
    drawPanes();
    drawMessages();
    drawStatus();
}

/** @param {string} problem */
function takeProblem(problem) {
    compiling.problem = problem;
    drawAll();
}

/** @param {Build} build */
function takeBuild(build) {
    Object.assign(compiling, { latest: build, good: build.ok ? build : compiling.good, problem: "" });
    if (build.ok)
        offerKernels(build.kernels);
    update();
    drawAll();
}

/** If the server has dropped the build that is shown, it can make it again only from the same source. */
function rebuild() {
    if (compiling.good === compiling.latest)
        buildInquiry.cancel();
    update();
}

/** @param {Pane} pane @param {Kernel} kernel @param {Build} build */
function askForCode(pane, kernel, build) {
    pane.inquiry.ask({ build: build.number, ...paneQuestion(kernel, pane) }, (/** @type {Code} */ code) => {
        if (code.isGone) {
            rebuild();
            return;
        }
        compiling.problem = "";
        pane.take(code);
        drawAll();
    }, takeProblem);
}

function cancelPanes() {
    [...targetPanes, ...pairedPanes].forEach((pane) => pane.inquiry.cancel());
}

/** Asks for whatever has changed, and for nothing else. */
function update() {
    const kernel = chosenKernel();
    buildInquiry.ask({ ...editedFile(), tab, flags: field("#flags").value, isEdited: source.isEdited() },
        takeBuild, takeProblem);
    const { good } = compiling;
    if (kernel)
        drawKnownFields(kernel);
    if (buildInquiry.isPending)
        cancelPanes();
    else
        visiblePanes().forEach((pane) => kernel && good ? askForCode(pane, kernel, good) : pane.take(null));
    drawStatus();
}

/** Waits for a pause in the typing. */
function changed() {
    clearTimeout(compiling.timer);
    compiling.timer = setTimeout(() => {
        compiling.timer = 0;
        update();
    }, PAUSE_MILLISECONDS);
    keepDraft();
    drawSourceBar();
    drawStatus();
}
