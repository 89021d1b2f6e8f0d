// Reads what a target tells of a kernel, in the comments with which `ferry show` starts.
"use strict";
/* global linkLines, make */
/* exported drawFact, readCode */

/** @type {[string, RegExp, string][]} Each has a label, a pattern and a unit. */
const FACTS = [
    ["Registers", /(?:Used|\.vgpr_count:) +(\d+)/, ""],
    ["Scalar regs", /\.sgpr_count: +(\d+)/, ""],
    ["Spills", /(\d+) bytes spill stores/, " B"],
    ["Spills", /\.vgpr_spill_count: +(\d+)/, " regs"],
    ["Stack", /(\d+) bytes stack frame/, " B"],
    ["Stack", /\.private_segment_fixed_size: +(\d+)/, " B"],
    ["Local mem", /(\d+) bytes of local memory/, " B"],
    ["Group", /groups of ([^,]+?)(?: x 1){0,2},/, ""],
    ["Width", /(\d+) work-items wide/, ""],
];

const HEADING = /^.*\n\S+ groups of .*\n(?:\S+ (?:Used \d|\d+ bytes stack|\.\w+: ).*\n)*/;

/** @param {string} output @param {string} name of the source @returns {{rows: Row[], facts: Fact[]}} */
function readCode(output, name) {
    const [heading] = HEADING.exec(output) || [""];
    const rows = linkLines(output.slice(heading.length), name);
    const facts = FACTS.flatMap(([label, pattern, unit]) => {
        const [, text] = pattern.exec(heading.slice(heading.indexOf("\n"))) || ["", ""];
        return text ? [{ label, unit, value: /^\d+$/.test(text) ? Number(text) : text.replace(/ x /g, "×") }] : [];
    });
    const count = { label: "Instructions", unit: "", value: rows.filter((row) => row.isInstruction).length };
    return { rows, facts: output ? [count, ...facts] : [] };
}

/** @param {Fact} fact @param {Fact} [other] with which it is compared */
function drawFact({ label, value, unit }, other) {
    const change = other && other.unit === unit ? Number(value) - Number(other.value) : 0;
    const note = change ? [make("small", "", `${change > 0 ? "+" : "−"}${Math.abs(change)}`)] : [];
    const isWarning = label === "Spills" && Number(value) > 0;
    return make("div", isWarning ? "spills" : "", make("dt", "", label), make("dd", "", `${value}${unit}`, ...note));
}
