// Colors device code. One set of patterns serves all assemblers, and LLVM's IR.
"use strict";
/* global CodeMirror */

/** @type {[RegExp, string | null][]} */
const TOKENS = [
    [/^\s+/, null],
    [/^(\/\/|; |# ).*/, "comment"],
    [/^[\w.$]+:(?=\s|$)|^(\$L__|\.L)[\w$]+/, "label"],
    [/^@?!?%[\w.]+|^@!?U?P\w+|^([sva]|U?[RP])\d+\b|^[sva]\[[\d:]+\]/, "register"],
    [/^[$-]*\d[\w.+]*/, "number"],
    [/^\.[\w.]+/, "meta"],
    [/^[\w.:$]+/, "word"],
];

/**
 * The first word of a line is its operation.
 * @param {Stream} stream @param {{hasOperation: boolean}} line
 */
function nextToken(stream, line) {
    const [, kind] = TOKENS.find(([pattern]) => stream.match(pattern)) || [stream.next(), null];
    const isOperation = kind === "word" && !line.hasOperation;
    line.hasOperation = (line.hasOperation || isOperation || kind === "meta") && !stream.match(/^$/);
    return isOperation ? "operation" : kind;
}

CodeMirror.defineMode("device", () => ({ startState: () => ({ hasOperation: false }), token: nextToken }));
