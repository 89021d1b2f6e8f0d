// Aligns two listings by Myers's algorithm. It knows nothing of the page.
"use strict";
/* exported alignRows */

/** After so many edits the search keeps its best path and starts anew, so its time stays linear. */
const MAX_EDITS = 1000;

/**
 * Two instructions count as the same if only their registers and labels differ.
 * @param {Row} row
 */
function shapeOf({ text }) {
    return text.replace(/%[\w.]+|\b[sva]\[\d+:\d+\]|\b(?:[sva]|U?[RP])\d+\b/g, "%")
        .replace(/(?:\$L__|\.L)\w+|^\d+:.*|<\d+>/g, "L").replace(/\s+/g, " ").trim();
}

/**
 * Round D has, for each of the diagonals -D, -D + 2, ..., D, how far into `left` D edits lead.
 * @param {Int32Array} before the previous round @param {number} slot
 */
function comesFromAbove(before, slot) {
    return slot === 0 || (slot < before.length && before[slot - 1] < before[slot]);
}

/** @param {Int32Array[]} rounds @param {number} slot in the last round @returns {number[][]} */
function traceMatches(rounds, slot) {
    const matches = [];
    for (let edits = rounds.length - 1; edits >= 0; edits--) {
        const isDown = !edits || comesFromAbove(rounds[edits - 1], slot);
        const start = !edits ? 0 : isDown ? rounds[edits - 1][slot] : rounds[edits - 1][slot - 1] + 1;
        for (let x = rounds[edits][slot] - 1; x >= start; x--)
            matches.push([x, x - (2 * slot - edits)]);
        slot -= isDown ? 0 : 1;
    }
    return matches.reverse();
}

/** @param {string[]} left @param {string[]} right @returns {{matches: number[][], end: number[]}} */
function searchMatches(left, right) {
    /** @type {Int32Array[]} */
    const rounds = [];
    for (let edits = 0; ; edits++) {
        const before = rounds[edits - 1], reach = new Int32Array(edits + 1);
        let best = { slot: 0, progress: -1, end: [0, 0] };
        for (let slot = 0; slot <= edits; slot++) {
            let x = !edits ? 0 : comesFromAbove(before, slot) ? before[slot] : before[slot - 1] + 1;
            let y = x - (2 * slot - edits);
            for (; x < left.length && y < right.length && left[x] === right[y]; y++)
                x++;
            reach[slot] = x;
            const progress = Math.min(x, left.length) + Math.min(y, right.length);
            best = progress > best.progress ? { slot, progress, end: [x, y] } : best;
        }
        rounds.push(reach);
        if (best.progress === left.length + right.length || edits === MAX_EDITS)
            return { matches: traceMatches(rounds, best.slot), end: best.end };
    }
}

/**
 * Returns the pairs of indices at which the lists agree.
 * @param {string[]} left @param {string[]} right
 */
function findMatches(left, right) {
    const all = [];
    for (let x = 0, y = 0; x < left.length && y < right.length;) {
        const { matches, end } = searchMatches(left.slice(x), right.slice(y));
        for (const [across, down] of matches)
            all.push([x + across, y + down]);
        x += end[0];
        y += end[1];
    }
    return all;
}

/**
 * Returns both listings at one length, with marks on the rows that the other lacks.
 * @param {Row[]} left @param {Row[]} right @returns {Row[][]}
 */
function alignRows(left, right) {
    /** @type {Row[][]} */
    const [lefts, rights] = [[], []];
    /** @type {Row} */
    const gap = { text: "", line: 0, mark: "gap" };
    const matches = findMatches(left.map(shapeOf), right.map(shapeOf));
    // Two vendors' listings share only blank lines and labels, and aligning those would just leave gaps.
    const areRelated = matches.some(([index]) => left[index].isInstruction);
    let x = 0, y = 0;
    for (const [endX, endY] of [...areRelated ? matches : [], [left.length, right.length]]) {
        while (x < endX || y < endY) {
            lefts.push(x < endX ? { ...left[x++], mark: "removed" } : gap);
            rights.push(y < endY ? { ...right[y++], mark: "added" } : gap);
        }
        if (x < left.length) {
            lefts.push(left[x++]);
            rights.push(right[y++]);
        }
    }
    return [lefts, rights];
}
