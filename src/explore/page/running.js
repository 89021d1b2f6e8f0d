// Runs the program, and shows the end of its output as that arrives.
"use strict";
/* global NO_SERVER, editedFile, element, keepDraft, post, readSettings */
/* exported drawRun, lastRun, run, stopRunning */

const MAX_SHOWN_CHARACTERS = 50000;
const CUT_NOTE = "[The start of the output is left out.]\n";

/** @type {RunResult} */
const lastRun = { output: "", ending: { ok: true, text: "" } };

/** @type {AbortController | undefined} */
let runController;

function drawRun() {
    const output = element("#output");
    const isAtEnd = output.scrollTop + output.clientHeight >= output.scrollHeight - 4;
    output.textContent = lastRun.output;
    if (isAtEnd)
        output.scrollTop = output.scrollHeight;
    Object.assign(element("#ending"), { textContent: lastRun.ending.text.trim(), className: lastRun.ending.ok ? "" : "failed" });
    Object.assign(element("#run"), { textContent: runController ? "Stop" : "Run", className: runController ? "stop" : "primary" });
}

/** @param {string} text */
function appendOutput(text) {
    const all = lastRun.output + text;
    lastRun.output = all.length > MAX_SHOWN_CHARACTERS ? CUT_NOTE + all.slice(-MAX_SHOWN_CHARACTERS) : all;
}

/**
 * The stream is the output, a zero, and how the program has ended.
 * @param {Response} response @returns {Promise<Ending>}
 */
async function followOutput(response) {
    const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader(), decoder = new TextDecoder();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        const [output, ending] = (rest + decoder.decode(chunk.value, { stream: true })).split("\0");
        rest = ending === undefined ? "" : `\0${ending}`;
        appendOutput(output);
        requestAnimationFrame(drawRun);
    }
    return JSON.parse(rest.slice(1));
}

/** @param {string} text */
function setProgress(text) {
    lastRun.ending = { ok: true, text };
    drawRun();
}

async function run() {
    const { signal } = runController = new AbortController();
    const { flags, device, arguments: words } = readSettings();
    lastRun.output = "";
    setProgress("Building");
    try {
        const response = await post("/run", { ...editedFile(), flags, device, arguments: words }, signal);
        setProgress("Running");
        lastRun.ending = await followOutput(response).catch(() => Promise.reject(new Error(NO_SERVER)));
    } catch (error) {
        lastRun.ending = { ok: false, text: signal.aborted ? "Stopped." : /** @type {Error} */ (error).message };
    }
    runController = undefined;
    drawRun();
    keepDraft();
}

/** @returns {boolean} whether a program was running */
function stopRunning() {
    if (!runController)
        return false;
    runController.abort();
    lastRun.ending = { ok: false, text: "Stopped." };
    return true;
}
