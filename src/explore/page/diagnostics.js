// Finds the messages of the compilers that belong to a line of the source.
"use strict";
/* global isFile */
/* exported findDiagnostics */

/**
 * Clang's and flang's messages start with their location, and Ferry's have it in parentheses.
 * @param {string} errors @param {string} name
 * @returns {{line: number, text: string, isWarning: boolean}[]}
 */
function findDiagnostics(errors, name) {
    const fromClang = [...errors.matchAll(/^(.*):(\d+):\d+: ((?:fatal )?error|warning): (.*)$/gm)]
        .filter((found) => isFile(found[1], name))
        .map((found) => ({ line: Number(found[2]), text: found[4], isWarning: found[3] === "warning" }));
    const fromFerry = [...errors.matchAll(/^ferry: (.*)(?:\n {2}.*)*/gm)].flatMap(([whole, text]) => {
        const places = [...whole.matchAll(/\(((?:[^()]|\([^()]*\))*):(\d+)\)/g)].filter((found) => isFile(found[1], name));
        const place = places[1] || places[0];
        return place ? [{ line: Number(place[2]), text, isWarning: false }] : [];
    });
    return [...fromClang, ...fromFerry];
}
