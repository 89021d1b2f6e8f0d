// Sends requests to the server, which stops its work on one as soon as the page gives it up.
"use strict";
/* exported Inquiry, NO_SERVER, post */

const NO_SERVER = "`ferry explore` does not answer. Has it been stopped?";

/** @param {string} path @param {object} question @param {AbortSignal} [signal] */
async function post(path, question, signal) {
    const headers = { "X-Ferry-Token": new URLSearchParams(location.search).get("token") || "" };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(question), signal })
        .catch(() => Promise.reject(new Error(NO_SERVER)));
    if (!response.ok)
        throw new Error(await response.text());
    return response;
}

/** Holds the latest question of one part of the page. A new one cancels the one before. */
class Inquiry {
    /** @param {string} path */
    constructor(path) {
        this.path = path;
        this.asked = "";
        this.isPending = false;
        this.controller = new AbortController();
    }

    cancel() {
        this.controller.abort();
        this.asked = "";
        this.isPending = false;
    }

    /**
     * Does nothing if this is the latest question already. Neither callback runs after a cancel().
     * @param {object} question @param {(answer: any) => void} onAnswer
     * @param {(problem: string) => void} onProblem
     */
    ask(question, onAnswer, onProblem) {
        if (JSON.stringify(question) === this.asked)
            return;
        this.cancel();
        this.asked = JSON.stringify(question);
        this.isPending = true;
        const { signal } = this.controller = new AbortController();
        post(this.path, question, signal).then((response) => response.json()).then((answer) => {
            if (signal.aborted)
                return;
            this.isPending = false;
            onAnswer(answer);
        }, (error) => {
            if (signal.aborted)
                return;
            this.cancel();
            onProblem(error.message);
        });
    }
}
